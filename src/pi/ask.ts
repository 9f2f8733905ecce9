// `@piex-dev/btw/pi`: gathers what pi knows, and hands the question to Rust.
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { SideAnswer } from "../../index.js";
import { load } from "../../native.js";
import type { AskOptions } from "../../pi.js";
import type { Addon, Progress } from "./addon.ts";
import { piSettings, routeFacts, sessionLevel } from "./host.ts";
import { resolveModel } from "./model.ts";
import { relay } from "./relay.ts";
import { conversationOf, observe } from "./transcript.ts";

let addon: Addon | undefined;

/** `onProgress` is for this package's own front ends. */
export async function askSideQuestion(
  ctx: ExtensionContext,
  question: string,
  { context, history, signal, onDelta, onWarning }: AskOptions = {},
  onProgress?: (event: Progress) => void,
): Promise<SideAnswer> {
  signal?.throwIfAborted();
  const progress = (event: Progress): void => {
    if (event.type === "delta") onDelta?.(event.text);
    if (event.type === "warning") onWarning?.(event.text);
    onProgress?.(event);
  };
  const own = (addon ??= load()).readSettings(getAgentDir());
  const settled = new AbortController();
  try {
    // pi's credential lookup takes no signal, and may be refreshing a login that must not be cut short.
    const aborted = new Promise<never>((_, reject) =>
      signal?.addEventListener("abort", () => reject(signal.reason), { signal: settled.signal }),
    );
    const target = await Promise.race([aborted, resolveModel(ctx, own.model)]);
    for (const text of own.warnings.concat(target.warning ?? [])) progress({ type: "warning", text });
    const conversation = await conversationOf(addon, ctx, signal);
    signal?.throwIfAborted();

    const { model, auth } = target;
    const settings = piSettings(ctx);
    const main = observe(ctx);
    const request = {
      model,
      auth,
      question,
      history,
      signal,
      thinkingLevel: own.thinkingLevel ?? sessionLevel(ctx),
      idleTimeoutMs:
        settings.httpIdleTimeoutMs === undefined ? undefined : Math.round(Number(settings.httpIdleTimeoutMs)) || 0,
      host: routeFacts(ctx, model, auth, settings),
    };
    return await conversation.ask(request, { ...main.facts, context: context ?? own.context }, (event, report) => {
      if (event.type !== "relay") return progress(event);
      const prefix = event.prefix ? main.prefix(event.prefix, settings) : undefined;
      void relay(ctx, { ...target, settings, order: event, prefix, signal: settled.signal, report });
    });
  } finally {
    settled.abort();
  }
}
