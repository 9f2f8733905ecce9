// The pager as a pi component. Its line is pi's own editor, so it has the same keys and completes paths alike.
import { type Theme, getSelectListTheme } from "@earendil-works/pi-coding-agent";
import * as piTui from "@earendil-works/pi-tui";
import type { AutocompleteProvider, Component, TUI, TuiMouseEvent } from "@earendil-works/pi-tui";
import { type Engine, addon } from "./addon.ts";
import { characterJoiner } from "./keys.ts";
import { type LineState, type PanelEffect, type PanelInput, TONES } from "./protocol.ts";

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
  press(data: string): void;
  perform(effect: PanelEffect): void;
}

export class View implements Component {
  readonly capturesViewportInput = true;
  readonly line: piTui.Editor;
  /** It has been given to pi, which has yet to focus it. */
  isMounting = false;
  private readonly whole = characterJoiner();
  private hasFocus = false;
  private lines: string[] = [];
  /** Unset while the view is not on screen. */
  private width?: number;
  private timer?: NodeJS.Timeout;

  constructor(
    readonly tui: TUI,
    private readonly theme: Theme,
    private readonly engine: Engine,
    private readonly owner: Owner,
    completer?: AutocompleteProvider,
  ) {
    this.line = new Editor(tui, { borderColor: () => BORDER, selectList: getSelectListTheme() });
    this.line.onSubmit = (text) => {
      this.line.addToHistory(text);
      owner.send({ type: "submit", text });
    };
    if (completer) this.line.setAutocompleteProvider(pathsOnly(completer));
  }

  get focused(): boolean {
    return this.hasFocus;
  }

  set focused(hasFocus: boolean) {
    const isCovered = this.hasFocus && !hasFocus && this.width !== undefined;
    this.hasFocus = hasFocus;
    this.isMounting = false;
    if (isCovered) this.owner.send({ type: "covered" });
  }

  mounted(): this {
    this.isMounting = true;
    this.width = this.tui.terminal.columns;
    this.invalidate();
    return this;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.width = undefined;
    this.isMounting = false;
  }

  invalidate(): void {
    const colors = Object.fromEntries(TONES.map((tone) => [tone, this.theme.getFgAnsi(tone)]));
    this.owner.send({ type: "theme", colors, hyperlinks: piTui.getCapabilities().hyperlinks });
  }

  handleInput(data: string): void {
    const whole = this.whole(data);
    if (whole) this.owner.press(whole);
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
    this.layOut(width);
    return this.lines;
  }

  drawNow(): void {
    if (this.width) (this.tui.renderNow ?? this.tui.requestRender).call(this.tui);
  }

  /** Asks pi for a frame only if something visible has changed by then. */
  drawSoon(): void {
    if (!this.width) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.width && this.layOut(this.width)) this.tui.requestRender();
    }, FRAME_MS).unref();
  }

  private layOut(width: number): boolean {
    this.line.focused = this.focused;
    const drawn = this.line.render(Math.max(addon().inputWidth(width), MIN_INPUT_WIDTH)).slice(1);
    const border = drawn.findLastIndex((line) => line.startsWith(BORDER));
    const viewport = {
      width,
      rows: this.tui.terminal.rows,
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

/** pi's commands mean nothing in the panel, which lists its own actions. */
function pathsOnly(completer: AutocompleteProvider): AutocompleteProvider {
  return {
    applyCompletion: (...args) => completer.applyCompletion(...args),
    async getSuggestions(lines, line, column, options) {
      const isPath = options.force || /@("[^"]*|\S*)$/.test(lines[line]?.slice(0, column) ?? "");
      return isPath ? completer.getSuggestions(lines, line, column, options) : null;
    },
  };
}
