import { execSync } from "node:child_process";
import { cpSync, globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "./cargo.mjs";

const readJson = (name) => JSON.parse(readFileSync(join(root, name), "utf8"));

export const PLATFORMS = readJson("platforms.json");

const platformPackage = (platform) => `${readJson("package.json").name}-${platform}`;

export function releasePackages() {
  const { name: main, version } = readJson("package.json");
  const of = (name) => ({
    id: `${name}@${version}`,
    tarball: `${name.replace("@", "").replace("/", "-")}-${version}.tgz`,
  });
  return { binaries: PLATFORMS.map(({ name }) => of(platformPackage(name))), main: of(main) };
}

function platformManifest(platform) {
  const { name, license } = readJson("package.json");
  const [os, cpu, abi] = platform.split("-");
  const libc = { gnu: ["glibc"], musl: ["musl"] }[abi];
  return {
    name: platformPackage(platform),
    description: `The ${platform} binary of ${name}`,
    license,
    os: [os],
    cpu: [cpu],
    libc,
  };
}

/** Packs each of `binaries` (target → path) and then the main package, and gives the tarballs in that order. */
export function pack(binaries, destination, version = readJson("package.json").version) {
  // Trusted publishing requires the repository that the workflow ran in.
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
    return tarball({ ...platformManifest(target), main: `btw-${version}.node` }, [[path, `btw-${version}.node`]]);
  });
  // The platform packages are named only here: `npm ci` fails on optional dependencies that are not published.
  const { scripts: _scripts, devDependencies: _dev, allowScripts: _allowed, ...main } = readJson("package.json");
  main.optionalDependencies = Object.fromEntries(PLATFORMS.map(({ name }) => [platformPackage(name), version]));
  const files = globSync([...main.files, "README*.md"], { cwd: root }).map((file) => [join(root, file), file]);
  return [...platforms, tarball(main, files)];
}
