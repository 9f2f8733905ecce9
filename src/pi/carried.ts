// A question that is sent while one session ends, as after `/new`, is meant for the next.
import type { Part } from "./protocol.ts";

type Ask = (args: string, parts: Part[]) => void;

interface Carried {
  waiting: Parameters<Ask>[];
  /** The latest session to have started. */
  next?: { isOpen(): boolean; ask: Ask };
}

// Each session may have its own copy of this module.
const shared = globalThis as { [key: symbol]: Carried | undefined };
const carried = (shared[Symbol.for("@piex-dev/btw/carried/1")] ??= { waiting: [] });

export function askInNextSession(...question: Parameters<Ask>): void {
  if (carried.next?.isOpen()) carried.next.ask(...question);
  else carried.waiting.push(question);
}

export function takeCarriedQuestions(isOpen: () => boolean, ask: Ask): void {
  carried.next = { isOpen, ask };
  for (const question of carried.waiting.splice(0)) ask(...question);
}
