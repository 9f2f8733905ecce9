/**
 * Builds a snapshot of a pi conversation: the parts that matter most to a question, in reading order, with
 * speakers and marked gaps. The ranking runs off the JavaScript thread.
 *
 * @param entries What `sessionManager.getBranch()` returns, oldest first. Compactions and context edits are
 * applied; unknown or malformed entries are skipped. At most 1,000,000, with 250 MB of text.
 * @returns A string whose `.length` is at most `maxChars`; empty for an empty conversation.
 * @throws {SideQuestionError} `invalid_argument`, `too_large` or `addon_missing`; or `signal.reason` on abort.
 */
export function buildConversationContext(entries: readonly unknown[], options?: ContextOptions): Promise<string>;

/**
 * Asks a model one question about a conversation, and streams its answer.
 *
 * With `entries`, the model is sent a snapshot and may search the rest, and with `root` the project's files and git
 * history too. There are at most three rounds of look-ups, each one more request.
 * With `conversationContext` there is one request and no tool.
 *
 * A rate limit, server error or lost connection before any text is retried twice. If the provider says that the
 * prompt is too long, it is sent once more with half of the context. One question makes at most 10 requests.
 *
 * @throws {SideQuestionError} Or `signal.reason` on abort, or whatever `onDelta` throws.
 */
export function completeSideQuestion(request: SideQuestionRequest): Promise<SideAnswer>;

export interface ContextOptions {
  /** Passages are chosen for this question. Without one, the choice favours recent and varied text. */
  question?: string;
  /** The most UTF-16 code units, markers included. Default 40,000. */
  maxChars?: number;
  /** The model's window in tokens. The snapshot shrinks to leave room in it for the question and the answer. */
  contextWindow?: number;
  /** The agent's system prompt. Of pi's, the working directory and the project's instructions are used. */
  systemPrompt?: string;
  signal?: AbortSignal;
}

export interface SideQuestionRequest {
  model: SideModel;
  /** Not blank, and at most 100,000 characters. */
  question: string;
  /** As for `buildConversationContext`. Give this or `conversationContext`. */
  entries?: readonly unknown[];
  /**
   * With `entries`: a project that the model may search and read, with its git history, installed packages and logs.
   * In a git work tree the first request also tells its state, and has the passages that match the question.
   * Credentials are masked. Other ignored files, files named like secrets and `.git/` are never read, and outside a
   * work tree neither are hidden files.
   */
  root?: string;
  /** With `entries`: a folder of pi's session files, all of which the model may search and read. */
  pastSessions?: string;
  /** With `entries`: as for `buildConversationContext`. */
  systemPrompt?: string;
  /** Sent before the question and marked as background. May be empty. At most 16 MiB. It wins over `entries`. */
  conversationContext?: string;
  auth?: SideAuth;
  /** Default `off`. Clamped to what the model supports. */
  thinkingLevel?: ThinkingLevel;
  /** Earlier turns of this side conversation, oldest first. The newest 24,000 characters are sent. */
  history?: readonly SideTurn[];
  /** Fails with `timeout` when nothing arrives for this long. Default 300,000; 0 waits for ever. */
  idleTimeoutMs?: number;
  /** Aborting closes the socket at once and rejects with `signal.reason`. An aborted signal sends nothing. */
  signal?: AbortSignal;
  /**
   * Gets the answer as it streams. Every delta arrives before the promise settles, and together they are `text`.
   * There is one exception: thinking that a server sends with no opening tag may have streamed before its `</think>`
   * shows what it was. It is not in `text`.
   */
  onDelta?: (text: string) => void;
}

/** pi's `Model` fits. */
export interface SideModel {
  id: string;
  provider: string;
  /** `anthropic-messages`, `openai-completions`, `openai-responses` or `google-generative-ai`. */
  api: string;
  baseUrl: string;
  /** Whether the model can think. Without it, `thinkingLevel` has no effect. */
  reasoning?: boolean;
  /** The provider's name for each level; `null` for a level that the model lacks. */
  thinkingLevelMap?: { [level in ThinkingLevel]?: string | null };
  /** In tokens. The output limit is lowered to fit in it. */
  contextWindow?: number;
  /** The output limit. Default: the provider's, or 4,096 for `anthropic-messages`. */
  maxTokens?: number;
  /** US dollars for a million tokens, for `usage.cost`. */
  cost?: { input: number; output: number; cacheRead: number; cacheWrite: number };
  headers?: Record<string, string>;
  /** pi's compatibility flags. Those that are not understood are ignored. */
  compat?: object;
}

