// Builds the addon for this machine. It needs only Node and cargo, because `pi install git:…` runs it without
// devDependencies. With --optional, a missing cargo is reported and the install goes on.
import { spawnSync } from "node:child_process";
import { copyFileSync, renameSync } from "node:fs";
import { localBinary } from "../native.js";
import { cargoArtifact } from "./cargo.mjs";

if (spawnSync("cargo", ["--version"]).error) {
  console.error("@piex-dev/btw: building from source needs cargo (https://rustup.rs).");
  console.error("For a prebuilt binary instead: pi install npm:@piex-dev/btw");
  process.exit(process.argv.includes("--optional") ? 0 : 1);
}

// Renamed into place, since writing over a library that a running pi has loaded would crash it.
copyFileSync(cargoArtifact(), `${localBinary}.new`);
renameSync(`${localBinary}.new`, localBinary);
