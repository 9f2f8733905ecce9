// The pager as a pi component. pi decodes keys and edits the input lines, so both behave as in its own editor.
import { type Theme, getSelectListTheme } from "@earendil-works/pi-coding-agent";
import {
  type Component,
  Editor,
  Input,
  type KeyId,
  type TUI,
  type TuiMouseEvent,
  decodeKittyPrintable,
  matchesKey,
  parseKey,
  truncateToWidth,
  visibleWidth,
} from "@earendil-works/pi-tui";
import * as tuiKit from "@earendil-works/pi-tui";
import { load } from "../../native.js";
import type { Engine } from "./addon.ts";
import { type PanelEffect, type PanelInput, type RawKey, TONES } from "./protocol.ts";

/** Each redraw costs pi a whole frame, and streaming text reads smoothly at this rate. */
const FRAME_MS = 60;
/** pi's editors need room for a wide character and the cursor. */
const MIN_INPUT_WIDTH = 4;

const typeset = (latex: string, display: boolean): string | undefined => tuiKit.renderLatex?.(latex, { display });

interface Owner {
  send(input: PanelInput): void;
  perform(effect: PanelEffect): void;
}

export function describeKey(data: string, shortcut: string): RawKey {
  // `parseKey` does not know tmux's Home and End.
  const name = (["home", "end"] as const).find((key) => matchesKey(data, key)) ?? parseKey(data) ?? "";
  return { data, name, typed: decodeKittyPrintable(data) ?? null, toggles: matchesKey(data, shortcut as KeyId) };
}

export class View implements Component {
  readonly capturesViewportInput = true;
  readonly draft: Editor;
  focused = false;
  private readonly query = new Input();
  private lines: string[] = [];
  /** Unset while the view is not on screen. */
  private width?: number;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly tui: TUI,
    private readonly theme: Theme,
    private readonly shortcut: string,
    private readonly engine: Engine,
    private readonly owner: Owner,
  ) {
    this.draft = new Editor(tui, { borderColor: (text) => text, selectList: getSelectListTheme() });
    this.draft.onSubmit = (text) => {
      this.draft.addToHistory(text);
      owner.send({ type: "submit", text });
    };
  }

  mounted(): this {
    this.invalidate();
    this.width = this.tui.terminal.columns;
    return this;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = this.width = undefined;
  }

  invalidate(): void {
    const colors = TONES.map((tone) => [tone, this.theme.getFgAnsi(tone)]);
    this.owner.send({
      type: "theme",
      colors: Object.fromEntries(colors),
      hyperlinks: tuiKit.getCapabilities().hyperlinks,
    });
  }

  handleInput(data: string): void {
    this.owner.send({ type: "key", key: describeKey(data, this.shortcut) });
  }

  handleMouse({ type, wheelDelta = 0 }: TuiMouseEvent): { handled: true } | undefined {
    if (type !== "wheel") return undefined;
    this.owner.send({ type: "wheel", lines: Math.round(wheelDelta) });
    return { handled: true };
  }

  editQuery(data: string | null): void {
    if (data === null) return this.query.setValue("");
    this.query.handleInput(data);
    this.owner.send({ type: "query", text: this.query.getValue() });
  }

  render(width: number): string[] {
    this.layOut((this.width = width));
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
    const inputWidth = Math.max(load().inputWidth(width), MIN_INPUT_WIDTH);
    const isTyping = this.engine.isTyping();
    this.query.focused = this.focused;
    this.draft.focused = this.focused && isTyping;
    // Without the editor's borders and the input's prompt, which the pager draws its own way.
    const draft = isTyping || this.draft.getText() ? this.draft.render(inputWidth).slice(1, -1) : [];
    const query = this.query.render(inputWidth + 2)[0]?.slice(2) ?? "";
    const { lines, effects } = this.engine.render(
      { width, rows: this.tui.terminal.rows, draft, query },
      visibleWidth,
      typeset,
    );
    // One line that pi finds too wide would end it.
    if (lines) this.lines = lines.map((line) => (visibleWidth(line) > width ? truncateToWidth(line, width, "") : line));
    for (const effect of effects) this.owner.perform(effect);
    return lines !== null;
  }
}
