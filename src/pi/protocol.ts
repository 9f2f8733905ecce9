// Generated from the Rust types by `npm run protocol`. Do not edit.
import type { Api, Message as PiMessage, Model as PiModel, Tool as PiTool } from "@earendil-works/pi-ai";

export type Activity = { state: MainState, 
/**
 * Since the agent last began to run.
 */
turnSeconds: number, hasQueuedMessages: boolean, 
/**
 * Of the agent's model, in tokens.
 */
contextWindow: number | null, 
/**
 * How far the user's clock is ahead of UTC.
 */
utcOffsetMinutes: number, 
/**
 * Another extension's dialog that waits for the user, as it is drawn.
 */
dialog: Array<string> | null, 
/**
 * What pi-subagents says of its runs.
 */
subagents: string | null, };

/**
 * A look-up as a call to one of the agent's tools, which is the form that other extensions understand.
 */
export type AgentCall = { toolName: string, 
/**
 * No call of the agent's has this id.
 */
toolCallId: string, input: Record<string, unknown>, };

export type Answer = { text: string, stopReason: StopReason, usage: Usage, model: string, context: ContextUsed, lookups: Array<Lookup>, };

/**
 * What happens when a gate wants the user's approval.
 */
export type Approval = "ask" | "countsAsNo";

export type Auth = { apiKey?: string, headers?: { [key in string]: string | null }, baseUrl?: string, };

/**
 * What the user has bound a key to: in btw.json for the first, and in pi for the others.
 */
export type Binding = "toggle" | "submit" | "copy" | "expand" | "externalEditor" | "pasteImage" | "selectModel" | "cycleThinking";

export type Catalogue = { 
/**
 * Those that have credentials.
 */
models: Array<ListedModel>, 
/**
 * `provider/id`.
 */
sessionModel: string | null, sessionLevel: ThinkingLevel, };

/**
 * The difference between the messages that the hooks were shown and those that they gave back.
 */
export type Changes = { 
/**
 * The entries whose messages did not come back as they were.
 */
gone: Array<Gone>, 
/**
 * The system prompt as it came back. Null on a pi that shows its hooks none.
 */
systemPrompt: string | null, 
/**
 * Every message that came back and is not an entry's as it was. Those that we added are among them.
 */
others: unknown[], };

/**
 * The `code` of a rejected call. `index.d.ts` documents those that the library can give.
 */
export type Code = "invalid_argument" | "too_large" | "unsupported_api" | "auth" | "not_found" | "quota" | "rate_limited" | "server_error" | "network" | "timeout" | "incomplete" | "bad_request" | "bad_response" | "context_overflow" | "refused" | "empty_answer" | "tool_call" | "redirect" | "provider" | "no_model" | "hook" | "settings" | "internal";

/**
 * A run of rows in one code block, highlighted together.
 */
export type CodePage = { turn: number, block: number, number: number, };

export type CommandOptions = { mode: PiMode, session: SessionFacts, 
/**
 * The names of the keys that the user has bound.
 */
keys: { [key in Binding]?: string }, 
/**
 * The prompts on pi's command line.
 */
prompts: Array<string>, 
/**
 * pi's standard input is a pipe.
 */
isPiped: boolean, };

export type ContextUsed = { 
/**
 * Never `auto`.
 */
kind: Exclude<Mode, 'auto'>, 
/**
 * Characters of the conversation that were sent.
 */
chars: number, total: number, };

export type Effect = { "type": "call", request: number, call: number, what: HostCall, } | { "type": "release", request: number, } | { "type": "ready" } | { "type": "ended" } | { "type": "askUser", ticket: number, } | { "type": "fetchPrefix", request: number, } | { "type": "output", output: Output, } | { "type": "panel", effect: PanelEffect, } | { "type": "delta", ticket: number, text: string, } | { "type": "warning", ticket: number, text: string, } | { "type": "answered", ticket: number, answer: Answer, } | { "type": "failed", ticket: number, failure: Failure, } | { "type": "finished", ticket: number, dropsOldReply: boolean, };

/**
 * A file whose hooks are run, and which of them.
 */
export type Enabled = { path: string, hooks: Array<Hook>, };

export type EngineOptions = { agentDir: string, cwd: string, front: FrontOptions, };

/**
 * An earlier question of the same thread, with its answer.
 */
export type Exchange = { question: string, answer: string, };

/**
 * One file that pi has loaded. A package can have several.
 */
export type Extension = { 
/**
 * The file's whole path, or a name such as `builtin:mcp` for what has no file.
 */
path: string, 
/**
 * The folder of the package that pi installed it from.
 */
packageFolder: string | null, hooks: Array<Hook>, 
/**
 * Its hooks run after /btw has looked at a main request.
 */
isAfterBtw: boolean, 
/**
 * It has put a tool of its own in the place of pi's `read`.
 */
replacesRead: boolean, };

