// What `src/bindings` exports. The messages are generated into `protocol.ts`.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type * as library from "../../index.js";
import { load } from "../../native.js";
import type { AskOptions } from "../../pi.js";
import type {
  Answer,
  Catalogue,
  Code,
  Effect,
  EngineOptions,
  Frame,
  Input,
  Mode,
  ThinkingLevel,
  Viewport,
} from "./protocol.ts";

let loaded: Addon | undefined;

/** pi runs this module again on `/reload`, which is when an updated binary is found. */
export const addon = (): Addon => (loaded ??= load());

export interface Addon {
  Conversation: new () => Conversation;
  completeSideQuestion(request: library.SideQuestionRequest, entries?: Conversation): Promise<Answer>;
  Engine: new (options: EngineOptions, onWake: () => void) => Engine;
  completeCommand(typed: string, listModels: () => string[]): string[];
  argumentsOf(text: string): string | null;
  splitPiped(text: string, firstPrompt: string): [piped: string, args: string] | null;
  inputWidth(width: number): number;
  readShortcut(agentDir: string): Promise<string>;
  startsWithSlash(text: string): boolean;
  mayBecomeCommand(text: string): boolean;
  /** The address to go on to, if the request may follow this response there. */
  redirectTarget(status: number, from: string, location: string, hops: number): string | null;
}

export interface Conversation {
  read(entries: readonly unknown[]): boolean;
  snapshot(options?: library.ContextOptions): Promise<string>;
}

export interface Engine {
  send(input: Input, listModels: () => Catalogue): Effect[];
  read(entries: readonly SessionEntry[]): boolean;
  render(
    viewport: Viewport,
    measure: (text: string) => number,
    typeset: (latex: string, isDisplay: boolean) => string | undefined,
  ): Frame;
}

type Same<A, B> = [A, B] extends [B, A] ? true : false;
type Holds<Check extends true> = Check;

/** The public types are written by hand, for their docs. These fail `tsc` when they drift from Rust's. */
export type PublicTypesMatch = [
  Holds<Same<library.SideQuestionErrorCode, Exclude<Code, "settings"> | "addon_missing">>,
  Holds<Same<library.ThinkingLevel, ThinkingLevel>>,
  Holds<Same<library.SideAnswer, Answer>>,
  Holds<Same<NonNullable<AskOptions["context"]>, Mode>>,
];
