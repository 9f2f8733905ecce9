// Finds and loads the addon. Internal: the public surface is index.js.
"use strict";

const { existsSync, readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, join } = require("node:path");
const { setImmediate: nextTurn } = require("node:timers/promises");

const platform = `${process.platform}-${process.arch}`;
/** Where a build from source goes. */
const localBinary = join(__dirname, `btw.${platform}.node`);
exports.localBinary = localBinary;

/** @type {(directory: string) => string[]} */
const upwards = (directory) => [directory, ...(dirname(directory) === directory ? [] : upwards(dirname(directory)))];

/** @type {(name: string) => any} */
const readJson = (name) => JSON.parse(readFileSync(join(__dirname, name), "utf8"));

/**
 * Binaries are found by path, because a Bun-compiled pi cannot resolve a package by name. A prebuilt one has the
 * version in its name, so that `/reload` after an update loads the new one. Node keeps this module through
 * a `/reload`, so it is for the caller to remember the result.
 * @returns {import("./src/pi/addon.ts").Addon}
 */
exports.load = () => {
  const { version, repository } = readJson("package.json");
  /** @type {string[]} */
  const prebuilt = readJson("platforms.json").map((/** @type {{ name: string }} */ { name }) => name);
  const targets = prebuilt.filter((target) => target.startsWith(platform));
  const installed = upwards(__dirname).flatMap((directory) =>
    targets.map((target) => join(directory, "node_modules", "@piex-dev", `btw-${target}`, `btw-${version}.node`)),
  );
  let cause = "";
  for (const path of [localBinary, ...installed]) {
    try {
      if (existsSync(path)) return createRequire(__filename)(path);
    } catch (error) {
      cause = ` (${error instanceof Error ? error.message : error})`;
    }
  }
  const needs = "Install cargo (https://rustup.rs) and a C compiler";
  const replace = "pi remove npm:@piex-dev/btw && pi install";
  // A published package names its repository.
  const source = `git:${repository?.url.replace(/^git\+/, "") ?? "<this package's repository>"}`;
  const fix = existsSync(join(__dirname, "Cargo.toml"))
    ? `${needs}, then run "npm run build" in ${__dirname}.`
    : targets.length > 0 && !cause
      ? `@piex-dev/btw-${targets.join(" or -")} is missing. With npm's optional dependencies on, run: ${replace} npm:@piex-dev/btw`
      : `Prebuilt ones are for ${prebuilt.join(", ")}. ${needs}, then build it from source: ${replace} ${source}`;
  throw Object.assign(new Error(`@piex-dev/btw has no working binary for ${platform}${cause}. ${fix}`), {
    code: "addon_missing",
  });
};

/**
 * Brings `conversation` up to date with `entries`, a few milliseconds at a time.
 * @template Entry
 * @param {{ read(entries: readonly Entry[]): boolean }} conversation
 * @param {readonly Entry[]} entries
 * @param {AbortSignal} [signal]
 */
exports.catchUp = async (conversation, entries, signal) => {
  for (;;) {
    if (signal?.aborted) throw signal.reason;
    if (conversation.read(entries)) return;
    await nextTurn();
  }
};