export type Facts = { 
/**
 * Null when pi has no such model.
 */
found: FoundModel | null, piVersion: PiVersion, thinkingLevel: ThinkingLevel, idleTimeoutMs: number | null, 
/**
 * pi's `images.blockImages`.
 */
blocksImages: boolean, 
/**
 * pi can show the user a dialog.
 */
hasUi: boolean, 
/**
 * The other extensions, in the order in which they run. Null when they are out of reach.
 */
extensions: Array<Extension> | null, 
/**
 * The agent has a `read` tool.
 */
canRead: boolean, 
/**
 * Where pi is installed, where it keeps this directory's sessions, and this session's file.
 */
piFolder: string | null, sessionsFolder: string | null, sessionFile: string | null, systemPrompt: SystemPrompt, lastRequest: LastRequest | null, 
/**
 * The reply that the main agent is streaming.
 */
streaming: PiMessage | null, runningTools: Array<RunningTool>, activity: Activity, };

export type Failure = { code: Code, message: string, status?: number, partialText?: string, };

export type Fork = { name: string, turns: Array<ForkedTurn>, };

export type ForkedTurn = { question: Array<Part>, answer: string, };

export type FoundModel = { model: PiModel<Api>, hasCredentials: boolean, 
/**
 * Null when pi could not resolve them. Its own request will then say why.
 */
auth: Auth | null, route: RouteFacts, };

export type Frame = { 
/**
 * Null when they are the same as last time.
 */
lines: Array<string> | null, effects: Array<PanelEffect>, };

/**
 * Who asks the questions.
 */
export type FrontOptions = { "type": "command" } & CommandOptions | { "type": "extension", };

/**
 * What the gates did with a call.
 */
export type GateOutcome = { blocked: boolean, 
/**
 * One of them threw, or tried to stop the run.
 */
failed: boolean, 
/**
 * One of them tried to open a dialog, which was not shown.
 */
wouldAsk: boolean, 
/**
 * The call's arguments as they left them.
 */
input: Record<string, unknown>, };

export type Gone = { 
/**
 * The entry's place in the branch.
 */
index: number, 
/**
 * Its message without the text. A message has no id, so it is known by these fields.
 */
message: { role: string; timestamp?: number; toolCallId?: string }, };

/**
 * The events by which an extension can hide, block or shape what is sent.
 */
export type Hook = "input" | "before_agent_start" | "message_end" | "context" | "context_with_system" | "before_provider_request" | "before_provider_headers" | "tool_call" | "tool_result";

/**
 * The methods of [`Host`] say what each call means. Its reply has the same name.
 */
export type HostCall = { "type": "facts", model: ModelName | null, 
/**
 * The question is still being typed, and no credentials will be sent.
 */
isPreparing: boolean, } | { "type": "stream" } & StreamRequest | { "type": "warmUp", origin: string | null, } | { "type": "loadImage", path: string, } | { "type": "confirm", title: string, message: string, timeoutMs: number, } | { "type": "fork" } & Fork | { "type": "enableHooks", enabled: Array<Enabled>, } | { "type": "inputHook", extension: string, typed: Typed, } | { "type": "agentStartHook", extension: string, prompt: string, } | { "type": "messageEndHooks", messages: PiMessage[], } | { "type": "contextHooks", leaf: string | null, added: PiMessage[], } | { "type": "payloadHooks", body: unknown, } | { "type": "toolCallHooks", call: AgentCall, approval: Approval, } | { "type": "toolResultHooks", call: AgentCall, output: string, } | { "type": "replacedRead", call: AgentCall, };

export type HostReply = { "type": "facts", "value": Facts } | { "type": "stream", "value": StreamEvent } | { "type": "warmUp" } | { "type": "loadImage", "value": Part | null } | { "type": "confirm", "value": boolean } | { "type": "fork", "value": string } | { "type": "inputHook", "value": Typed | null } | { "type": "agentStartHook" } | { "type": "messageEndHooks", "value": unknown[] } | { "type": "contextHooks", "value": Changes } | { "type": "payloadHooks", "value": Array<string> } | { "type": "toolCallHooks", "value": GateOutcome } | { "type": "toolResultHooks", "value": string | null } | { "type": "replacedRead", "value": string | null } | { "type": "hookRefused", "value": string } | { "type": "failed", "value": string };

