import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SideAnswer, SideTurn } from "./index.js";

/**
 * Asks a side question from inside a pi extension, as `/btw` does, without the panel. It follows btw.json and other
 * extensions' hooks, looks things up, reaches every model that pi can, and writes nothing to the session.
 *
 * The cached prefix and what is in flight are available when `/btw` itself is loaded too.
 *
 * @throws A `SideQuestionError`, or `signal.reason` on abort, or whatever a callback throws.
 */
export function askSideQuestion(ctx: ExtensionContext, question: string, options?: AskOptions): Promise<SideAnswer>;

export interface AskOptions {
  /** Overrides btw.json for this question. `fresh` sends no context. */
  context?: "auto" | "snapshot" | "full" | "fresh";
  /** As `/btw --past`: look-ups also reach other branches and earlier sessions. */
  past?: boolean;
  /** Earlier turns of this side conversation, oldest first. */
  history?: readonly SideTurn[];
  signal?: AbortSignal;
  /** Gets the answer as it streams. */
  onDelta?: (text: string) => void;
  /** Gets each problem that did not stop the question, such as a bad value in btw.json. */
  onWarning?: (text: string) => void;
}
