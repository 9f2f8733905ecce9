import { setTimeout as sleep } from "node:timers/promises";

/** Only a failing test waits this long. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 30_000);

/** Resolves to the first truthy value of `probe`. `what` may be a function, for a description made at the end. */
export async function until(probe, what = String(probe)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${typeof what === "function" ? what() : what}`);
}
