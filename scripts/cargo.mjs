import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Builds the addon, and gives the path of the shared library. */
export function cargoArtifact({ program = "cargo", args = [], env = {} } = {}) {
  // Cargo skips link-time optimisation if it also makes the rlib, which only the fuzz targets need.
  const build = ["rustc", "--lib", "--crate-type=cdylib", "--release", "--locked"];
  const output = execFileSync(program, [...build, ...args, "--message-format=json-render-diagnostics"], {
    cwd: root,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const messages = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return messages
    .findLast((message) => message.target?.kind.includes("cdylib"))
    .filenames.find((file) => /\.(so|dylib|dll)$/.test(file));
}
