// What `src/bindings` exports. Types only; the shapes are those of the Rust types with the same names.
import type { SideAnswer, SideTurn, ThinkingLevel, completeSideQuestion } from "../../index.js";
import type { AskOptions } from "../../pi.js";

type Mode = AskOptions["context"];
export type Input = { type: string; [field: string]: unknown };
export type Send = (input: Input) => void;

export interface Addon {
  Conversation: new (followsBranch: boolean) => Conversation;
  Pager: new (shortcut: string) => Pager;
  completeSideQuestion: typeof completeSideQuestion;
  runCommand(args: string, host: { agentDir: string; models: string[]; hasPanel: boolean }): Next;
  completeCommand(typed: string, models: string[]): string[];
  readSettings(agentDir: string): Settings;
  Reporter: new (mode: string) => { report(news: Input): Output[] };
}

export interface Conversation {
  clear(): void;
  read(entries: readonly unknown[]): boolean;
  prepare(systemPrompt: string): Promise<void>;
  snapshot(options: unknown): Promise<string>;
  ask(request: object, session: object, onEvent: (event: Progress | Order, report: Send) => void): Promise<SideAnswer>;
}

export interface Pager {
  handle(input: Input): Effect[];
  render(
    viewport: object,
    measure: (text: string) => number,
  ): { lines: string[] | null; live: boolean; effects: Effect[] };
  isTyping(): boolean;
  inputWidth(width: number): number;
}

export interface Settings {
  model: { provider: string; id: string } | null;
  thinkingLevel: ThinkingLevel | null;
  context: Mode;
  shortcut: string;
  warnings: string[];
}

export type Next =
  | { type: "open" | "clear" | "pick" }
  | ({ type: "ask" } & Question)
  | { type: "message"; text: string; warnings: string[] };

export type Question = { question: string; context: Mode | null; history?: SideTurn[] };
export type Output = { type: "stdout" | "stderr" | "info" | "warning" | "error" | "fail"; text: string };
export type Progress =
  | { type: "delta" | "warning"; text: string }
  | { type: "asking" | "prefix" | "thinking" | "retry" };

export interface Order {
  type: "relay";
  prefix: "sent" | "current" | null;
  system: string;
  message: string;
  maxTokens: number | null;
  reasoning: Exclude<ThinkingLevel, "off"> | null;
  sharesCache: boolean;
}

export type Effect =
  | { type: "show" | "hide" | "draw" | "swallow" }
  | ({ type: "ask"; turn: number } & Question)
  | { type: "abort"; turn: number }
  | { type: "edit" | "editQuery"; data: string | null }
  | { type: "copy"; text: string; what: string }
  | { type: "appendToDraft" | "status"; text: string }
  | { type: "chooseModel"; value: string }
  | { type: "highlight"; page: object; language: string; code: string };
