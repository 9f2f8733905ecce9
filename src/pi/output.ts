// Where answers and messages go when there is no panel: stdout for -p, JSON Lines for --mode json, else notifications.
import {
  type ExtensionCommandContext,
  type ExtensionContext,
  buildSessionContext,
  parseArgs,
} from "@earendil-works/pi-coding-agent";
import type { SideAnswer, SideQuestionError } from "../../index.js";

export interface Output {
  delta(text: string): void;
  warning(text: string): void;
  message(text: string): void;
  /** `answer.text` has been made printable. */
  answer(answer: SideAnswer): void;
  failure(error: unknown): void;
}

const CUT_OFF = "[cut off at the model's output limit]";
const INCOMPLETE = "[incomplete]";
const asFailure = (error: unknown): Partial<SideQuestionError> =>
  error instanceof Error ? error : { message: String(error) };

/** pi points `process.stdout.write` at stderr in these modes. The stream's own method still writes to stdout. */
const toStdout = (text: string): void => void Object.getPrototypeOf(process.stdout).write.call(process.stdout, text);
const toStderr = (text: string): void => void process.stderr.write(`btw: ${text}\n`);

export function outputFor(ctx: ExtensionContext): Output {
  if (ctx.mode === "print") return printOutput();
  if (ctx.mode === "json") return jsonOutput();
  const { ui } = ctx;
  let streamed = "";
  return {
    delta: (text) => void (streamed += text),
    warning: (text) => ui.notify(text, "warning"),
    message: (text) => ui.notify(text, "info"),
    answer: ({ text, stopReason }) =>
      stopReason === "stop" ? ui.notify(text, "info") : ui.notify(`${text}\n\n${CUT_OFF}`, "warning"),
    failure: (error) => ui.notify(`${streamed && `${streamed}\n\n${INCOMPLETE} `}${asFailure(error).message}`, "error"),
  };
}

function printOutput(): Output {
  let last = "\n";
  const end = (problem?: string): void => {
    if (!last.endsWith("\n")) toStdout("\n");
    if (problem === undefined) return;
    toStderr(problem);
    process.exitCode = 1;
  };
  return {
    delta: (text) => toStdout((last = text)),
    warning: toStderr,
    message: (text) => toStdout(`${text}\n`),
    answer: ({ stopReason }) => end(stopReason === "stop" ? undefined : CUT_OFF),
    failure: (error) => end(`${asFailure(error).partialText ? `${INCOMPLETE} ` : ""}${asFailure(error).message}`),
  };
}

function jsonOutput(): Output {
  const line = (record: object): void => toStdout(`${JSON.stringify(record)}\n`);
  let streamed = "";
  return {
    delta: (text) => void (streamed += text),
    warning: (message) => line({ type: "btw_warning", message }),
    message: (message) => line({ type: "btw_message", message }),
    answer: (answer) => line({ type: "btw_answer", ...answer }),
    failure(error) {
      const { code, status, message } = asFailure(error);
      line({ type: "btw_error", code, status, message, partialText: streamed || undefined });
      process.exitCode = 1;
    },
  };
}

/**
 * After its last prompt, `pi -p` prints the session's last reply, however old. Moving to an empty session, which
 * makes no file, prevents that; so it is done only when `asked` ends with the command line's last prompt.
 */
export async function dropOldReply(ctx: ExtensionCommandContext, asked: string[]): Promise<void> {
  const prompts = parseArgs(process.argv.slice(2)).messages.map((prompt) => prompt.replace(/^\/btw\s*/, "").trim());
  const times = (list: string[]): number => list.filter((text) => text === asked.at(-1)).length;
  const isLast =
    prompts.length === 0 || (asked.at(-1)?.endsWith(prompts.at(-1) ?? "") && times(asked) >= times(prompts));
  if (isLast && buildSessionContext(ctx.sessionManager.getBranch()).messages.at(-1)?.role === "assistant")
    await ctx.newSession();
}
