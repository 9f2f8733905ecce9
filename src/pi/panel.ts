// Does what the Rust pager asks for: the clipboard, highlighting, and mounting its view in pi.
import { type ExtensionContext, copyToClipboard, highlightCode } from "@earendil-works/pi-coding-agent";
import { isKeyRelease } from "@earendil-works/pi-tui";
import { type Bridge, messageOf } from "./bridge.ts";
import type { Effect, PanelEffect, PanelInput } from "./protocol.ts";
import { View, describeKey } from "./view.ts";

export class Panel {
  private view?: View;
  private unmount?: () => void;

  constructor(
    private readonly bridge: Bridge,
    private readonly ctx: ExtensionContext,
    private readonly shortcut: string,
  ) {}

  send(input: PanelInput): Effect[] {
    return this.bridge.send({ type: "panel", input });
  }

  /** Whether a key that is on its way elsewhere was meant for the panel. */
  swallows(data: string): boolean {
    if (this.view?.focused || isKeyRelease(data)) return false;
    const effects = this.send({ type: "strayKey", key: describeKey(data, this.shortcut) });
    return effects.some((effect) => effect.type === "panel" && effect.effect.type === "swallow");
  }

  perform(effect: PanelEffect): void {
    const { ui } = this.ctx;
    switch (effect.type) {
      case "show":
        return void (this.view?.focused || this.mount());
      case "hide":
        return this.unmount?.();
      case "forget":
        this.view = undefined;
        return;
      case "drawNow":
        return this.view?.drawNow();
      case "drawSoon":
        return this.view?.drawSoon();
      case "edit":
        return this.view?.draft.handleInput(effect.data);
      case "editQuery":
        return this.view?.editQuery(effect.data);
      case "status":
        return ui.setStatus("btw", effect.text || undefined);
      case "appendToDraft":
        return ui.setEditorText([ui.getEditorText(), effect.text].filter(Boolean).join("\n\n"));
      case "copy":
        return void copyToClipboard(effect.text).then(
          () => this.send({ type: "notice", text: `Copied ${effect.what}`, failed: false }),
          (error: unknown) => this.send({ type: "notice", text: `Not copied: ${messageOf(error)}`, failed: true }),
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

  private mount(): Promise<void> {
    // An older pi does not put the view back after a dialog.
    this.unmount?.();
    return this.ctx.ui.custom<void>((tui, theme, _keybindings, done) => {
      const view = (this.view ??= new View(tui, theme, this.shortcut, this.bridge.engine, this));
      this.unmount = () => {
        this.unmount = undefined;
        view.dispose();
        done();
      };
      return view.mounted();
    });
  }
}
