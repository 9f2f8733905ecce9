// Makes a request through pi, and tells Rust what happens. Rust judges it.
import { randomUUID } from "node:crypto";
import * as ai from "@earendil-works/pi-ai";
import type {
  AssistantMessage,
  AssistantMessageEventStream,
  Context,
  Message,
  ModelsSimpleStreamOptions,
} from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { addon } from "./addon.ts";
import { type Target, usageOf } from "./facts.ts";
import { characterJoiner } from "./keys.ts";
import type { StreamEnd, StreamEvent, StreamRequest } from "./protocol.ts";
import { HookRefusal, type Hooks } from "./hooks.ts";
import { identity, streamThroughPi } from "./versions.ts";
import { warmedUp } from "./warm-up.ts";

export { warmUp } from "./warm-up.ts";

/** Often enough for any idle limit, and seldom enough to cost a fast stream nothing. */
const ALIVE_INTERVAL_MS = 50;
/** The longest that a timer can be set for. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

type Reply = (event: StreamEvent) => void;

interface PiRequest {
  ctx: ExtensionContext;
  target: Target;
  hooks?: Hooks;
  call: StreamRequest;
  prefix?: Message[];
  signal: AbortSignal;
  reply: Reply;
  /** Gets the request's body, if payload hooks have had their say on it. */
  onHookedBody(body: unknown): void;
}

export async function stream(request: PiRequest): Promise<void> {
  const { ctx, target, hooks } = request;
  // Some gateways want an id even where nothing is to be cached.
  const ownId = request.call.sessionId ?? randomUUID();
  let status = 0;
  /** The arguments of each call as the model wrote them, by its block. pi keeps only what it can parse. */
  const written = new Map<number, string>();
  const reply: Reply = (reply) => {
    if (reply.type === "response") status = reply.status;
    request.reply(reply);
  };
  const options = optionsFor({ ...request, reply }, ownId);
  // pi turns whatever its callbacks throw into a provider's error.
  let refusal: HookRefusal | undefined;
  const noteRefusal = (error: unknown): never => {
    if (error instanceof HookRefusal) refusal = error;
    throw error;
  };
  if (hooks?.extensions.has("before_provider_request")) {
    options.onPayload = async (payload) => {
      const body = await hooks.run((runner) => runner.emitBeforeProviderRequest(payload)).catch(noteRefusal);
      request.onHookedBody(body);
      return body;
    };
  }
  if (hooks?.extensions.has("before_provider_headers")) {
    options.transformHeaders = (headers) =>
      hooks.run((runner) => runner.emitBeforeProviderHeaders(headers)).catch(noteRefusal);
  }
  const send = async (fetch?: typeof globalThis.fetch): Promise<AssistantMessage> =>
    relay(await streamThroughPi(ctx, target, contextOf(request), { ...options, fetch }), reply, written);

  let message: Partial<AssistantMessage>;
  try {
    await warmedUp(target.auth?.baseUrl ?? target.model.baseUrl ?? "");
    message = await send(sameOriginFetch(reply));
    // Bedrock brings its own HTTP client, and says so before it sends anything.
    if (/custom fetch/i.test(message.errorMessage ?? "")) message = await send();
  } catch (error) {
    message = { errorMessage: error instanceof Error ? error.message : String(error) };
  } finally {
    ai.cleanupSessionResources?.(ownId);
  }
  if (refusal) throw refusal;
  reply({ type: "end", ending: endingOf(message, status, written) });
}

function contextOf({ call: { system, tools, messages }, prefix }: PiRequest): Context {
  if (prefix) return { messages: [...prefix, ...messages] };
  return { systemPrompt: system, tools: tools.length > 0 ? tools : undefined, messages };
}

