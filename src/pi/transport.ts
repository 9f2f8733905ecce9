// Makes a request through pi, and tells Rust what happens. Rust judges it.
import { randomUUID } from "node:crypto";
import * as ai from "@earendil-works/pi-ai";
import type { AssistantMessage, Message, SimpleStreamOptions } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Target, usageOf } from "./facts.ts";
import type { Ending, HostCall, HostReply } from "./protocol.ts";
import { identity, streamThroughPi } from "./versions.ts";

const MAX_REDIRECTS = 5;

type Reply = (reply: HostReply) => void;

export async function stream(
  ctx: ExtensionContext,
  { model, auth, settings }: Target,
  call: HostCall & { type: "stream" },
  prefix: Message[] | undefined,
  signal: AbortSignal,
  reply: Reply,
): Promise<void> {
  const [first, ...more] = call.message;
  const content = first?.type === "text" && more.length === 0 ? first.text : call.message;
  const question: Message = { role: "user", content, timestamp: Date.now() };
  const tools = call.tools.length > 0 ? call.tools : undefined;
  const context = prefix
    ? { messages: [...prefix, question] }
    : { systemPrompt: call.system, tools, messages: [question] };
  // Providers keep state by session id. Only a request that needs the main conversation's cache shares its id,
  // and then not its WebSocket, whose continuation `disableContinuation` does not cover.
  const ownId = randomUUID();
  const options: SimpleStreamOptions = {
    ...(call.sharesCache
      ? { sessionId: ctx.sessionManager.getSessionId(), transport: "sse" }
      : { sessionId: ownId, transport: settings.transport, cacheRetention: "none" }),
    disableContinuation: true,
    maxRetries: 0,
    maxTokens: call.maxTokens ?? undefined,
    reasoning: call.reasoning ?? undefined,
    thinkingBudgets: settings.thinkingBudgets,
    identity,
    signal,
    onResponse: ({ status, headers }) => reply({ type: "response", status, headers }),
  };

  const send = async (fetch?: SimpleStreamOptions["fetch"]): Promise<AssistantMessage> => {
    const events = streamThroughPi(ctx, auth)(model, context, { ...options, fetch });
    for await (const event of events) {
      if (event.type === "text_delta") reply({ type: "text", text: event.delta });
      if (event.type === "thinking_start") reply({ type: "thinking", text: "" });
      if (event.type === "thinking_delta") reply({ type: "thinking", text: event.delta });
    }
    return events.result();
  };
  try {
    let message = await send(sameOriginFetch(reply));
    // Bedrock brings its own HTTP client, and says so before it sends anything.
    if (/custom fetch/i.test(message.errorMessage ?? "")) message = await send();
    reply({ type: "end", ending: endingOf(message) });
  } catch (error) {
    reply({ type: "end", ending: endingOf({ errorMessage: error instanceof Error ? error.message : String(error) }) });
  } finally {
    ai.cleanupSessionResources?.(ownId);
  }
}

function endingOf(message: Partial<AssistantMessage>): Ending {
  const content = message.content ?? [];
  return {
    stopReason: message.stopReason ?? "error",
    rawStopReason: message.rawStopReason ?? "",
    errorMessage: message.errorMessage ?? "",
    text: content.map((part) => (part.type === "text" ? part.text : "")).join(""),
    calledTool: content.some((part) => part.type === "toolCall"),
    usage: usageOf(message),
  };
}

/** `fetch` itself would follow a redirect anywhere, with the conversation and most kinds of key. */
function sameOriginFetch(reply: Reply): typeof fetch {
  return async (input, init) => {
    reply({ type: "request", headers: Object.fromEntries(new Headers(init?.headers)) });
    for (let hops = 0; ; hops++) {
      const response = await fetch(input, { ...init, redirect: "manual" });
      const next =
        [307, 308].includes(response.status) && new URL(response.headers.get("location") ?? "", response.url);
      if (!next || next.origin !== new URL(response.url).origin || hops === MAX_REDIRECTS) {
        reply({ type: "response", status: response.status, headers: Object.fromEntries(response.headers) });
        return response;
      }
      await response.body?.cancel();
      input = next;
    }
  };
}
