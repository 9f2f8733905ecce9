// node scripts/publish.mjs
// Publishes the tarballs in dist. It skips a version that is already out, so a release that failed can be run again.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "./cargo.mjs";
import { releasePackages } from "./pack.mjs";

const dist = join(root, "dist");

function fail(message) {
  console.error(message);
  process.exit(1);
}

// Through a shell, because npm is a batch file on Windows.
const npm = (args, stdio) => spawnSync(`npm ${args}`, { shell: true, cwd: dist, encoding: "utf8", stdio });

function isPublished(name, version) {
  const { status, stdout, stderr } = npm(`view ${name}@${version} version --json --prefer-online`, "pipe");
  if (status === 0) return stdout.includes(`"${version}"`);
  if (stdout.includes('"E404"')) return false;
  return fail(`${stderr}\nCould not tell whether ${name}@${version} is published. Run this again later.`);
}

const packages = releasePackages();
const missing = packages.map(({ tarball }) => tarball).filter((tarball) => !existsSync(join(dist, tarball)));
if (missing.length > 0) {
  fail(`Nothing was published, because dist lacks ${missing.join(", ")}. The workflow's "packages" artifact has all.`);
}

for (const { name, version, tarball } of packages) {
  if (isPublished(name, version)) {
    console.log(`${name}@${version} is already published.`);
    continue;
  }
  // npm keeps the terminal, where it may ask for a second factor.
  const { status } = npm(`publish ./${tarball} --access public`, "inherit");
  if (status !== 0) fail(`${name}@${version} was not published. Remove the cause, then run this again.`);
}