export type Input = { "type": "command", ticket: number, arguments: string, 
/**
 * What pi had joined to the prompt.
 */
attached: Array<Part>, } | { "type": "ask", ticket: number, question: string, history: Array<Exchange>, mode: Mode | null, past: boolean, } | { "type": "abort", ticket: number, } | { "type": "typing", } | { "type": "branchRead", } | { "type": "reply", request: number, call: number, reply: HostReply, } | { "type": "prefix", request: number, messages: PiMessage[] | null, 
/**
 * In their place: the whole request as JSON, where payload hooks may have changed it.
 */
body: string | null, } | { "type": "main", state: MainState, } | { "type": "panel", input: PanelInput, } | { "type": "wake", } | { "type": "end", };

export type LastRequest = { 
/**
 * `provider/id` of the model that it went to.
 */
model: string, thinkingLevel: ThinkingLevel, ageSeconds: number, 
/**
 * The newest entry that it covered.
 */
leafId: string, usage: Usage, 
/**
 * Its reply is finished and calls no tool, so it can follow the prefix as it is.
 */
answered: boolean, 
/**
 * pi asks for the longer-lived cache, whose writes cost more.
 */
isLongRetention: boolean, };

/**
 * The panel's line, which pi's editor holds.
 */
export type LineState = { text: string, 
/**
 * The editor is showing its own list of completions.
 */
isCompleting: boolean, };

export type ListedModel = { 
/**
 * `provider/id`.
 */
name: string, 
/**
 * US dollars for a million tokens. Zero when unknown.
 */
inputPrice: number | null, outputPrice: number | null, 
/**
 * It is among those that pi cycles through.
 */
isScoped: boolean, levels: Array<ThinkingLevel>, };

/**
 * One thing that the model looked at.
 */
export type Lookup = { tool: ToolName, 
/**
 * The query, or what was opened.
 */
input: string, 
/**
 * Where the text that it was given came from.
 */
sources: string[], 
/**
 * Why it gave nothing, if it was refused.
 */
refusal?: string, };

export type MainState = { "type": "idle" } | { "type": "working" } | { "type": "running", tool: string, } | { "type": "retrying" } | { "type": "compacting" } | { "type": "finished" } | { "type": "failed" } | { "type": "stopped" };

/**
 * How much of the main conversation goes with a question.
 */
export type Mode = "auto" | "snapshot" | "full" | "fresh";

/**
 * `provider/id`, as btw.json spells a model.
 */
export type ModelName = { provider: string, id: string, };

export type Output = { "type": "stdout", "text": string } | { "type": "stderr", "text": string } | { "type": "info", "text": string } | { "type": "warning", "text": string } | { "type": "error", "text": string } | { "type": "status", "text": string } | { "type": "widget", "text": Array<string> } | { "type": "fail" };

export type PanelEffect = { "type": "show" } | { "type": "hide" } | { "type": "drawNow" } | { "type": "drawSoon" } | { "type": "forget" } | { "type": "swallow" } | { "type": "edit", data: string, } | { "type": "setLine", text: string, } | { "type": "editExternally" } | { "type": "editFile", path: string, line: number, } | { "type": "pasteFromClipboard" } | { "type": "tickAfter", millis: number, } | { "type": "copy", text: string, what: string, } | { "type": "insertInDraft", text: string, } | { "type": "tell", text: string, stops: boolean, } | { "type": "switchSession", file: string, } | { "type": "status", text: string, } | { "type": "highlight", page: CodePage, language: string, code: string, };

export type PanelInput = { "type": "open", } | { "type": "key", key: RawKey, line: LineState, 
/**
 * Something other than pi's editor has the focus.
 */
hasDialog: boolean, } | { "type": "ownDialog", isOpen: boolean, } | { "type": "tick", } | { "type": "wheel", lines: number, } | { "type": "submit", text: string, } | { "type": "notice", text: string, failed: boolean, } | { "type": "theme", colors: { [key in Tone]?: string }, 
/**
 * The terminal can show them.
 */
hyperlinks: boolean, } | { "type": "highlighted", page: CodePage, code: string, lines: Array<string>, };

export type Part = { "type": "text", text: string, } | { "type": "image", mimeType: string, 
/**
 * Base64.
 */
data: string, };

/**
 * pi's `ctx.mode`.
 */
export type PiMode = "tui" | "rpc" | "json" | "print";

export type PiVersion = string;

export type PrefixRequest = { transcript: Transcript, 
/**
 * Requests with the same key get the same messages.
 */
key: number, 
/**
 * It needs the main conversation's cache, and so its session id.
 */
sharesCache: boolean, };

export type RawKey = { 
/**
 * As the terminal sent it.
 */
data: string, 
/**
 * pi's name for it, such as `ctrl+c`.
 */
name: string, 
/**
 * The character that it types, where an escape sequence encodes one.
 */
typed: string | null, binding: Binding | null, };

/**
 * What pi knows about how its own request for a model would be made.
 */
