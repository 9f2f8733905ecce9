// Follows the main agent. Each hook only keeps a reference to what pi has already built, and changes nothing.
import type { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai";
import {
  type BuildSystemPromptOptions,
  type ContextWithSystemEvent,
  type ExtensionAPI,
  type ExtensionContext,
  type RegisteredCommand,
  VERSION,
} from "@earendil-works/pi-coding-agent";
import type { MainState, ThinkingLevel } from "./protocol.ts";

export interface RunningTool {
  name: string;
  input: Record<string, unknown>;
  startedAt: number;
  lastOutputAt: number;
  output?: Partial<ToolResultMessage>;
}

export interface Main {
  pi: ExtensionAPI;
  /** Tells this extension from the others. */
  commandHandler?: RegisteredCommand["handler"];
  state: MainState;
  onState?: () => void;
  promptOptions?: BuildSystemPromptOptions;
  /** The system prompt of the latest run, as other extensions left it. */
  sentPrompt?: string;
  request?: {
    messages: ContextWithSystemEvent["messages"];
    promptOptions?: BuildSystemPromptOptions;
    leafId: string;
    thinkingLevel: ThinkingLevel;
    sentAt: number;
    reply?: AssistantMessage;
  };
  streaming?: AssistantMessage;
  tools: Map<string, RunningTool>;
}

// pi gives each extension its own copy of this module, and `askSideQuestion` in another one needs what /btw saw.
const shared = globalThis as { [key: symbol]: WeakMap<object, Main> | undefined };
const watched = (shared[Symbol.for("@piex-dev/btw/main/3")] ??= new WeakMap());

export const mainOf = (ctx: ExtensionContext): Main | undefined => watched.get(ctx.sessionManager);

const rank = (version: string): number => {
  const [major = 0, minor = 0, patch = 0] = version.split(".").map((part) => parseInt(part, 10));
  return (major * 1000 + minor) * 1000 + patch;
};

export const isPiAtLeast = (version: string): boolean => rank(VERSION) >= rank(version);

export function watchMain(pi: ExtensionAPI): Main {
  const main: Main = { pi, state: { type: "idle" }, tools: new Map() };
  // Unset once the session has ended. A run can outlive it, and `pi` and `ctx` then throw when they are used.
  let session: ExtensionContext["sessionManager"] | undefined;
  const enter = (state: MainState): void => {
    main.state = state;
    main.onState?.();
  };

  pi.on("session_start", (_event, ctx) => {
    session = ctx.sessionManager;
    watched.set(session, main);
  });
  pi.on("session_shutdown", () => {
    if (session) watched.delete(session);
    session = undefined;
  });
  pi.on("session_tree", () => (main.request = undefined));
  pi.on("before_agent_start", (event) => void (main.promptOptions = event.systemPromptOptions));
  pi.on("agent_start", (_event, ctx) => {
    if (session) main.sentPrompt = ctx.getSystemPrompt();
    enter({ type: "working" });
  });
  pi.on("context_with_system", ({ messages }) => {
    if (!session) return;
    main.request = {
      messages,
      promptOptions: main.promptOptions,
      leafId: session.getLeafId() ?? "",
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
  pi.on("tool_execution_start", ({ toolCallId, toolName: name, args: input, parentToolCallId }) => {
    if (!parentToolCallId) main.tools.set(toolCallId, { name, input, startedAt: Date.now(), lastOutputAt: Date.now() });
    enter({ type: "running", tool: name });
  });
  pi.on("tool_execution_update", ({ toolCallId, partialResult }) => {
    const tool = main.tools.get(toolCallId);
    if (!tool) return;
    tool.output = partialResult;
    tool.lastOutputAt = Date.now();
  });
  pi.on("turn_end", () => enter({ type: "working" }));
  pi.on("agent_end", ({ messages }) => {
    main.tools.clear();
    // After an error pi either tries again or settles at once. An older pi does not say which.
    const last = messages.at(-1);
    const mayRetry = last?.role === "assistant" && last.stopReason === "error" && isPiAtLeast("0.80.4");
    enter({ type: mayRetry ? "retrying" : "finished" });
  });
  pi.on("agent_settled", () => enter({ type: "finished" }));
  return main;
}
