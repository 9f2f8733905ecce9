// What `src/bindings` exports. Types only; the shapes are those of the Rust types with the same names.
import type { SideAnswer, SideTurn, ThinkingLevel, completeSideQuestion } from "../../index.js";
import type { AskOptions } from "../../pi.js";

type Mode = AskOptions["context"];

export interface Addon {
  Conversation: new (followsBranch: boolean) => Conversation;
  Pager: new (shortcut: string) => Pager;
  completeSideQuestion: typeof completeSideQuestion;
  parseCommand(args: string): Command;
  completeCommand(typed: string, models: string[]): string[];
  readSettings(agentDir: string): Settings;
  describeSetting(agentDir: string, key: string): string;
  saveSetting(agentDir: string, key: string, value: string | null): string;
  printable(text: string): string;
}

export interface Conversation {
  read(entries: readonly unknown[]): boolean;
  prepare(): Promise<void>;
  snapshot(options: unknown): Promise<string>;
  ask(
    request: object,
    session: object,
    onEvent: (event: Progress | Order, report: Report) => void,
  ): Promise<SideAnswer>;
}

export interface Pager {
  handle(input: { type: string; [field: string]: unknown }): Effect[];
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

export type Command =
  | { type: "open" | "clear" }
  | { type: "ask"; question: string; context: Mode | null }
  | { type: "show"; key: string }
  | { type: "set"; key: string; value: string | null }
  | { type: "mistake"; message: string };

export type Progress =
  | { type: "delta" | "warning"; text: string }
  | { type: "retry"; seconds: number; reason: string }
  | { type: "asking" | "prefix" | "thinking" };

export interface Order {
  type: "relay";
  prefix: "sent" | "current" | null;
  system: string;
  message: string;
  maxTokens: number | null;
  reasoning: Exclude<ThinkingLevel, "off"> | null;
  sharesCache: boolean;
}

export type Report = (report: { type: string; [field: string]: unknown }) => void;

export type Effect =
  | { type: "show" | "hide" | "draw" | "swallow" }
  | { type: "ask"; turn: number; question: string; history: SideTurn[]; context: Mode | null }
  | { type: "abort"; turn: number }
  | { type: "edit" | "editQuery"; data: string | null }
  | { type: "copy"; text: string; what: string }
  | { type: "appendToDraft" | "status"; text: string }
  | { type: "chooseModel"; value: string }
  | { type: "highlight"; page: object; language: string; code: string };
