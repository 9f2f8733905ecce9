// Follows the main agent. Each hook only keeps a reference to what pi has already built, and changes nothing.
import type { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai";
import type {
  BuildSystemPromptOptions,
  ContextWithSystemEvent,
  ExtensionAPI,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import type { MainState, ThinkingLevel } from "./protocol.ts";

export interface Main {
  pi: ExtensionAPI;
  state: MainState;
  onState?: () => void;
  promptOptions?: BuildSystemPromptOptions;
  request?: {
    messages: ContextWithSystemEvent["messages"];
    promptOptions?: BuildSystemPromptOptions;
    leafId: string;
    thinkingLevel: ThinkingLevel;
    sentAt: number;
    reply?: AssistantMessage;
  };
  streaming?: AssistantMessage;
  tools: Map<string, { name: string; startedAt: number; output?: Partial<ToolResultMessage> }>;
}

// pi gives each extension its own copy of this module, and `askSideQuestion` in another one needs what /btw saw.
const shared = globalThis as { [key: symbol]: WeakMap<object, Main> | undefined };
const watched = (shared[Symbol.for("@piex-dev/btw/main/2")] ??= new WeakMap());

export const mainOf = (ctx: ExtensionContext): Main | undefined => watched.get(ctx.sessionManager);

export function watchMain(pi: ExtensionAPI): Main {
  const main: Main = { pi, state: { type: "idle" }, tools: new Map() };
  const enter = (state: MainState): void => {
    main.state = state;
    main.onState?.();
  };
  pi.on("session_start", (_event, ctx) => void watched.set(ctx.sessionManager, main));
  pi.on("session_shutdown", (_event, ctx) => void watched.delete(ctx.sessionManager));
  pi.on("session_tree", () => (main.request = undefined));
  pi.on("before_agent_start", (event) => void (main.promptOptions = event.systemPromptOptions));
  pi.on("agent_start", () => enter({ type: "working" }));
  pi.on("context_with_system", ({ messages }, ctx) => {
    const leafId = ctx.sessionManager.getLeafId() ?? "";
    main.request = {
      messages,
      promptOptions: main.promptOptions,
      leafId,
      thinkingLevel: pi.getThinkingLevel(),
      sentAt: Date.now(),
    };
  });
  pi.on("message_update", ({ message }) => void (main.streaming = message.role === "assistant" ? message : undefined));
  pi.on("message_end", ({ message }) => {
    main.streaming = undefined;
    if (message.role === "assistant" && main.request) main.request.reply = message;
    if (message.role === "toolResult") main.tools.delete(message.toolCallId);
  });
  pi.on("tool_execution_start", ({ toolCallId, toolName, parentToolCallId }) => {
    if (!parentToolCallId) main.tools.set(toolCallId, { name: toolName, startedAt: Date.now() });
    enter({ type: "running", tool: toolName });
  });
  pi.on(
    "tool_execution_update",
    (event) => void Object.assign(main.tools.get(event.toolCallId) ?? {}, { output: event.partialResult }),
  );
  pi.on("turn_end", () => enter({ type: "working" }));
  pi.on("agent_end", () => {
    main.tools.clear();
    enter({ type: "finished" });
  });
  return main;
}
