// Stands between the terminal and pi's editor, so that no key meant for /btw gets there.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Component, EditorComponent, TUI } from "@earendil-works/pi-tui";
import { addon } from "./addon.ts";

interface Owner {
  /** Whether the panel has taken this key. */
  swallows(data: string): boolean;
  /** Whether this text, which the editor is sending, was /btw and is being run. */
  takes(text: string): boolean;
}

export type Focused = Component & Partial<EditorComponent> & { onPasteImage?: () => void };

export class Keyboard {
  /** An older pi has only the field. */
  private tui?: TUI & { getFocusedComponent?(): Component | null; focusedComponent?: Component };
  private held?: string[];
  private isWatchingSubmit = false;

  constructor(
    private readonly ctx: ExtensionContext,
    private readonly owner: Owner,
  ) {
    ctx.ui.onTerminalInput((data) => (this.consumes(data) ? { consume: true } : undefined));
  }

  /** Keeps every key back until `release`. */
  hold(): void {
    this.held ??= [];
  }

  release(): void {
    const held = this.held ?? [];
    this.held = undefined;
    for (const data of held) if (!this.consumes(data)) this.focused()?.handleInput?.(data);
  }

  focused(): Focused | undefined {
    if (!this.tui) {
      // A widget's factory is the one place where pi hands over its TUI and shows nothing for it.
      this.ctx.ui.setWidget("btw", (tui) => {
        this.tui = tui;
        return { render: () => [], invalidate() {} };
      });
      this.ctx.ui.setWidget("btw", undefined);
    }
    return this.tui?.getFocusedComponent?.() ?? this.tui?.focusedComponent;
  }

  private consumes(data: string): boolean {
    if (this.held) this.held.push(data);
    if (this.held || this.owner.swallows(data)) return true;
    if (addon().startsWithSlash(this.ctx.ui.getEditorText())) this.watchSubmit();
    return false;
  }

  /**
   * pi runs a command some time after Enter, and in between the next keys would go to its editor. So for the keys
   * of this one read, what the editor sends is looked at first.
   */
  private watchSubmit(): void {
    const editor = this.focused();
    const submit = editor?.onSubmit;
    if (!editor?.addToHistory || !submit || this.isWatchingSubmit) return;
    this.isWatchingSubmit = true;
    editor.onSubmit = (text) => (this.owner.takes(text) ? editor.addToHistory?.(text) : submit(text));
    queueMicrotask(() => {
      editor.onSubmit = submit;
      this.isWatchingSubmit = false;
    });
  }
}
