// Carries out the /btw command, for as long as one pi session lasts.
import { type ExtensionCommandContext, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { load } from "../../native.js";
import type { Send } from "./addon.ts";
import { answer, failed } from "./answer.ts";
import { labelOf } from "./model.ts";
import { dropOldReply, reporterFor } from "./output.ts";
import { Panel } from "./panel.ts";
import { conversationOf, forget } from "./transcript.ts";
import type { Main } from "./watch.ts";

export class Session {
  private readonly addon = load();
  private readonly ended = new AbortController();
  private readonly asked: string[] = [];
  private readonly panel?: Panel;
  private preparedFor?: string | null;

  constructor(
    private readonly ctx: ExtensionContext,
    private readonly main: Main,
    shortcut: string,
  ) {
    // Whoever was reading, such as `head`, has gone.
    if (!ctx.hasUI) process.stdout.on("error", () => this.ended.abort());
    if (ctx.mode === "tui")
      this.panel = new Panel(this.addon, ctx, main, shortcut, (value) => this.run(`model ${value}`));
  }

  async run(args: string, commandContext?: ExtensionCommandContext): Promise<void> {
    const report = reporterFor(this.addon, this.ctx);
    await this.carryOut(args, report).catch((error: unknown) => report(failed(error)));
    if (this.ended.signal.aborted || this.ctx.mode !== "print") return;
    this.asked.push(args.trim());
    // A reply that the agent gave in this run is one that the user asked for.
    if (commandContext && this.main.state === "idle") await dropOldReply(commandContext, this.asked);
  }

  complete(typed: string): AutocompleteItem[] | null {
    const values = this.addon.completeCommand(typed, this.modelsFor(typed));
    return values.length > 0 ? values.map((value) => ({ value, label: value.slice(value.indexOf(" ") + 1) })) : null;
  }

  async prepare(): Promise<void> {
    const leaf = this.ctx.sessionManager.getLeafId();
    if (leaf === this.preparedFor) return;
    this.preparedFor = leaf;
    await (await conversationOf(this.addon, this.ctx, this.ended.signal)).prepare(this.ctx.getSystemPrompt());
  }

  show(): void {
    this.panel?.send({ type: "open", toType: false });
  }

  intercept(data: string): { consume: true } | undefined {
    return this.panel?.swallows(data) ? { consume: true } : undefined;
  }

  end(): void {
    this.ended.abort();
    forget(this.ctx);
    this.panel?.send({ type: "clear" });
  }

  private async carryOut(args: string, report: Send): Promise<unknown> {
    const { ctx, panel } = this;
    const { signal } = this.ended;
    const next = this.addon.runCommand(args, {
      agentDir: getAgentDir(),
      models: this.modelsFor(args),
      hasPanel: !!panel,
    });
    if (next.type === "message")
      return [...next.warnings.map((text) => ({ type: "warning", text })), next].forEach(report);
    if (next.type === "clear") report({ type: "message", text: "Side threads cleared." });
    if (panel || next.type === "clear") return panel?.send(next);
    if (next.type === "ask") return answer(ctx, next, signal, report);
    if (!ctx.hasUI) throw new Error("Add a question: /btw <question>");
    const question = await ctx.ui.input("Side question", undefined, { signal });
    return question && answer(ctx, { question, context: null }, signal, report);
  }

  private modelsFor(args: string): string[] {
    const models = args.trimStart().startsWith("model") ? this.ctx.modelRegistry.getAvailable() : [];
    return models.map(labelOf);
  }
}
