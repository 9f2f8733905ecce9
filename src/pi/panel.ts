// Does what the Rust pager asks for, and mounts its view in pi.
import { type ExtensionContext, highlightCode } from "@earendil-works/pi-coding-agent";
import { type AutocompleteProvider, isKeyRelease } from "@earendil-works/pi-tui";
import { addon } from "./addon.ts";
import { type Bridge, messageOf } from "./bridge.ts";
import { copy, editExternally } from "./desktop.ts";
import type { Focused, Keyboard } from "./keyboard.ts";
import { characterJoiner, describeKey } from "./keys.ts";
import type { Effect, PanelEffect, PanelInput } from "./protocol.ts";
import { piSettings } from "./versions.ts";
import { View } from "./view.ts";

export class Panel {
  private readonly whole = characterJoiner();
  private view?: View;
  /** pi's editor, whose place the panel has taken. */
  private editor?: Focused;
  private completer?: AutocompleteProvider;
  private unmount?: () => void;
  private restorePaste?: () => void;

  constructor(
    private readonly bridge: Bridge,
    private readonly ctx: ExtensionContext,
    private readonly keyboard: Keyboard,
    private readonly shortcut: string,
  ) {}

  send(input: PanelInput): Effect[] {
    return this.bridge.send({ type: "panel", input });
  }

  press(data: string, type: "key" | "strayKey" = "key"): Effect[] {
    const key = describeKey(data, this.shortcut);
    return this.send({ type, key, line: this.view?.lineState() ?? { text: "", isCompleting: false } });
  }

  isTyping(): boolean {
    const text = this.view?.focused && this.view.line.getText();
    return Boolean(text && !addon().startsWithSlash(text));
  }

  /** Takes a key that pi would not give to the view, if it was meant for the panel. */
  swallows(data: string): boolean {
    if (this.view?.focused || isKeyRelease(data)) return false;
    if (this.view?.isMounting) {
      this.view.handleInput(data);
      return true;
    }
    const effects = this.press(this.whole(data) || data, "strayKey");
    return effects.some((effect) => effect.type === "panel" && effect.effect.type === "swallow");
  }

  perform(effect: PanelEffect): void {
    switch (effect.type) {
      case "show":
        if (!this.view?.focused && !this.view?.isMounting) this.mount();
        return;
      case "hide":
        return this.unmount?.();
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
      case "passOn":
        return this.editor?.handleInput?.(effect.data);
      case "insertInDraft":
        return this.insertInDraft(effect.text);
      case "pasteFromClipboard":
        return this.pasteFromClipboard();
      case "editExternally":
        return void this.editExternally().catch((error: unknown) => this.complain("Not edited", error));
      case "copy":
        return void copy(effect.text).then(
          () => this.send({ type: "notice", text: `Copied ${effect.what}`, failed: false }),
          (error: unknown) => this.complain("Not copied", error),
        );
      case "highlight": {
        const { page, code, language } = effect;
        // After this frame, so that the text is never kept waiting for its colours.
        return void setTimeout(() =>
          this.send({ type: "highlighted", page, code, lines: highlightCode(code, language) }),
        );
      }
    }
  }

  private mount(): void {
    // An older pi does not put the view back after a dialog.
    this.unmount?.();
    const focused = this.keyboard.focused();
    if (focused?.setText) this.editor = focused;
    if (!this.completer) this.ctx.ui.addAutocompleteProvider((current) => (this.completer = current));
    void this.ctx.ui.custom<void>((tui, theme, _keybindings, done) => {
      const view = (this.view ??= new View(tui, theme, this.bridge.engine, this, this.completer));
      this.unmount = () => {
        this.unmount = undefined;
        view.dispose();
        this.restorePaste?.();
        // pi would set the draft's text again, which unfolds its pastes and moves its cursor.
        const restore = replaceMethod(this.editor, "setText", () => {});
        done();
        restore();
      };
      return view.mounted();
    });
  }

  /** pi's own paste reads the clipboard, saves an image, and types its path. Here it types into the panel. */
  private pasteFromClipboard(): void {
    this.restorePaste?.();
    this.restorePaste = replaceMethod(this.editor, "insertTextAtCursor", (text) =>
      this.press(`\x1b[200~${text}\x1b[201~`),
    );
    this.editor?.onPasteImage?.();
  }

  private insertInDraft(text: string): void {
    const { ui } = this.ctx;
    const draft = ui.getEditorText();
    const added = draft ? `\n\n${text}` : text;
    if (this.editor?.insertTextAtCursor) this.editor.insertTextAtCursor(added);
    else ui.setEditorText(draft + added);
  }

  private async editExternally(): Promise<void> {
    const { view } = this;
    view?.line.setText(
      await editExternally(view.tui, piSettings(this.ctx).externalEditor, view.line.getExpandedText()),
    );
    view?.tui.requestRender();
  }

  private complain(what: string, error: unknown): void {
    this.send({ type: "notice", text: `${what}: ${messageOf(error)}`, failed: true });
  }
}

/** Gives the function that puts the method back, once. */
function replaceMethod(
  editor: Focused | undefined,
  name: "setText" | "insertTextAtCursor",
  method: (text: string) => void,
): () => void {
  if (!editor) return () => {};
  const original = editor[name];
  editor[name] = method;
  return () => {
    if (editor[name] === method) editor[name] = original;
  };
}
