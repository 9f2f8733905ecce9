// Does what the Rust pager asks for.
import { type ExtensionContext, getLanguageFromPath, highlightCode } from "@earendil-works/pi-coding-agent";
import { addon } from "./addon.ts";
import { Messenger } from "./agent.ts";
import { type Bridge, messageOf } from "./bridge.ts";
import { copy, editFile, editText } from "./desktop.ts";
import { commandContextOf } from "./internals.ts";
import { characterJoiner, describeKey } from "./keys.ts";
import type { Effect, PanelEffect, PanelInput } from "./protocol.ts";
import type { Terminal } from "./terminal.ts";
import { piSettings } from "./versions.ts";
import { View } from "./view.ts";
import { type Main, isAsking } from "./watch.ts";

export class Panel {
  private readonly messenger: Messenger;
  private readonly whole = characterJoiner();
  private view?: View;
  private openDialogs = 0;
  private hasEnded = false;

  constructor(
    private readonly bridge: Bridge,
    private readonly ctx: ExtensionContext,
    private readonly main: Main,
    private readonly terminal: Terminal,
  ) {
    this.messenger = new Messenger(ctx, main, (text) => this.insertInDraft(text));
  }

  send(input: PanelInput): Effect[] {
    // A timer can outlive the session, and pi's context then throws.
    return this.hasEnded ? [] : this.bridge.send({ type: "panel", input });
  }

  end(): void {
    this.hasEnded = true;
    this.messenger.end();
  }

  isAsking(): boolean {
    return isAsking(this.main);
  }

  isTyping(): boolean {
    const text = this.terminal.shown && this.view?.line.getText();
    return Boolean(text && !addon().startsWithSlash(text));
  }

  /** Gives the pager a key, and says whether it has kept it from pi. */
  swallows(data: string): boolean {
    const { dock, shortcut, shown } = this.terminal;
    const whole = this.whole(data);
    if (!whole && shown) return true;
    const line = this.view?.lineState() ?? { text: "", isCompleting: false };
    const key = describeKey(whole || data, shortcut);
    const effects = this.send({ type: "key", key, line, hasDialog: dock.dialog() !== undefined });
    const isSwallowed = effects.some((effect) => effect.type === "panel" && effect.effect.type === "swallow");
    if (isSwallowed) dock.drawAfterKey();
    return isSwallowed;
  }

  /** For a dialog that the user must answer before their own question can go on. */
  async giveWayTo(show: () => Promise<unknown>): Promise<unknown> {
    if (this.openDialogs++ === 0) this.send({ type: "ownDialog", isOpen: true });
    try {
      return await show();
    } finally {
      if (--this.openDialogs === 0) this.send({ type: "ownDialog", isOpen: false });
    }
  }

  perform(effect: PanelEffect): void {
    switch (effect.type) {
      case "show":
        return (this.view ??= new View(this.terminal, this.bridge.engine, this)).mount();
      case "hide":
        return this.view?.unmount();
      case "forget":
        this.view = undefined;
        return;
      case "drawNow":
        return this.view?.drawNow();
      case "drawSoon":
        return this.view?.drawSoon();
      case "tickAfter":
        return void setTimeout(() => this.send({ type: "tick" }), effect.millis).unref();
      case "edit":
        return this.view?.line.handleInput(effect.data);
      case "setLine":
        return this.view?.line.setText(effect.text);
      case "status":
        return this.ctx.ui.setStatus("btw", effect.text || undefined);
      case "insertInDraft":
        return this.insertInDraft(effect.text);
      case "tell":
        return this.messenger.tell(effect.text, effect.stops);
      case "switchSession":
        return void commandContextOf(this.ctx)?.switchSession(effect.file);
      case "pasteFromClipboard":
        return this.terminal.dock.paste((text) => this.swallows(`\x1b[200~${text}\x1b[201~`));
      case "editExternally":
        return void this.editLine().catch((error: unknown) => this.complain("Not edited", error));
      case "editFile":
        return void editFile(this.terminal.dock.tui, piSettings(this.ctx), effect.path, effect.line).catch(
          (error: unknown) => this.complain("Not opened", error),
        );
      case "copy":
        return void copy(effect.text).then(
          () => this.send({ type: "notice", text: `Copied ${effect.what}`, failed: false }),
          (error: unknown) => this.complain("Not copied", error),
        );
      case "highlight": {
        const { page, code, language } = effect;
        const highlight = (): string[] => highlightCode(code, getLanguageFromPath(language) ?? language);
        // After this frame, so that the text is never kept waiting for its colours.
        return void setTimeout(() => this.send({ type: "highlighted", page, code, lines: highlight() }));
      }
    }
  }

  private insertInDraft(text: string): void {
    const { ui } = this.ctx;
    const draft = ui.getEditorText();
    const added = draft ? `\n\n${text}` : text;
    const editor = this.terminal.shown ? undefined : this.terminal.dock.editor;
    if (editor?.insertTextAtCursor) editor.insertTextAtCursor(added);
    else ui.setEditorText(draft + added);
  }

  private async editLine(): Promise<void> {
    const { tui } = this.terminal.dock;
    const line = this.view?.line;
    line?.setText(await editText(tui, piSettings(this.ctx), line.getExpandedText()));
    tui.requestRender();
  }

  private complain(what: string, error: unknown): void {
    this.send({ type: "notice", text: `${what}: ${messageOf(error)}`, failed: true });
  }
}
