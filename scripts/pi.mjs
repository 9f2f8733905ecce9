import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./cargo.mjs";

export const piPackage = join(root, "node_modules", "@earendil-works", "pi-coding-agent");

/** The command that runs the pi package at this path. */
export function piCommand(pi = piPackage) {
  return [process.execPath, join(pi, JSON.parse(readFileSync(join(pi, "package.json"), "utf8")).bin.pi)];
}
