// The session's entries as the messages that context hooks are shown.
import * as ai from "@earendil-works/pi-ai";
import type { Message } from "@earendil-works/pi-ai";
import {
  type ContextEvent,
  type ExtensionContext,
  type SessionEntry,
  buildSessionContext,
} from "@earendil-works/pi-coding-agent";
import type { Changes } from "./protocol.ts";
import { isPiAtLeast, mainOf } from "./watch.ts";

export type AgentMessage = ContextEvent["messages"][number];

/** What the agent sees of the branch that ends at `leaf`. From 0.87 on, that starts with a system message. */
export function currentMessages(ctx: ExtensionContext, leaf?: string | null): AgentMessage[] {
  const { messages } = buildSessionContext(ctx.sessionManager.getBranch(), leaf);
  if (!isPiAtLeast("0.87") || messages.some(({ role }) => role === "system")) return messages;
  const pi = mainOf(ctx)?.pi;
  const active = pi?.getAllTools().filter(({ name }) => pi.getActiveTools().includes(name));
  const toolsAdded = active?.map(({ name, description, parameters }) => ({ name, description, parameters }));
  return [{ role: "system", content: ctx.getSystemPrompt(), toolsAdded, timestamp: 0 }, ...messages];
}

/** The message of each entry, compacted or not. An edit has that of the entry which it replaces. */
export function branchMessages(ctx: ExtensionContext, leaf: string): (AgentMessage | undefined)[] {
  const branch = ctx.sessionManager.getBranch(leaf);
  const edited = new Set(branch.map((entry) => entry.type === "context_edit" && entry.targetId));
  const messageOf = (entry?: SessionEntry): AgentMessage | undefined => {
    if (entry?.type === "message") return entry.message;
    if (entry?.type !== "context_edit")
      return entry && buildSessionContext([{ ...entry, parentId: null }]).messages.at(-1);
    const target = messageOf(ctx.sessionManager.getEntry(entry.targetId));
    return target && entry.replacement
      ? ({ ...target, content: entry.replacement.content } as AgentMessage)
      : undefined;
  };
  const messages = branch.map((entry) => (edited.has(entry.id) ? undefined : messageOf(entry)));
  return messages.map((message) => (message?.role === "system" ? undefined : message));
}

export const promptIn = (messages: AgentMessage[]): string | null =>
  ai.getCurrentSystemPrompt?.(messages as Message[]) ?? null;

/** As JSON. Node's own comparison takes several times as long over a whole conversation. */
function isSame(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (!one || !other || typeof one !== "object" || typeof other !== "object") return false;
  const keys = Object.keys(one);
  const hasSame = (key: string): boolean => key in other && isSame(Reflect.get(one, key), Reflect.get(other, key));
  return keys.length === Object.keys(other).length && keys.every(hasSame);
}

/** Leaves out what came back unchanged, so that Rust need not read a whole conversation again. */
export function difference(
  shown: (AgentMessage | undefined)[],
  returned: AgentMessage[],
): Omit<Changes, "systemPrompt"> {
  // The next to match is last in its group, from where it is cheap to take.
  const unmatched = Map.groupBy([...returned.keys()].reverse(), (at) => returned[at]?.timestamp);
  const gone = shown.flatMap((message, index) => {
    if (!message) return [];
    const candidates = unmatched.get(message.timestamp) ?? [];
    const same = candidates.findLastIndex((at) => isSame(message, returned[at]));
    if (same >= 0) return (candidates.splice(same, 1), []);
    const { role, timestamp } = message;
    return [{ index, message: { role, timestamp, toolCallId: Reflect.get(message, "toolCallId") } }];
  });
  const left = new Set([...unmatched.values()].flat());
  return { gone, others: returned.filter((message, at) => left.has(at) && message.role !== "system") };
}
