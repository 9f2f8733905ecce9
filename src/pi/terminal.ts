// /btw's place in pi's terminal from the start: a widget under the editor, and a listener that sees each key first.
import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import {
  type AutocompleteProvider,
  type Component,
  type KeyId,
  isKeyRelease,
  matchesKey,
  truncateToWidth,
} from "@earendil-works/pi-tui";
import { addon } from "./addon.ts";
import { suggesting, withMentionsKept } from "./completion.ts";
import { Dock } from "./internals.ts";
import { type Main, isAsking } from "./watch.ts";

interface Owner {
  /** Whether the panel has taken this key. */
  swallows(data: string): boolean;
  /** Whether this text, which the editor is sending, was /btw and is being run. */
  takes(text: string): boolean;
  show(): void;
}

export class Terminal {
  dock!: Dock;
  theme!: Theme;
  /** pi's completions, as other extensions have left them. */
  completer?: AutocompleteProvider;
  /** Empty until btw.json has been read. */
  shortcut = "";
  /** The panel, while it is open. The widget draws it only where the dock cannot. */
  shown?: { view: Component; isInDock: boolean };
  private held?: string[];

  constructor(
    private readonly ctx: ExtensionContext,
    private readonly main: Main,
    private readonly owner: Owner,
  ) {
    const widget: Component = {
      render: (width) => this.drawWidget(width),
      invalidate: () => this.shown?.view.invalidate(),
    };
    const mount: Parameters<typeof ctx.ui.setWidget>[1] = (tui, theme) => {
      this.dock = new Dock(tui, widget);
      this.theme = theme;
      return widget;
    };
    ctx.ui.setWidget("piex-btw", mount, { placement: "belowEditor" });
    ctx.ui.onTerminalInput((data) => (this.consumes(data) ? { consume: true } : undefined));
    ctx.ui.addAutocompleteProvider((current) => {
      this.completer = current;
      return suggesting(current, async (lines, ...rest) => {
        const found = await current.getSuggestions(lines, ...rest);
        return addon().argumentsOf(lines[0] ?? "") === null ? found : withMentionsKept(found);
      });
    });
    main.drawDialog = () => this.dock.drawDialog(this.dock.tui.terminal.columns);
  }

  /** Keeps every key back until `release`. */
  hold(): void {
    this.held ??= [];
  }

  /** Those that the panel does not take go to pi's editor, and never to a dialog. */
  release(): void {
    const held = this.held ?? [];
    this.held = undefined;
    for (const data of held) if (!this.consumes(data) && !this.dock.dialog()) this.dock.editor?.handleInput?.(data);
  }

  private drawWidget(width: number): readonly string[] {
    if (this.shown) return this.shown.isInDock ? [] : this.shown.view.render(width);
    if (!this.shortcut || !isAsking(this.main) || !this.dock.dialog()) return [];
    return [this.theme.fg("dim", truncateToWidth(` ${this.shortcut} asks about this on the side`, width))];
  }

  private consumes(data: string): boolean {
    if (isKeyRelease(data)) return false;
    if (this.held) this.held.push(data);
    if (this.held || this.owner.swallows(data)) return true;
    // pi has only its editor run shortcuts.
    if (this.shortcut && this.dock.dialog() && matchesKey(data, this.shortcut as KeyId)) {
      this.owner.show();
      return true;
    }
    // pi runs a command some time after Enter, and in between the next keys would go to its editor.
    if (addon().startsWithSlash(this.ctx.ui.getEditorText())) this.dock.watchSubmit(this.owner.takes);
    return false;
  }
}
