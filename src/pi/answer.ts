// Asks for a front end, which hears of the progress and the outcome as the same inputs whichever it is.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SideQuestionError } from "../../index.js";
import type { Input, Question, Send } from "./addon.ts";
import { askSideQuestion } from "./ask.ts";

export const failed = (error: unknown): Input => ({
  code: (error as SideQuestionError)?.code?.toString(),
  status: Number((error as SideQuestionError)?.status) || undefined,
  type: "failed",
  message: error instanceof Error ? error.message : String(error),
});

export function answer(
  ctx: ExtensionContext,
  { question, context, history }: Question,
  signal: AbortSignal,
  send: Send,
): Promise<unknown> {
  const options = { context: context ?? undefined, history, signal };
  return askSideQuestion(ctx, question, options, (event) => send({ type: "progress", event })).then(
    (answer) => send({ type: "answered", answer }),
    (error: unknown) => signal.aborted || send(failed(error)),
  );
}
