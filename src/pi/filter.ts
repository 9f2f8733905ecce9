// Passes whole texts through other extensions' context and payload hooks.
import { isDeepStrictEqual } from "node:util";
import * as ai from "@earendil-works/pi-ai";
import type { Api, Message, Model } from "@earendil-works/pi-ai";
import {
  type ContextEvent,
  type ExtensionContext,
  type SessionEntry,
  buildSessionContext,
} from "@earendil-works/pi-coding-agent";
import { type Carried, messagesFor, payloadFor } from "./carriers.ts";
import type { Change, Filtered, HostCall } from "./protocol.ts";
import type { Hooks } from "./runner.ts";
import { isPiAtLeast, mainOf } from "./watch.ts";

type AgentMessage = ContextEvent["messages"][number];

export async function filter(
  ctx: ExtensionContext,
  hooks: Hooks,
  model: Model<Api>,
  call: HostCall & { type: "filter" },
): Promise<Filtered> {
  const [textMarks, resultMarks, systemMarks] = [new Marks(), new Marks(), new Marks()];
  const changes: Change[] = [];
  const systemPrompt = ctx.getSystemPrompt();
  let texts: (string | null)[] = call.texts;
  let results = call.toolResults.map((index) => texts[index] ?? null);

  const carried = (): Carried => ({ texts: textMarks.around(texts), results: resultMarks.around(results) });
  const takeBack = (returned: unknown): void => {
    texts = textMarks.findIn(returned, texts.length);
    // A result that one hook has pruned is still to be shown to the next.
    results = resultMarks.findIn(returned, results.length).map((text, at) => text ?? results[at] ?? null);
  };

  if (hooks.has("context", "context_with_system")) {
    // A pruner keeps notes on the conversation that it is shown, so it must be shown the real one.
    const branch = ctx.sessionManager.getBranch();
    const real = withSystemPrompt(ctx, buildSessionContext(branch).messages);
    const returned = await hooks.run((runner) => runner.emitContext([...real, ...messagesFor(model, carried())]));
    takeBack(returned);
    changes.push(...changesTo(real, returned, branch), ...systemChange(promptIn(real), promptIn(returned)));
  }
  if (hooks.has("before_provider_request")) {
    const payload = payloadFor(model, systemMarks.around([systemPrompt]).join(), carried());
    const returned = await hooks.run((runner) => runner.emitBeforeProviderRequest(payload));
    takeBack(returned);
    changes.push(...systemChange(systemPrompt, systemMarks.findIn(returned, 1)[0] ?? ""));
  }

  const asResults = call.toolResults.flatMap((index, at) => {
    const text = results[at];
    return typeof text === "string" && text !== texts[index] && text !== call.texts[index] ? [{ index, text }] : [];
  });
  return { texts, asResults, changes };
}

/** Hooks merge, move, cut and add to what they are given, so each text carries its number with it. */
class Marks {
  /** Short and of letters only, so that no redactor takes a mark for a secret. */
  private readonly word = letters(Math.floor(26 ** 5 * (1 + 25 * Math.random())));

  around(texts: (string | null)[]): string[] {
    return texts.flatMap((text, index) =>
      text === null ? [] : [`${this.word} ${letters(index)}\n${text}${this.end}`],
    );
  }

  /** Null for a text that is gone. One whose end was cut off is what is left of it. */
  findIn(returned: unknown, count: number): (string | null)[] {
    const found = new Map<string, string>();
    const marked = stringsIn(returned).filter((text) => text.includes(this.word));
    for (const piece of marked.flatMap((text) => text.split(`${this.word} `).slice(1))) {
      const start = piece.indexOf("\n") + 1;
      const end = piece.indexOf(this.end);
      found.set(piece.slice(0, start).trim(), piece.slice(start, end < 0 ? undefined : end));
    }
    return Array.from({ length: count }, (_, index) => found.get(letters(index)) ?? null);
  }

  private get end(): string {
    return `\n${this.word}`;
  }
}

const letters = (number: number): string =>
  number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz".charAt(Number(digit)));

function stringsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === "string") found.push(value);
  if (typeof value === "object" && value !== null) for (const field of Object.values(value)) stringsIn(field, found);
  return found;
}

/** From 0.87 on, pi's conversation holds its system prompt and tools, once a request has been made. */
export function withSystemPrompt(ctx: ExtensionContext, messages: AgentMessage[]): AgentMessage[] {
  if (!isPiAtLeast("0.87") || messages.some(({ role }) => role === "system")) return messages;
  const pi = mainOf(ctx)?.pi;
  const active = pi?.getAllTools().filter(({ name }) => pi.getActiveTools().includes(name));
  const toolsAdded = active?.map(({ name, description, parameters }) => ({ name, description, parameters }));
  return [{ role: "system", content: ctx.getSystemPrompt(), toolsAdded, timestamp: 0 }, ...messages];
}

const promptIn = (messages: AgentMessage[]): string => ai.getCurrentSystemPrompt?.(messages as Message[]) ?? "";

const systemChange = (before: string, after: string): Change[] =>
  before === after ? [] : [{ entryId: null, before, after }];

function changesTo(real: AgentMessage[], returned: AgentMessage[], branch: SessionEntry[]): Change[] {
  const touched = real.filter((message, at) => message.role !== "system" && !isDeepStrictEqual(message, returned[at]));
  if (touched.length === 0) return [];
  const [sent, cameBack] = [textsByKey(real), textsByKey(returned)];
  const entryIdOf = entryIds(branch);
  const changes: Change[] = [];
  for (const message of touched) {
    const back = cameBack(message);
    const gone = textsOf(message).filter((text) => !back.has(text));
    const entryId = entryIdOf(message);
    if (gone.length === 0 || !entryId) continue;
    const after = [...back].filter((text) => !sent(message).has(text)).join("\n");
    changes.push({ entryId, before: after && gone.join("\n"), after });
  }
  return changes;
}

/** Gives a function for the texts of those of `messages` that may be the given one. */
function textsByKey(messages: AgentMessage[]): (message: AgentMessage) => Set<string> {
  const groups = Map.groupBy(messages, keyOf);
  const texts = new Map<string, Set<string>>();
  return (message) => {
    const key = keyOf(message);
    const found = texts.get(key) ?? new Set(groups.get(key)?.flatMap(textsOf));
    texts.set(key, found);
    return found;
  };
}

/** What the model would see of a message. */
function textsOf(message: AgentMessage): string[] {
  return stringsIn(["content", "command", "output", "summary"].map((field) => Reflect.get(message, field)));
}

/** A message has no id, and hooks are given a copy of it. */
function keyOf(message: object): string {
  return ["role", "timestamp", "toolCallId", "customType"].map((field) => Reflect.get(message, field)).join();
}

function entryIds(branch: SessionEntry[]): (message: AgentMessage) => string | undefined {
  const roles: Record<string, string> = {
    custom_message: "custom",
    compaction: "compactionSummary",
    branch_summary: "branchSummary",
  };
  const ids = new Map<object | string, string>();
  for (const entry of branch) {
    if (entry.type === "message") ids.set(entry.message, entry.id).set(keyOf(entry.message), entry.id);
    else ids.set(keyOf({ ...entry, role: roles[entry.type], timestamp: Date.parse(entry.timestamp) }), entry.id);
  }
  return (message) => ids.get(message) ?? ids.get(keyOf(message));
}
