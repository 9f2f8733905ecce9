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
  lastOutputAt?: number;
  hasEnded: boolean;
  output?: Partial<ToolResultMessage>;
}

export interface Main {
  pi: ExtensionAPI;
  /** Tells this extension from the others. */
  commandHandler?: RegisteredCommand["handler"];
  state: MainState;
  onState?: () => void;
  /** From the start of a run until pi has settled, through its retries. */
  isRunning: boolean;
  runStartedAt?: number;
  /** How many messages from the user the agent has been given. */
  userMessages: number;
  hasUsedSubagents: boolean;
  /** The dialog that an extension has open. An older pi does not tell. */
  prompt?: { kind: string; title?: string };
  /** Only in a terminal. */
  drawDialog?: () => string[];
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
const watched = (shared[Symbol.for("@piex-dev/btw/main/4")] ??= new WeakMap());

export const mainOf = (ctx: ExtensionContext): Main | undefined => watched.get(ctx.sessionManager);

const rank = (version: string): number => {
  const [major = 0, minor = 0, patch = 0] = version.split(".").map((part) => parseInt(part, 10));
  return (major * 1000 + minor) * 1000 + patch;
};

export const isPiAtLeast = (version: string): boolean => rank(VERSION) >= rank(version);

/** Whether a dialog that has the focus is an extension's question. On an older pi, one during a call is taken to be. */
export const isAsking = ({ prompt, tools }: Main): boolean =>
  isPiAtLeast("0.84.4") ? prompt !== undefined : tools.size > 0;

export function watchMain(pi: ExtensionAPI): Main {
  const main: Main = {
    pi,
    state: { type: "idle" },
    isRunning: false,
    userMessages: 0,
    hasUsedSubagents: false,
    tools: new Map(),
  };
  /** How the latest run ended, or will have if pi does not try again. */
  let ending: MainState = main.state;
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
    if (!main.isRunning) main.runStartedAt = Date.now();
    main.isRunning = true;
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
    if (message.role === "user") main.userMessages++;
    if (message.role === "toolResult") main.tools.delete(message.toolCallId);
  });
  pi.on("tool_execution_start", ({ toolCallId, toolName: name, args: input, parentToolCallId }) => {
    if (!parentToolCallId) main.tools.set(toolCallId, { name, input, startedAt: Date.now(), hasEnded: false });
    main.hasUsedSubagents ||= name === "subagent";
    enter({ type: "running", tool: name });
  });
  pi.on("tool_execution_update", ({ toolCallId, partialResult }) => {
    const tool = main.tools.get(toolCallId);
    if (!tool) return;
    // Until a shell has started, which it reports with no output, the call may have been waiting for approval.
    if (!tool.output && partialResult?.content?.length === 0) tool.startedAt = Date.now();
    tool.output = partialResult;
    tool.lastOutputAt = Date.now();
  });
  pi.on("tool_execution_end", ({ toolCallId, result }) => {
    const tool = main.tools.get(toolCallId);
    if (tool) Object.assign(tool, { output: result, hasEnded: true });
  });
  pi.on("turn_end", () => enter({ type: "working" }));
  pi.on("ui_prompt_start", (prompt) => void (main.prompt = prompt));
  pi.on("ui_prompt_end", () => (main.prompt = undefined));

  const settle = (): void => {
    main.isRunning = false;
    enter(ending);
  };
  pi.on("agent_end", ({ messages }, ctx) => {
    main.tools.clear();
    const last = messages.at(-1);
    const reason = session && ctx.signal?.aborted ? "aborted" : last?.role === "assistant" && last.stopReason;
    ending = { type: reason === "aborted" ? "stopped" : reason === "error" ? "failed" : "finished" };
    // An older pi does not say when it has settled. After an error, a newer one either tries again or settles at once.
    if (!isPiAtLeast("0.80.4")) settle();
    else enter(ending.type === "failed" ? { type: "retrying" } : ending);
  });
  pi.on("agent_settled", settle);

  const endCompaction = (): void => {
    if (main.state.type === "compacting") enter(main.isRunning ? { type: "working" } : ending);
  };
  pi.on("session_before_compact", ({ signal }) => {
    signal.addEventListener("abort", endCompaction);
    enter({ type: "compacting" });
  });
  pi.on("session_compact", endCompaction);
  pi.on("session_compact_failed", endCompaction);
  return main;
}