export interface SideAuth {
  /** Sent as the protocol expects. Leave it out for a server that needs none. */
  apiKey?: string;
  /** Override all other headers; `null` removes one. */
  headers?: Record<string, string | null>;
  /** Overrides the model's. */
  baseUrl?: string;
}

export type ThinkingLevel = "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

export interface SideTurn {
  question: string;
  answer: string;
}

export interface SideAnswer {
  /** Never blank. As the model wrote it, control characters included, except that credentials are masked. */
  text: string;
  /** `length` means that the text was cut off at the output limit. */
  stopReason: "stop" | "length";
  usage: SideUsage;
  /** `provider/id` of the model that was asked. */
  model: string;
  /** Which context was sent: `chars` characters of a conversation of `total`. */
  context: { kind: "snapshot" | "full" | "fresh"; chars: number; total: number };
  /** What the model looked at, in order. */
  lookups: SideLookup[];
}

export interface SideLookup {
  tool: "search_conversation" | "search_project" | "open" | "git";
  /** The query, what was opened, or git's command line. */
  input: string;
  /**
   * Where the text that the model got came from: `§12` for an entry, `path` or `path:line` for a file, and
   * `§2027-01-03-ab12cd/7` for an entry of an earlier session, by its date and the end of its id.
   */
  sources: string[];
  /** Why nothing was read, such as "is ignored by the project". */
  refusal?: string;
}

/** The sum of all rounds. Zeros where the provider reports nothing. */
export interface SideUsage {
  /** Prompt tokens that were neither read from nor written to the cache. */
  input: number;
  /** Answer and thinking tokens. */
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** US dollars: as billed where the provider says, else from the model's prices. Zero where those are unknown. */
  cost: number;
}

/** Its message is one printable line: the model, what happened, the provider's words, and what to do. */
export interface SideQuestionError extends Error {
  code: SideQuestionErrorCode;
  /** The HTTP status, where there was one. */
  status?: number;
  /** The text that arrived before the failure, where there was any. */
  partialText?: string;
}

export type SideQuestionErrorCode =
  /** An argument has the wrong type or value. */
  | "invalid_argument"
  /** The question, context, answer or one event is over its limit. */
  | "too_large"
  /** `model.api` is none of the four protocols. */
  | "unsupported_api"
  /** The credentials are missing or were refused: 401, 403. */
  | "auth"
  /** 404: a wrong model id or base URL. */
  | "not_found"
  /** Credit or quota is spent. */
  | "quota"
  /** 429 after the retries, or with a `Retry-After` over 30 seconds. */
  | "rate_limited"
  /** 5xx or overloaded, after the retries. */
  | "server_error"
  /** No connection, or one lost before any text, after the retries. */
  | "network"
  /** No connection within 10 seconds, or nothing arrived for the idle timeout. */
  | "timeout"
  /** The stream was cut or broke after some text. See `partialText`. */
  | "incomplete"
  /** The provider rejected the request as malformed. */
  | "bad_request"
  /** The reply is not the protocol's, such as an HTML page. */
  | "bad_response"
  /** The prompt does not fit the model's window, even halved. */
  | "context_overflow"
  /** The model declined, or a safety filter stopped it. */
  | "refused"
  /** The model finished without any text. */
  | "empty_answer"
  /** The model called a tool although it was offered none. */
  | "tool_call"
  /** The server redirects to another origin. Nothing was sent there. */
  | "redirect"
  /** Any other error that the provider reported. */
  | "provider"
  /** Inside pi: another extension's hook failed or refused, or the hooks are out of reach. Nothing was sent. */
  | "hook"
  /** Inside pi: no model is selected. */
  | "no_model"
  /** There is no binary for this platform. The message says how to get one. */
  | "addon_missing"
  /** A bug in this package. */
  | "internal";