export type RouteFacts = { 
/**
 * The provider is in pi's catalogue rather than only in models.json.
 */
isBuiltIn: boolean, 
/**
 * An extension has registered something for the provider.
 */
isCustomised: boolean, 
/**
 * That includes its own code for making requests.
 */
hasOwnStream: boolean, 
/**
 * An extension has replaced the global `fetch`, or what it sends with.
 */
isFetchReplaced: boolean, isLogin: boolean, 
/**
 * The credentials come with environment variables of their own.
 */
hasOwnVariables: boolean, hasThinkingBudgets: boolean, 
/**
 * The names of the environment variables that are not empty.
 */
variables: Array<string>, 
/**
 * How pi introduces itself.
 */
identity: { [key in string]: string | null }, };

export type RunningTool = { callId: string, name: string, input: unknown, output: string, runningSeconds: number, 
/**
 * Null until it has reported anything, which a shell does as it starts.
 */
silentSeconds: number | null, 
/**
 * It has ended, and its result waits for the calls beside it.
 */
hasEnded: boolean, };

export type SessionFacts = { id: string, 
/**
 * Null under `--no-session`. pi writes it only once the agent has replied.
 */
file: string | null, piFolder: string | null, };

export type StopReason = "stop" | "length";

export type StreamEnd = { stopReason: string, rawStopReason: string, errorMessage: string, toolCalls: Array<ToolCall>, usage: Usage, 
/**
 * The reply, to be sent back in the next request.
 */
message: unknown, 
/**
 * pi's verdicts. An older pi has no second one.
 */
isOverflow: boolean, isRetryable: boolean | null, };

export type StreamEvent = { "type": "request", headers: { [key in string]: string | null }, } | { "type": "response", status: number, headers: { [key in string]: string }, } | { "type": "alive", } | { "type": "thinking", text: string, } | { "type": "text", text: string, startsBlock: boolean, } | { "type": "end", ending: StreamEnd, };

export type StreamRequest = { 
/**
 * The messages that go first: the main conversation's, or else `system` and `tools`.
 */
prefix: PrefixRequest | null, system: string, tools: Array<Tool>, forbidsCalls: boolean, messages: PiMessage[], maxTokens: number | null, reasoning: Exclude<ThinkingLevel, 'off'> | null, 
/**
 * Null where the prompt is not to be written to a cache.
 */
sessionId: string | null, };

export type SystemPrompt = { text: string, 
/**
 * It is that of the agent's latest run, so the `before_agent_start` hooks have had their say on it.
 */
wasSent: boolean, 
/**
 * One of those hooks replaced it.
 */
isReplaced: boolean, };

export type ThinkingLevel = "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

/**
 * Colours of pi's theme, by pi's names for them.
 */
export type Tone = "text" | "accent" | "border" | "muted" | "dim" | "success" | "warning" | "error" | "mdHeading" | "mdLink" | "mdLinkUrl" | "mdCode" | "mdCodeBlock" | "mdCodeBlockBorder" | "mdQuote" | "mdQuoteBorder" | "mdHr" | "mdListBullet";

export type Tool = { name: string, description: string, 
/**
 * A JSON Schema.
 */
parameters: PiTool['parameters'], };

export type ToolCall = { id: string, name: string, 
/**
 * JSON as the model wrote it, which need not be valid.
 */
arguments: string, };

export type Transcript = "sent" | "sentAndReply" | "current";

/**
 * A prompt, as `input` hooks get it and give it back.
 */
export type Typed = { text: string, images: (Part & { type: 'image' })[], };

/**
 * Token counts. `input` leaves out what was read from or written to the cache.
 */
export type Usage = { input: number, output: number, cacheRead: number, cacheWrite: number, 
/**
 * US dollars, where the provider or pi has said what the request cost.
 */
cost: number, };

export type Viewport = { width: number, 
/**
 * The terminal's height.
 */
rows: number, 
/**
 * The rows of pi's footer, its spinner and other extensions' widgets.
 */
hostRows: number, 
/**
 * The dialog that has the focus, as it would be drawn. It is drawn above the panel instead.
 */
dialog: Array<string>, 
/**
 * That dialog is an extension's question to the user, and not one of pi's menus.
 */
isAsking: boolean, line: LineState, 
/**
 * The line as pi's editor has drawn it, and any completions under it.
 */
drawnLine: Array<string>, drawnCompletions: Array<string>, };

export type ToolName = "search_conversation" | "search_project" | "open" | "git";

export const TONES: Tone[] = ["text","accent","border","muted","dim","success","warning","error","mdHeading","mdLink","mdLinkUrl","mdCode","mdCodeBlock","mdCodeBlockBorder","mdQuote","mdQuoteBorder","mdHr","mdListBullet"];

export const HOOKS: Hook[] = ["input","before_agent_start","message_end","context","context_with_system","before_provider_request","before_provider_headers","tool_call","tool_result"];
