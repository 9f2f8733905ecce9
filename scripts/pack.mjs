import { execSync } from "node:child_process";
import { cpSync, globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "./cargo.mjs";

/** The Rust target of each package under npm/. */
export const TRIPLES = {
  "linux-x64-gnu": "x86_64-unknown-linux-gnu",
  "linux-arm64-gnu": "aarch64-unknown-linux-gnu",
  "linux-x64-musl": "x86_64-unknown-linux-musl",
  "darwin-x64": "x86_64-apple-darwin",
  "darwin-arm64": "aarch64-apple-darwin",
  "win32-x64-msvc": "x86_64-pc-windows-msvc",
};

const manifestIn = (...directory) => JSON.parse(readFileSync(join(root, ...directory, "package.json"), "utf8"));

/** Packs each of `binaries` (target → path) and then the main package, and gives the tarballs in that order. */
export function pack(binaries, destination, version = manifestIn().version) {
  // Provenance requires the repository that the workflow ran in.
  const { GITHUB_REPOSITORY: source } = process.env;
  const repository = source && { type: "git", url: `git+https://github.com/${source}.git` };
  const tarball = (manifest, files) => {
    const stage = mkdtempSync(join(tmpdir(), "btw-pack-"));
    for (const [from, to] of [...files, [join(root, "LICENSE"), "LICENSE"]]) cpSync(from, join(stage, to));
    writeFileSync(join(stage, "package.json"), `${JSON.stringify({ ...manifest, version, repository }, null, 2)}\n`);
    const name = execSync("npm pack --silent", { cwd: stage, encoding: "utf8" }).trim();
    cpSync(join(stage, name), join(destination, name));
    rmSync(stage, { recursive: true });
    return join(destination, name);
  };

  const platforms = Object.entries(binaries).map(([target, path]) => {
    return tarball({ ...manifestIn("npm", target), main: `btw-${version}.node` }, [[path, `btw-${version}.node`]]);
  });
  // The platform packages are named only here: `npm ci` fails on optional dependencies that are not published.
  const { scripts: _scripts, devDependencies: _dev, allowScripts: _allowed, ...main } = manifestIn();
  main.optionalDependencies = Object.fromEntries(
    Object.keys(TRIPLES).map((target) => [manifestIn("npm", target).name, version]),
  );
  const files = globSync([...main.files, "README*.md"], { cwd: root }).map((file) => [join(root, file), file]);
  return [...platforms, tarball(main, files)];
}
