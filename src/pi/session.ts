// The /btw command's side of the engine, for as long as one pi session lasts.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { addon } from "./addon.ts";
import { Bridge, type FrontEffect, keepAlive } from "./bridge.ts";
import { labelOf } from "./facts.ts";
import { keyNames } from "./keys.ts";
import { dropOldReply, isStdinAPipe, write } from "./output.ts";
import type { Panel } from "./panel.ts";
import type { Part } from "./protocol.ts";
import type { Terminal } from "./terminal.ts";
import { piFolder } from "./versions.ts";
import type { Main } from "./watch.ts";

const PAUSE_MS = 15_000;
const REMINDER_MS = 500;

interface Options {
  prompts: string[];
  /** Resolves once every extension has started. A redactor may not have its rules until then. */
  started?: Promise<void>;
  terminal?: Terminal;
}

export class Session {
  panel?: Panel;
  private readonly bridge: Bridge;
  private readonly isReady = Promise.withResolvers<void>();
  private readonly isSaved = Promise.withResolvers<void>();
  private readonly ended = new AbortController();
  /** Each running command's way to finish, which is told whether to drop pi's old reply. */
  private readonly commands = new Map<number, (dropsOldReply: boolean) => void>();
  private lastTicket = 0;
  private reminder?: NodeJS.Timeout;

  /** Resolves once btw.json has been read and the session's threads are back. */
  static async start(ctx: ExtensionContext, main: Main, options: Options): Promise<Session> {
    const session = new Session(ctx, options);
    if (options.terminal) {
      const { Panel } = await import("./panel.ts");
      const panel = (session.panel = new Panel(session.bridge, ctx, main, options.terminal));
      session.bridge.showDialog = (show) => panel.giveWayTo(show);
    }
    await session.isReady.promise.finally(keepAlive(session));
    main.onState = () => session.bridge.send({ type: "main", state: main.state });
    main.onState();
    return session;
  }

  private constructor(
    private readonly ctx: ExtensionContext,
    { prompts, started, terminal }: Options,
  ) {
    const { sessionManager } = ctx;
    const session = { id: sessionManager.getSessionId(), file: sessionManager.getSessionFile() ?? null, piFolder };
    const [keys, isPiped] = [keyNames(terminal?.shortcut ?? ""), !ctx.hasUI && isStdinAPipe()];
    const options = { type: "command" as const, mode: ctx.mode, session, keys, prompts, isPiped };
    this.bridge = new Bridge(ctx, options, (effect) => this.perform(effect));
    this.bridge.started = started;
    // Whoever was reading, such as `head`, has gone.
    if (!ctx.hasUI) process.stdout.on("error", () => this.end());
  }

  async run(args: string, attached: Part[], ctx: ExtensionContext): Promise<void> {
    const ticket = ++this.lastTicket;
    const dropsOldReply = await new Promise<boolean>((finish) => {
      this.commands.set(ticket, finish);
      this.bridge.send({ type: "command", ticket, arguments: args, attached });
    }).finally(keepAlive(this));
    this.commands.delete(ticket);
    if (dropsOldReply) await dropOldReply(ctx);
  }

  show(): void {
    this.panel?.send({ type: "open" });
    setTimeout(() => this.readBranch().catch(() => {})).unref();
  }

  complete(typed: string): AutocompleteItem[] | null {
    const values = addon().completeCommand(typed, () => this.ctx.modelRegistry.getAvailable().map(labelOf));
    return values.length > 0 ? values.map((value) => ({ value, label: value.slice(value.indexOf(" ") + 1) })) : null;
  }

  /** A key was pressed. Someone may stop to think before Enter, so the engine is reminded for a while. */
  prepareWhile(isTyping: () => boolean): void {
    const until = Date.now() + PAUSE_MS;
    const remind = (): void => {
      if (Date.now() < until && isTyping()) this.bridge.send({ type: "typing" });
      else clearInterval(this.reminder);
    };
    clearInterval(this.reminder);
    this.reminder = setInterval(remind, REMINDER_MS).unref();
    remind();
  }

  async readBranch(): Promise<void> {
    await this.bridge.readConversation(this.ended.signal);
    this.bridge.send({ type: "branchRead" });
  }

  /** Resolves once all that was to be saved is on disk. */
  end(): Promise<void> {
    this.ended.abort();
    clearInterval(this.reminder);
    this.bridge.send({ type: "end" });
    this.panel?.end();
    return this.isSaved.promise.finally(keepAlive(this));
  }

  private perform(effect: FrontEffect): void {
    switch (effect.type) {
      case "panel":
        return this.panel?.perform(effect.effect);
      case "output":
        return write(this.ctx, effect.output);
      case "ready":
        return this.isReady.resolve();
      case "ended":
        return this.isSaved.resolve();
      case "askUser":
        return void this.askUser(effect.ticket);
      case "finished":
        return this.commands.get(effect.ticket)?.(effect.dropsOldReply);
    }
  }

  private async askUser(ticket: number): Promise<void> {
    const question = await this.ctx.ui.input("Side question", undefined, { signal: this.ended.signal });
    if (question?.trim()) this.bridge.send({ type: "command", ticket, arguments: `-- ${question}`, attached: [] });
    else this.commands.get(ticket)?.(false);
  }
}
