import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { succeeds } from "../support/packed.mjs";
import { piCommand, scratch } from "../support/system.mjs";

export const installed = (...path) => join(import.meta.dirname, "node_modules", ...path);
export const bun = installed(".bin", "bun");

/** Runs one of pi's package commands. */
export const manage = ({ cwd, env }, ...args) =>
  succeeds([...piCommand(), ...args], { cwd, env: { ...env, PI_OFFLINE: undefined } });

/** A PATH with what installing needs, and no cargo. */
export async function pathWithoutCargo(t) {
  const bin = scratch(t);
  for (const tool of ["node", "npm", "git", "sh", "bash"])
    symlinkSync((await succeeds(["sh", "-c", `command -v ${tool}`])).trim(), join(bin, tool));
  return bin;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
