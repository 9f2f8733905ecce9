// Does what the Rust pager asks for: requests, the clipboard, and mounting its view in pi.
import { type ExtensionContext, copyToClipboard, highlightCode } from "@earendil-works/pi-coding-agent";
import { isKeyRelease } from "@earendil-works/pi-tui";
import type { Addon, Effect, Input, Pager } from "./addon.ts";
import { answer, failed } from "./answer.ts";
import { View, describeKey } from "./view.ts";
import type { Main } from "./watch.ts";

export class Panel {
  private readonly requests = new Map<number, AbortController>();
  private pager: Pager;
  private view?: View;
  private unmount?: () => void;

  constructor(
    private readonly addon: Addon,
    private readonly ctx: ExtensionContext,
    main: Main,
    private readonly shortcut: string,
    private readonly chooseModel: (value: string) => unknown,
  ) {
    this.pager = new addon.Pager(shortcut);
    main.onState = () => this.send({ type: "main", state: main.state });
    main.onState();
  }

  send(input: Input): void {
    this.dispatch(input);
    this.view?.refreshSoon();
    // The view holds the follow-up line and its history.
    if (input.type === "clear") this.view = undefined;
  }

  /** Whether a key that is on its way elsewhere was meant for the panel. */
  swallows(data: string): boolean {
    if (this.view?.focused || isKeyRelease(data)) return false;
    return this.dispatch({ type: "strayKey", ...describeKey(data, this.shortcut) }).some(
      (effect) => effect.type === "swallow",
    );
  }

  private dispatch(input: Input): Effect[] {
    let effects: Effect[] = [];
    try {
      effects = this.pager.handle(input);
    } catch (error) {
      this.crashed(error);
    }
    effects.forEach((effect) => this.perform(effect));
    return effects;
  }

  /** The pager's state cannot be trusted after a panic, so a new one takes over and shows the error. */
  private crashed(error: unknown): void {
    this.requests.forEach((request) => request.abort());
    this.pager = new this.addon.Pager(this.shortcut);
    this.send({ ...failed(error), type: "crashed" });
    this.view?.invalidate();
  }

  private perform(effect: Effect): unknown {
    const { ui } = this.ctx;
    switch (effect.type) {
      case "show":
        return this.view?.focused || this.mount();
      case "hide":
        return this.unmount?.();
      case "draw":
        return this.view?.drawNow();
      case "ask":
        return this.ask(effect);
      case "abort":
        return this.requests.get(effect.turn)?.abort();
      case "edit":
        return this.view?.draft.handleInput(effect.data ?? "");
      case "editQuery":
        return this.view?.editQuery(effect.data);
      case "status":
        return ui.setStatus("btw", effect.text || undefined);
      case "appendToDraft":
        return ui.setEditorText([ui.getEditorText(), effect.text].filter(Boolean).join("\n\n"));
      case "chooseModel":
        return this.chooseModel(effect.value);
      case "copy":
        return copyToClipboard(effect.text).then(
          () => this.send({ type: "notice", text: `Copied ${effect.what}`, failed: false }),
          (error: unknown) => this.send({ type: "notice", text: `Not copied: ${failed(error).message}`, failed: true }),
        );
      case "highlight":
        // After this frame, so that the text is never kept waiting for its colours.
        return setTimeout(() =>
          this.send({ ...effect, type: "highlighted", lines: highlightCode(effect.code, effect.language) }),
        );
    }
  }

  private mount(): Promise<void> {
    // An older pi does not put the view back after a dialog.
    this.unmount?.();
    return this.ctx.ui.custom<void>((tui, theme, _keybindings, done) => {
      const view = (this.view ??= new View(tui, theme, this.shortcut, {
        pager: () => this.pager,
        send: (input) => this.send(input),
        perform: (effect) => this.perform(effect),
        crashed: (error) => this.crashed(error),
      }));
      this.unmount = () => {
        this.unmount = undefined;
        view.dispose();
        done();
      };
      return view.mounted();
    });
  }

  private async ask({ turn, ...question }: Effect & { type: "ask" }): Promise<void> {
    const request = new AbortController();
    this.requests.set(turn, request);
    await answer(this.ctx, question, request.signal, (input) => this.send({ ...input, turn }));
    this.requests.delete(turn);
  }
}