function optionsFor({ ctx, target: { settings }, call, signal, reply }: PiRequest, ownId: string) {
  const idle = settings.httpIdleTimeoutMs;
  const options: ModelsSimpleStreamOptions = {
    sessionId: ownId,
    transport: settings.transport,
    cacheRetention: call.sessionId ? "short" : "none",
    disableContinuation: true,
    maxRetries: 0,
    maxTokens: call.maxTokens ?? undefined,
    reasoning: call.reasoning ?? undefined,
    thinkingBudgets: settings.thinkingBudgets,
    timeoutMs: idle === undefined ? undefined : Number(idle) || NO_TIMEOUT_MS,
    toolChoice: call.forbidsCalls ? "none" : undefined,
    identity,
    signal,
    onResponse: ({ status, headers }) => reply({ type: "response", status, headers }),
  };
  if (!call.prefix?.sharesCache) return options;
  // Providers keep state by session id. Only a request that needs the main conversation's cache shares its id,
  // and then not its WebSocket, whose continuation `disableContinuation` does not cover.
  options.sessionId = ctx.sessionManager.getSessionId();
  options.transport = "sse";
  options.cacheRetention = undefined;
  return options;
}

/** A provider may give a block's text in deltas, at the block's end, or only in the finished message. */
async function relay(
  events: AssistantMessageEventStream,
  reply: Reply,
  written: Map<number, string>,
): Promise<AssistantMessage> {
  const whole = characterJoiner();
  const lengths = new Map<number, number>();
  const say = (block: number, text: string): void => {
    if (!text) return;
    reply({ type: "text", text: whole(text), startsBlock: !lengths.has(block) });
    lengths.set(block, (lengths.get(block) ?? 0) + text.length);
  };
  for await (const event of events) {
    if (event.type === "text_delta") say(event.contentIndex, event.delta);
    if (event.type === "text_end") say(event.contentIndex, event.content?.slice(lengths.get(event.contentIndex) ?? 0));
    if (event.type === "toolcall_delta")
      written.set(event.contentIndex, (written.get(event.contentIndex) ?? "") + event.delta);
    if (event.type === "thinking_start") reply({ type: "thinking", text: "" });
    if (event.type === "thinking_delta") reply({ type: "thinking", text: event.delta });
  }
  const message = await events.result();
  if (lengths.size > 0) return message;
  for (const [block, part] of (message.content ?? []).entries()) if (part.type === "text") say(block, part.text);
  return message;
}

function endingOf(partial: Partial<AssistantMessage>, status: number, written: Map<number, string>): StreamEnd {
  const message = { stopReason: "error", ...partial } as AssistantMessage;
  const toolCalls = (message.content ?? []).flatMap((part, block) => {
    if (part.type !== "toolCall") return [];
    const parsed = JSON.stringify(part.arguments ?? {});
    return [{ id: part.id ?? "", name: part.name, arguments: (parsed === "{}" && written.get(block)) || parsed }];
  });
  // pi judges by the words alone, and some SDKs leave the status out of them.
  const withStatus = { ...message, errorMessage: `${status} ${message.errorMessage}` };
  return {
    stopReason: message.stopReason ?? "error",
    rawStopReason: message.rawStopReason ?? "",
    errorMessage: message.errorMessage ?? "",
    toolCalls,
    message,
    usage: usageOf(message),
    isOverflow: ai.isContextOverflow(message),
    isRetryable: ai.isRetryableAssistantError?.(withStatus) ?? null,
  };
}

/** `fetch` itself would follow a redirect anywhere, with the conversation and most kinds of key. */
function sameOriginFetch(reply: Reply): typeof fetch {
  return async (input, init) => {
    reply({ type: "request", headers: Object.fromEntries(new Headers(init?.headers)) });
    for (let hops = 0; ; hops++) {
      const response = await fetch(input, { ...init, redirect: "manual" });
      const next = addon().redirectTarget(response.status, response.url, response.headers.get("location") ?? "", hops);
      if (!next) {
        reply({ type: "response", status: response.status, headers: Object.fromEntries(response.headers) });
        return watchingBytes(response, reply);
      }
      await response.body?.cancel();
      input = next;
    }
  };
}

/** Keep-alives are no events of pi's, but they show that the provider has not stalled. */
function watchingBytes(response: Response, reply: Reply): Response {
  if (response.status !== 200 || !response.body) return response;
  let toldAt = Date.now();
  const watcher = new TransformStream({
    transform(chunk, controller) {
      controller.enqueue(chunk);
      if (Date.now() - toldAt < ALIVE_INTERVAL_MS) return;
      toldAt = Date.now();
      reply({ type: "alive" });
    },
  });
  return new Response(response.body.pipeThrough(watcher), response);
}
