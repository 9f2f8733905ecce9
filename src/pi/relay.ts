// Makes a request through pi on Rust's order, and reports what happens. Rust judges it.
import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as ai from "@earendil-works/pi-ai";
import type { AssistantMessage, Message, SimpleStreamOptions } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Order, Send } from "./addon.ts";
import { type PiSettings, identity, streamThroughPi } from "./host.ts";
import type { Target } from "./model.ts";

const MAX_REDIRECTS = 5;
/** About a millisecond of copying. */
const MESSAGES_PER_SLICE = 50;

export interface Relay extends Target {
  settings: PiSettings;
  order: Order;
  prefix?: Message[];
  signal: AbortSignal;
  report: Send;
}

export async function relay(
  ctx: ExtensionContext,
  { model, auth, settings, order, prefix, signal, report }: Relay,
): Promise<void> {
  const question: Message = { role: "user", content: order.message, timestamp: Date.now() };
  const context = prefix ? { messages: [...prefix, question] } : { systemPrompt: order.system, messages: [question] };
  // Providers keep state by session id. Only a request that needs the main conversation's cache shares its id,
  // and then not its WebSocket, whose continuation `disableContinuation` does not cover.
  const ownId = randomUUID();
  const options: SimpleStreamOptions = {
    ...(order.sharesCache
      ? { sessionId: ctx.sessionManager.getSessionId(), transport: "sse" }
      : { sessionId: ownId, transport: settings.transport, cacheRetention: "none" }),
    disableContinuation: true,
    maxRetries: 0,
    maxTokens: order.maxTokens ?? undefined,
    reasoning: order.reasoning ?? undefined,
    thinkingBudgets: settings.thinkingBudgets,
    identity,
    signal,
    onResponse: ({ status, headers }) => report({ type: "response", status, headers }),
  };

  const send = async (fetch?: SimpleStreamOptions["fetch"]): Promise<AssistantMessage> => {
    let shown: Promise<void> | undefined;
    const stream = streamThroughPi(ctx, auth)(model, context, { ...options, fetch });
    for await (const event of stream) {
      if (event.type === "start" && prefix) shown ??= reportPrefix(prefix, report);
      if (event.type === "text_delta") report({ type: "text", text: event.delta });
      if (event.type.startsWith("thinking")) report({ type: "thinking" });
    }
    await shown;
    return stream.result();
  };
  try {
    let reply = await send(sameOriginFetch(report));
    // Bedrock brings its own HTTP client, and says so before it sends anything.
    if (/custom fetch/i.test(reply.errorMessage ?? "")) reply = await send();
    const { stopReason, rawStopReason, errorMessage, content, usage } = reply;
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    const calledTool = content.some((part) => part.type === "toolCall");
    report({
      type: "end",
      stopReason,
      rawStopReason,
      errorMessage,
      text,
      calledTool,
      usage: { ...usage, cost: usage?.cost?.total },
    });
  } catch (error) {
    report({ type: "end", errorMessage: error instanceof Error ? error.message : String(error) });
  } finally {
    ai.cleanupSessionResources?.(ownId);
  }
}

/** For the `s` view. In slices, so that a long conversation holds up neither the first word nor pi. */
async function reportPrefix(prefix: Message[], report: Send): Promise<void> {
  for (let at = 0; at < prefix.length; at += MESSAGES_PER_SLICE) {
    await nextTurn();
    report({ type: "prefix", messages: prefix.slice(at, at + MESSAGES_PER_SLICE) });
  }
}

/** `fetch` itself would follow a redirect anywhere, with the conversation and most kinds of key. */
function sameOriginFetch(report: Send): typeof fetch {
  return async (input, init) => {
    report({ type: "request", headers: Object.fromEntries(new Headers(init?.headers)) });
    for (let hops = 0; ; hops++) {
      const response = await fetch(input, { ...init, redirect: "manual" });
      const next =
        [307, 308].includes(response.status) && new URL(response.headers.get("location") ?? "", response.url);
      if (!next || next.origin !== new URL(response.url).origin || hops === MAX_REDIRECTS) {
        report({ type: "response", status: response.status, headers: Object.fromEntries(response.headers) });
        return response;
      }
      await response.body?.cancel();
      input = next;
    }
  };
}
