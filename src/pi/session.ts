// Carries out the /btw command, for as long as one pi session lasts.
import { type ExtensionCommandContext, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { load } from "../../native.js";
import type { Command, Progress } from "./addon.ts";
import { askSideQuestion } from "./ask.ts";
import { type Output, dropOldReply, outputFor } from "./output.ts";
import { Panel } from "./panel.ts";
import { conversationOf } from "./transcript.ts";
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
    if (ctx.mode === "tui")
      this.panel = new Panel(this.addon, ctx, main, shortcut, (value) => this.run(`model ${value}`));
  }

  async run(args: string, commandContext?: ExtensionCommandContext): Promise<void> {
    const output = outputFor(this.ctx);
    await this.carryOut(this.addon.parseCommand(args), output).catch(
      (error: unknown) => this.ended.signal.aborted || output.failure(error),
    );
    if (this.ended.signal.aborted || this.ctx.mode !== "print") return;
    this.asked.push(args.trim());
    // A reply that the agent gave in this run is one that the user asked for.
    if (commandContext && this.main.state === "idle") await dropOldReply(commandContext, this.asked);
  }

  complete(typed: string): AutocompleteItem[] | null {
    const values = this.addon.completeCommand(typed, typed.startsWith("model ") ? this.models() : []);
    return values.length > 0 ? values.map((value) => ({ value, label: value.slice(value.indexOf(" ") + 1) })) : null;
  }

  async prepare(): Promise<void> {
    const leaf = this.ctx.sessionManager.getLeafId();
    if (leaf === this.preparedFor) return;
    this.preparedFor = leaf;
    await (await conversationOf(this.addon, this.ctx, this.ended.signal)).prepare();
  }

  show(): void {
    this.panel?.send({ type: "open", toType: false });
  }

  intercept(data: string): { consume: true } | undefined {
    return this.panel?.swallows(data) ? { consume: true } : undefined;
  }

  end(): void {
    this.ended.abort();
    this.panel?.send({ type: "clear" });
  }

  private async carryOut(command: Command, output: Output): Promise<void> {
    const { addon, ctx, panel } = this;
    switch (command.type) {
      case "ask":
        return panel ? panel.send(command) : this.answer(command, output);
      case "open": {
        if (panel) return panel.send({ type: "open", toType: true });
        if (!ctx.hasUI) throw new Error("Add a question: /btw <question>");
        const question = await ctx.ui.input("Side question", undefined, { signal: this.ended.signal });
        return question ? this.answer({ type: "ask", question, context: null }, output) : undefined;
      }
      case "clear":
        panel?.send(command);
        return output.message("Side threads cleared.");
      case "show": {
        const { model, warnings } = addon.readSettings(getAgentDir());
        warnings.forEach((warning) => output.warning(warning));
        if (!panel || command.key !== "model") return output.message(addon.describeSetting(getAgentDir(), command.key));
        return panel.send({
          type: "pick",
          models: this.models(),
          current: model ? `${model.provider}/${model.id}` : "",
        });
      }
      case "set": {
        const wanted = command.key === "model" ? command.value?.toLowerCase() : undefined;
        const model = wanted && this.models().find((name) => name.toLowerCase() === wanted);
        if (wanted && !model)
          throw new Error(
            addon.printable(`${command.value} is unknown or has no credentials. /btw model lists the usable models.`),
          );
        return output.message(addon.saveSetting(getAgentDir(), command.key, model ?? command.value));
      }
      case "mistake":
        throw new Error(command.message);
    }
  }

  private async answer({ question, context }: Command & { type: "ask" }, output: Output): Promise<void> {
    const { printable } = this.addon;
    const onProgress = (event: Progress): void => {
      if (event.type === "delta") output.delta(printable(event.text));
      if (event.type === "warning") output.warning(event.text);
      if (event.type === "retry")
        output.warning(`The model ${event.reason}; retrying in ${event.seconds.toFixed(1)} s.`);
    };
    const answer = await askSideQuestion(
      this.ctx,
      question,
      { context: context ?? undefined, signal: this.ended.signal },
      onProgress,
    );
    output.answer({ ...answer, text: printable(answer.text) });
  }

  private models(): string[] {
    return this.ctx.modelRegistry.getAvailable().map((model) => `${model.provider}/${model.id}`);
  }
}
