// node scripts/publish.mjs [folder]
// Publishes the tarballs in dist. It skips a version that is already out, so a release that failed can be run again.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { root } from "./cargo.mjs";
import { releasePackages } from "./pack.mjs";

/** npm scans a new package before it can be installed, which has taken up to 90 minutes. */
const SCAN_PATIENCE_MS = 2 * 3_600_000;
const MAX_PAUSE_MS = 60_000;
const dist = resolve(process.argv[2] ?? join(root, "dist"));

function fail(message) {
  console.error(message);
  process.exit(1);
}

// Through a shell, because npm is a batch file on Windows.
const npm = (args, stdio) => spawnSync(`npm ${args}`, { shell: true, cwd: dist, encoding: "utf8", stdio });

function isPublished(id) {
  const { status, stdout, stderr } = npm(`view ${id} version --json --prefer-online`, "pipe");
  if (status === 0) return stdout.trim() !== "";
  if (stdout.includes('"E404"')) return false;
  return fail(`${stderr}\nCould not tell whether ${id} is published. Run this again later.`);
}

function publish({ id, tarball }) {
  if (isPublished(id)) return console.log(`${id} is already published.`);
  // npm keeps the terminal, where it may ask for a second factor.
  if (npm(`publish ./${tarball} --access public`, "inherit").status === 0) return;
  fail(`${id} was not published. If an earlier run sent it, npm may still be scanning it. Run this again later.`);
}

/** It downloads the package as an install would. */
async function untilInstallable({ id }, deadline) {
  for (let pause = 500; npm(`pack ${id} --dry-run --prefer-online`, "ignore").status !== 0; pause *= 2) {
    if (Date.now() > deadline)
      fail(`${id} cannot be installed yet, so the main package was held back. Run this again.`);
    console.log(`Waiting until ${id} can be installed.`);
    await sleep(Math.min(pause, MAX_PAUSE_MS));
  }
}

const { binaries, main } = releasePackages();
const missing = [...binaries, main].map(({ tarball }) => tarball).filter((name) => !existsSync(join(dist, name)));
if (missing.length > 0) {
  fail(`Nothing was published, because dist lacks ${missing.join(", ")}. The workflow's "packages" artifact has all.`);
}

binaries.forEach(publish);
// npm passes over an optional dependency that it cannot get, and such an install would stay without its binary.
const deadline = Date.now() + SCAN_PATIENCE_MS;
for (const binary of binaries) await untilInstallable(binary, deadline);
publish(main);
