// Connects one Rust engine to pi: does what its requests need, and hands every other effect to a front end.
import type { Message } from "@earendil-works/pi-ai";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { catchUp } from "../../native.js";
import { type Engine, addon } from "./addon.ts";
import { type Gathered, catalogueOf, gather } from "./facts.ts";
import { HookRefusal } from "./hooks.ts";
import type { Prefix } from "./prefix.ts";
import type { Effect, FrontOptions, HostCall, HostReply, Input, PrefixRequest, StreamEvent } from "./protocol.ts";

export type FrontEffect = Exclude<Effect, { type: "call" | "release" | "fetchPrefix" }>;

interface Request {
  controller: AbortController;
  letGo(): void;
  gathered?: Gathered;
}

interface KeptPrefix {
  key: number;
  /** The latest request that it went with, and that request's body if payload hooks have had their say on it. */
  request: number;
  body?: unknown;
  messages: Message[];
}

const HOUR_MS = 3_600_000;

let transport: Promise<typeof import("./transport.ts")> | undefined;
/** Loading a file costs about a millisecond, so what the direct route does not need waits until it is used. */
const throughPi = (): NonNullable<typeof transport> => (transport ??= import("./transport.ts"));

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Rust's threads do not keep Node alive. This keeps it, and `owner`, until the result is called. */
export function keepAlive(owner: object): () => void {
  const timer = setInterval(() => owner, HOUR_MS);
  return () => clearInterval(timer);
}

/** Rust holds this callback for as long as the engine lives, so it must not hold the engine. */
const waker = (bridge: WeakRef<Bridge>) => (): void => void bridge.deref()?.send({ type: "wake" });

export class Bridge {
  readonly engine: Engine;
  private readonly requests = new Map<number, Request>();
  /** Only the latest is kept, since each holds on to a copy of the conversation. */
  private lastPrefix?: KeptPrefix;

  /** Shows a dialog that a hook opens for a side question. */
  showDialog = (show: () => Promise<unknown>): Promise<unknown> => show();
  /** No question goes ahead of this. */
  started?: Promise<void>;

  constructor(
    public ctx: ExtensionContext,
    front: FrontOptions,
    private readonly onEffect: (effect: FrontEffect) => void,
  ) {
    this.engine = new (addon().Engine)({ front, agentDir: getAgentDir(), cwd: ctx.cwd }, waker(new WeakRef(this)));
  }

  send(input: Input): Effect[] {
    const effects = this.engine.send(input, () => catalogueOf(this.ctx));
    for (const effect of effects) this.perform(effect);
    return effects;
  }

  /** Only entries that Rust has not seen are read. */
  readConversation(signal: AbortSignal): Promise<void> {
    return catchUp(this.engine, this.ctx.sessionManager.getBranch(), signal);
  }

  private perform(effect: Effect): void {
    switch (effect.type) {
      case "call":
        return void this.serve(effect);
      case "release":
        return this.release(effect.request);
      case "fetchPrefix": {
        const kept = this.lastPrefix?.request === effect.request ? this.lastPrefix : undefined;
        const body = kept?.body === undefined ? null : JSON.stringify(kept.body, null, 1);
        const messages = body ? null : (kept?.messages ?? null);
        return void this.send({ type: "prefix", request: effect.request, messages, body });
      }
      default:
        return this.onEffect(effect);
    }
  }

  private async keepPrefix(request: number, { key, transcript }: PrefixRequest, prefixOf: Prefix): Promise<KeptPrefix> {
    const kept = this.lastPrefix?.key === key ? this.lastPrefix.messages : await prefixOf(transcript);
    return (this.lastPrefix = { key, request, messages: kept });
  }

  private release(id: number): void {
    const request = this.requests.get(id);
    this.requests.delete(id);
    request?.letGo();
    request?.controller.abort();
  }

  private async serve({ request: id, call, what }: Effect & { type: "call" }): Promise<void> {
    const request = this.requests.get(id) ?? { controller: new AbortController(), letGo: keepAlive(this) };
    this.requests.set(id, request);
    const reply = (reply: HostReply): void => void this.send({ type: "reply", request: id, call, reply });
    try {
      await this.answer(id, what, request, reply);
    } catch (error) {
      reply({ type: error instanceof HookRefusal ? "hookRefused" : "failed", value: messageOf(error) });
    }
  }

  private async answer(id: number, call: HostCall, request: Request, reply: (reply: HostReply) => void): Promise<void> {
    const { ctx } = this;
    const { signal } = request.controller;
    if (call.type === "facts") {
      await this.started;
      request.gathered = await gather(ctx, call, signal, () => this.readConversation(signal), this.showDialog);
      return reply({ type: "facts", value: request.gathered.facts });
    }
    if (call.type === "confirm") {
      const value = await ctx.ui.confirm(call.title, call.message, { timeout: call.timeoutMs, signal });
      return reply({ type: call.type, value });
    }
    if (call.type === "fork") {
      const { saveFork } = await import("./fork.ts");
      return reply({ type: call.type, value: await saveFork(ctx, call) });
    }
    const { target, hooks, prefix: prefixOf } = request.gathered ?? {};
    if (!target || !prefixOf) throw new Error("The request has no model.");
    switch (call.type) {
      case "stream": {
        const kept = call.prefix && (await this.keepPrefix(id, call.prefix, prefixOf));
        const prefix = kept?.messages;
        const onHookedBody = (body: unknown): void => void (kept && (kept.body = body));
        const tell = (value: StreamEvent): void => reply({ type: "stream", value });
        return (await throughPi()).stream({ ctx, target, hooks, call, prefix, signal, reply: tell, onHookedBody });
      }
      case "warmUp":
        (await throughPi()).warmUp(target.model, call.origin);
        return reply({ type: "warmUp" });
      case "loadImage":
        return reply({
          type: "loadImage",
          value: await (await import("./image.ts")).loadImage(ctx, target, call.path),
        });
    }
    if (!hooks) throw new Error("Other extensions' hooks are out of reach.");
    switch (call.type) {
      case "enableHooks":
        return hooks.extensions.enable(call.enabled);
      case "inputHook":
        return reply({ type: call.type, value: await hooks.input(call.extension, call.typed) });
      case "agentStartHook":
        await hooks.agentStart(call.extension, call.prompt);
        return reply({ type: call.type });
      case "messageEndHooks":
        return reply({ type: call.type, value: await hooks.messageEnd(call.messages) });
      case "contextHooks":
        return reply({ type: call.type, value: await hooks.context(call.leaf, call.added) });
      case "payloadHooks":
        return reply({ type: call.type, value: await hooks.payload(call.body) });
      case "toolCallHooks":
        return reply({ type: call.type, value: await hooks.toolCall(call.call, call.approval) });
      case "toolResultHooks":
        return reply({ type: call.type, value: await hooks.toolResult(call.call, call.output) });
      case "replacedRead":
        return reply({ type: call.type, value: await hooks.replacedRead(call.call) });
    }
  }
}
