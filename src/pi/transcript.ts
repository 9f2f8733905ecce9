// The main conversation, in the forms that a question needs it.
import * as ai from "@earendil-works/pi-ai";
import type { Message } from "@earendil-works/pi-ai";
import { type ExtensionContext, buildSessionContext, convertToLlm } from "@earendil-works/pi-coding-agent";
import { catchUp } from "../../native.js";
import type { Addon, Conversation } from "./addon.ts";
import { type PiSettings, canReplay } from "./host.ts";
import { labelOf } from "./model.ts";
import { type Main, mainOf } from "./watch.ts";

const conversations = new WeakMap<object, Conversation>();

/** The branch as Rust holds it. Only entries that it has not seen are read. */
export async function conversationOf(addon: Addon, ctx: ExtensionContext, signal?: AbortSignal): Promise<Conversation> {
  const session = ctx.sessionManager;
  const conversation = conversations.get(session) ?? new addon.Conversation(true);
  conversations.set(session, conversation);
  await catchUp(conversation, session.getBranch(), signal);
  return conversation;
}

export const forget = (ctx: ExtensionContext): void => conversations.get(ctx.sessionManager)?.clear();

/** The main agent at this instant: facts for Rust, and the messages of a prefix should Rust choose one. */
export function observe(ctx: ExtensionContext): {
  facts: object;
  prefix(which: string, settings: PiSettings): Message[];
} {
  const main = mainOf(ctx);
  const request = main?.request;
  const reply = request?.reply ?? main?.streaming;
  const final = request?.reply?.stopReason === "stop" ? [request.reply] : [];
  const last = request && {
    model: labelOf(reply ? { provider: reply.provider, id: reply.model } : (ctx.model ?? {})),
    thinkingLevel: request.thinkingLevel,
    ageSeconds: (Date.now() - request.sentAt) / 1000,
    leafId: request.leafId,
    usage: { ...reply?.usage, cost: 0 },
    answered: final.length > 0,
  };
  const running = [...(main?.tools ?? [])].map(([toolCallId, { toolName, startedAt, output }]) => {
    const clock = { type: "text", text: `(started ${Math.round((Date.now() - startedAt) / 1000)} s ago)` };
    return { role: "toolResult", toolCallId, toolName, content: [output?.content ?? [], clock].flat() };
  });
  const inFlight = [main?.streaming ?? [], running].flat().map((message) => ({ type: "message", message }));
  return {
    facts: { main: { canReplay, last }, inFlight, systemPrompt: ctx.getSystemPrompt() },
    prefix(which, settings) {
      const messages =
        which === "sent" && request
          ? [...request.messages, ...final]
          : buildSessionContext(ctx.sessionManager.getBranch()).messages;
      const projected = asSent(convertToLlm(messages), (request ?? main)?.promptOptions);
      return settings.images?.blockImages ? projected.map(withoutImages) : projected;
    },
  };
}

/** pi hides some tools and applies an extension's replacement system prompt after the last hook has run. */
function asSent(messages: Message[], options: Main["promptOptions"]): Message[] {
  const isShown = (tool: { name: string }): boolean => !options?.hiddenTools?.includes(tool.name);
  const shown = messages.map((message) =>
    message.role === "system"
      ? {
          ...message,
          toolsAdded: message.toolsAdded?.filter(isShown),
          toolsRemoved: message.toolsRemoved?.filter(isShown),
        }
      : message,
  );
  if (options?.forceSystemPrompt === undefined) return shown;
  const system: Message = {
    role: "system",
    content: options.forceSystemPrompt,
    toolsAdded: ai.getCurrentTools(shown),
    timestamp: 0,
  };
  return [system, ...shown.filter((message) => message.role !== "system")];
}

/** A run of images becomes the one placeholder that pi sends for it; any other text would miss the cache. */
function withoutImages(message: Message): Message {
  if (typeof message.content === "string" || (message.role !== "user" && message.role !== "toolResult")) return message;
  const content = message.content.filter(
    (part, index, all) => part.type !== "image" || all[index - 1]?.type !== "image",
  );
  return {
    ...message,
    content: content.map((part) =>
      part.type === "image" ? { type: "text", text: "Image reading is disabled." } : part,
    ),
  };
}
