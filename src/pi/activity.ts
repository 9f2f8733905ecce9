// What the main agent is doing at this moment, for Rust to put into words.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { textOf } from "./hooks.ts";
import type { Activity, RunningTool } from "./protocol.ts";
import { type Main, isAsking } from "./watch.ts";

/** pi-subagents answers from memory. Without it nobody answers, and the question must not wait long. */
const SUBAGENTS_PATIENCE_MS = 100;

const secondsSince = (time: number): number => (Date.now() - time) / 1000;

export function activityOf(ctx: ExtensionContext, main: Main | undefined, subagents: string | null): Activity {
  return {
    state: main?.state ?? { type: ctx.isIdle() ? "idle" : "working" },
    turnSeconds: secondsSince(main?.runStartedAt ?? Date.now()),
    hasQueuedMessages: ctx.hasPendingMessages(),
    contextWindow: ctx.model?.contextWindow ?? null,
    utcOffsetMinutes: -new Date().getTimezoneOffset(),
    dialog: main && isAsking(main) ? dialogOf(main) : null,
    subagents,
  };
}

function dialogOf({ prompt, drawDialog }: Main): string[] | null {
  // Nothing that the user has typed into one is read.
  const drawn = prompt?.kind === "input" || prompt?.kind === "editor" ? [] : (drawDialog?.() ?? []);
  return drawn.length > 0 ? drawn : (prompt?.title?.split("\n") ?? null);
}

export function runningTools({ tools }: Main): RunningTool[] {
  return [...tools].map(([callId, { name, input, startedAt, lastOutputAt, output, hasEnded }]) => ({
    callId,
    name,
    input,
    output: textOf(output?.content ?? []),
    runningSeconds: secondsSince(startedAt),
    silentSeconds: lastOutputAt === undefined ? null : secondsSince(lastOutputAt),
    hasEnded,
  }));
}

/** The request says nothing of who asks, or why. It is made only once the agent has started a subagent. */
export async function subagentStatus({ pi, hasUsedSubagents }: Main): Promise<string | null> {
  if (!hasUsedSubagents) return null;
  const requestId = crypto.randomUUID();
  const { promise, resolve } = Promise.withResolvers<unknown>();
  const timer = setTimeout(resolve, SUBAGENTS_PATIENCE_MS);
  const stopListening = pi.events.on(`subagents:rpc:v1:reply:${requestId}`, resolve);
  pi.events.emit("subagents:rpc:v1:request", { version: 1, requestId, method: "status" });
  const text = ((await promise) as { data?: { text?: unknown } } | undefined)?.data?.text;
  stopListening();
  clearTimeout(timer);
  return typeof text === "string" ? text : null;
}
