// The pager as a pi component. Its line is pi's own editor, so it has the same keys and completes paths alike.
import { getSelectListTheme } from "@earendil-works/pi-coding-agent";
import * as piTui from "@earendil-works/pi-tui";
import type { Component, TuiMouseEvent } from "@earendil-works/pi-tui";
import { type Engine, addon } from "./addon.ts";
import { pathsOnly } from "./completion.ts";
import { type LineState, type PanelEffect, type PanelInput, TONES } from "./protocol.ts";
import type { Terminal } from "./terminal.ts";

const { Editor, truncateToWidth, visibleWidth } = piTui;

/** Each redraw costs pi a whole frame, and streaming text reads smoothly at this rate. */
const FRAME_MS = 60;
/** pi's editor needs room for a wide character and the cursor. */
const MIN_INPUT_WIDTH = 4;
/** Stands in for each of the editor's borders, which the pager does not draw. */
const BORDER = "\0";

const typeset = (latex: string, display: boolean): string | undefined => piTui.renderLatex?.(latex, { display });

interface Owner {
  send(input: PanelInput): void;
  perform(effect: PanelEffect): void;
  /** Whether an extension's dialog waits for the user. */
  isAsking(): boolean;
}

export class View implements Component {
  readonly line: piTui.Editor;
  private lines: string[] = [];
  /** Unset while the view is not on screen. */
  private width?: number;
  private hostRows = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly terminal: Terminal,
    private readonly engine: Engine,
    private readonly owner: Owner,
  ) {
    this.line = new Editor(terminal.dock.tui, { borderColor: () => BORDER, selectList: getSelectListTheme() });
    this.line.focused = true;
    this.line.onSubmit = (text) => {
      this.line.addToHistory(text);
      owner.send({ type: "submit", text });
    };
    if (terminal.completer) this.line.setAutocompleteProvider(pathsOnly(terminal.completer));
  }

  mount(): void {
    const { terminal } = this;
    if (terminal.shown) return;
    this.width = terminal.dock.tui.terminal.columns;
    terminal.shown = { view: this, isInDock: terminal.dock.cover(this) };
    this.invalidate();
    terminal.dock.drawAfterKey();
  }

  unmount(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.width = undefined;
    this.terminal.shown = undefined;
    this.terminal.dock.uncover();
  }

  invalidate(): void {
    const colors = Object.fromEntries(TONES.map((tone) => [tone, this.terminal.theme.getFgAnsi(tone)]));
    this.owner.send({ type: "theme", colors, hyperlinks: piTui.getCapabilities().hyperlinks });
  }

  handleMouse({ type, wheelDelta = 0 }: TuiMouseEvent): { handled: true } | undefined {
    if (type !== "wheel") return undefined;
    this.owner.send({ type: "wheel", lines: Math.round(wheelDelta) });
    return { handled: true };
  }

  lineState(): LineState {
    return { text: this.line.getText(), isCompleting: this.line.isShowingAutocomplete() };
  }

  render(width: number): string[] {
    this.width = width;
    this.hostRows = this.terminal.dock.otherRows(width);
    this.layOut(width);
    return this.lines;
  }

  drawNow(): void {
    const { tui } = this.terminal.dock;
    if (this.width) (tui.renderNow ?? tui.requestRender).call(tui);
  }

  /** Asks pi for a frame only if something visible has changed by then. */
  drawSoon(): void {
    if (!this.width) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.width && this.layOut(this.width)) this.terminal.dock.tui.requestRender();
    }, FRAME_MS).unref();
  }

  private layOut(width: number): boolean {
    const { dock } = this.terminal;
    const dialog = dock.drawDialog(width);
    const drawn = this.line.render(Math.max(addon().inputWidth(width), MIN_INPUT_WIDTH)).slice(1);
    const border = drawn.findLastIndex((line) => line.startsWith(BORDER));
    const viewport = {
      width,
      rows: dock.tui.terminal.rows,
      hostRows: this.hostRows,
      dialog,
      isAsking: dialog.length > 0 && this.owner.isAsking(),
      line: this.lineState(),
      drawnLine: drawn.slice(0, border),
      drawnCompletions: drawn.slice(border + 1),
    };
    const { lines, effects } = this.engine.render(viewport, visibleWidth, typeset);
    // One line that pi finds too wide would end it.
    if (lines) this.lines = lines.map((line) => (visibleWidth(line) > width ? truncateToWidth(line, width, "") : line));
    for (const effect of effects) this.owner.perform(effect);
    return lines !== null;
  }
}
