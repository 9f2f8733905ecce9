// The main conversation's messages, as pi sends them.
import * as ai from "@earendil-works/pi-ai";
import type { Message } from "@earendil-works/pi-ai";
import { type ContextEvent, type ExtensionContext, convertToLlm } from "@earendil-works/pi-coding-agent";
import type { Hooks } from "./hooks.ts";
import { currentMessages } from "./messages.ts";
import type { Transcript } from "./protocol.ts";
import type { PiSettings } from "./versions.ts";
import { type Main, mainOf } from "./watch.ts";

export type Prefix = (which: Transcript) => Promise<Message[]>;

/** Notes the last main request now, and builds its messages only if they are asked for. */
export function prefixFrom(ctx: ExtensionContext, settings: PiSettings, hooks: Hooks | undefined): Prefix {
  const main = mainOf(ctx);
  const request = main?.request;
  const leafId = ctx.sessionManager.getLeafId();
  const messagesOf = async (which: Transcript): Promise<ContextEvent["messages"]> => {
    if (request && which === "sent") return request.messages;
    if (request?.reply && which === "sentAndReply") return [...request.messages, request.reply];
    const current = currentMessages(ctx, leafId);
    const isFiltered = hooks?.extensions.has("context", "context_with_system");
    return hooks && isFiltered ? hooks.run((runner) => runner.emitContext(current)) : current;
  };
  return async (which) => {
    const projected = asSent(convertToLlm(await messagesOf(which)), (request ?? main)?.promptOptions);
    return settings.images?.blockImages ? projected.map(withoutImages) : projected;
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
