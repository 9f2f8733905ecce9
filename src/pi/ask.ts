// `@piex-dev/btw/pi`: the engine's front end for other extensions.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SideAnswer } from "../../index.js";
import type { AskOptions } from "../../pi.js";
import { Bridge, type FrontEffect } from "./bridge.ts";

/** One a session, so that its conversation is read only once. */
const bridges = new WeakMap<object, Bridge>();
const listeners = new Map<number, (effect: FrontEffect) => void>();
let lastTicket = 0;

function bridgeFor(ctx: ExtensionContext): Bridge {
  const bridge =
    bridges.get(ctx.sessionManager) ??
    new Bridge(ctx, { type: "extension" }, (effect) => {
      if ("ticket" in effect) listeners.get(effect.ticket)?.(effect);
    });
  bridges.set(ctx.sessionManager, bridge);
  bridge.ctx = ctx;
  return bridge;
}

export async function askSideQuestion(
  ctx: ExtensionContext,
  question: string,
  { context, past = false, history = [], signal, onDelta, onWarning }: AskOptions = {},
): Promise<SideAnswer> {
  signal?.throwIfAborted();
  const bridge = bridgeFor(ctx);
  const ticket = ++lastTicket;
  const { promise, resolve, reject } = Promise.withResolvers<SideAnswer>();
  const abort = (reason: unknown): void => {
    listeners.delete(ticket);
    bridge.send({ type: "abort", ticket });
    reject(reason);
  };
  const onAbort = (): void => abort(signal?.reason);
  signal?.addEventListener("abort", onAbort);
  listeners.set(ticket, (effect) => {
    try {
      if (effect.type === "delta") onDelta?.(effect.text);
      if (effect.type === "warning") onWarning?.(effect.text);
      if (effect.type === "answered") resolve(effect.answer);
      if (effect.type === "failed") reject(Object.assign(new Error(effect.failure.message), effect.failure));
    } catch (thrown) {
      abort(thrown);
    }
  });
  try {
    bridge.send({ type: "ask", ticket, question, history: [...history], mode: context ?? null, past });
    return await promise;
  } finally {
    listeners.delete(ticket);
    signal?.removeEventListener("abort", onAbort);
  }
}
