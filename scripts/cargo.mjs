import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs a release build, and gives the path of the shared library that it made. */
export function cargoArtifact(args, env = {}) {
  const output = execFileSync("cargo", [...args, "--release", "--locked", "--message-format=json-render-diagnostics"], {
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
