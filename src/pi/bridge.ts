// Connects one Rust engine to pi: does what its requests need, and hands every other effect to a front end.
import type { Message } from "@earendil-works/pi-ai";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { catchUp } from "../../native.js";
import { type Engine, addon } from "./addon.ts";
import { type Gathered, gather } from "./facts.ts";
import { filter } from "./filter.ts";
import type { Effect, EngineOptions, HostCall, HostReply, Input } from "./protocol.ts";
import { HookRefusal } from "./runner.ts";
import { filterOutputs, loadImage, readFiles } from "./tools.ts";
import { stream } from "./transport.ts";
import { warmUp } from "./warm-up.ts";

export type FrontEffect = Exclude<Effect, { type: "gather" | "call" | "release" | "fetchPrefix" }>;

interface Request {
  controller: AbortController;
  /** Rust's threads do not keep Node alive, so this does. */
  keepAlive: NodeJS.Timeout;
  gathered?: Gathered;
}

const HOUR_MS = 3_600_000;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Rust holds this callback for as long as the engine lives, so it must not hold the engine. */
const waker = (bridge: WeakRef<Bridge>) => (): void => void bridge.deref()?.send({ type: "wake" });

export class Bridge {
  readonly engine: Engine;
  private readonly requests = new Map<number, Request>();
  /** Only the latest is kept, since each holds on to a copy of the conversation. */
  private lastPrefix?: { request: number; messages: Message[]; body?: unknown };

  constructor(
    public ctx: ExtensionContext,
    options: Omit<EngineOptions, "agentDir" | "cwd">,
    private readonly onEffect: (effect: FrontEffect) => void,
  ) {
    this.engine = new (addon().Engine)({ ...options, agentDir: getAgentDir(), cwd: ctx.cwd }, waker(new WeakRef(this)));
  }

  send(input: Input): Effect[] {
    const effects = this.engine.send(input);
    for (const effect of effects) this.perform(effect);
    return effects;
  }

  /** Only entries that Rust has not seen are read. */
  readConversation(signal: AbortSignal): Promise<void> {
    return catchUp(this.engine, this.ctx.sessionManager.getBranch(), signal);
  }

  private perform(effect: Effect): void {
    switch (effect.type) {
      case "gather":
        return this.serve(effect.request, async (request) => {
          const { signal } = request.controller;
          request.gathered = await gather(this.ctx, effect, signal, () => this.readConversation(signal));
          this.send({ type: "gathered", request: effect.request, facts: request.gathered.facts });
        });
      case "call":
        return this.serve(effect.request, (request) => this.call(effect, request));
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

  private serve(id: number, work: (request: Request) => Promise<void>): void {
    const request = this.requests.get(id) ?? {
      controller: new AbortController(),
      keepAlive: setInterval(() => this, HOUR_MS),
    };
    this.requests.set(id, request);
    work(request).catch((error: unknown) => this.send({ type: "hostFailed", request: id, message: messageOf(error) }));
  }

  private release(id: number): void {
    const request = this.requests.get(id);
    this.requests.delete(id);
    clearInterval(request?.keepAlive);
    request?.controller.abort();
  }

  private async call({ request: id, call, what }: Effect & { type: "call" }, request: Request): Promise<void> {
    const reply = (reply: HostReply): void => void this.send({ type: "reply", request: id, call, reply });
    try {
      await this.answer(id, what, request, reply);
    } catch (error) {
      if (!(error instanceof HookRefusal)) throw error;
      reply({ type: "hookRefused", whatHappened: error.message });
    }
  }

  private async answer(id: number, call: HostCall, request: Request, reply: (reply: HostReply) => void): Promise<void> {
    const { ctx } = this;
    const { target, hooks, prefix: prefixOf } = request.gathered ?? {};
    if (!target) throw new Error("The request has no model.");
    switch (call.type) {
      case "stream": {
        const prefix = call.prefix ? await prefixOf?.(call.prefix) : undefined;
        if (prefix) this.lastPrefix = { request: id, messages: prefix };
        const onHookedBody = (body: unknown): void => {
          if (prefix) this.lastPrefix = { request: id, messages: prefix, body };
        };
        return stream({ ctx, target, hooks, call, prefix, signal: request.controller.signal, reply, onHookedBody });
      }
      case "warmUp":
        warmUp(target.model, call.origin);
        return reply({ type: "alive" });
      case "loadImage":
        return reply(await loadImage(ctx, target, call.path));
    }
    if (!hooks) throw new Error("Other extensions' hooks are out of reach.");
    switch (call.type) {
      case "filter":
        return reply(await filter(ctx, hooks, target.model, call));
      case "filterOutputs":
        return reply(await filterOutputs(ctx, hooks, call.outputs));
      case "read":
        return reply(await readFiles(ctx, hooks, call.files));
    }
  }
}
