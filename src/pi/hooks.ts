// Shows other extensions' hooks what Rust gives it, and reports what comes back. Rust judges that.
import type { Message, ToolResultMessage } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Extensions, type Run, type Runner, emitAgentStart } from "./internals.ts";
import { branchMessages, currentMessages, difference, promptIn } from "./messages.ts";
import type { AgentCall, Approval, Changes, GateOutcome, Typed } from "./protocol.ts";

export class HookRefusal extends Error {}

export const textOf = (content: ToolResultMessage["content"]): string =>
  content.map((part) => (part.type === "text" ? part.text : "[image]")).join("\n");

function stringsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === "string") found.push(value);
  if (typeof value === "object" && value !== null) for (const field of Object.values(value)) stringsIn(field, found);
  return found;
}

/** Each method is a call of Rust's `Host`, which says what it means. */
export class Hooks {
  constructor(
    private readonly ctx: ExtensionContext,
    readonly extensions: Extensions,
    private readonly showDialog: NonNullable<Run["showDialog"]>,
  ) {}

  /** Rejects with a `HookRefusal` if a hook throws or tries to stop the agent. */
  async run<T>(work: (runner: Runner) => Promise<T>, only?: string): Promise<T> {
    const run: Run = { showDialog: this.showDialog };
    const result = await this.extensions.run(run, work, only);
    if (run.refusal) throw new HookRefusal(run.refusal);
    return result;
  }

  async input(extension: string, typed: Typed): Promise<Typed | null> {
    const given = typed.images.length > 0 ? typed.images : undefined;
    const result = await this.run((runner) => runner.emitInput(typed.text, given, "interactive"), extension);
    if (result.action !== "transform") return result.action === "handled" ? null : typed;
    const images = (result.images ?? typed.images).map(({ type, mimeType, data }) => ({ type, mimeType, data }));
    return { text: result.text, images };
  }

  agentStart(extension: string, prompt: string): Promise<void> {
    return this.run((runner) => emitAgentStart(runner, prompt), extension);
  }

  messageEnd(messages: Message[]): Promise<unknown[]> {
    return this.run(async (runner) => {
      const ended = [];
      for (const message of messages)
        ended.push((await runner.emitMessageEnd({ type: "message_end", message })) ?? message);
      return ended;
    });
  }

  async context(leaf: string | null, added: Message[]): Promise<Changes> {
    const current = currentMessages(this.ctx);
    const system = current.filter(({ role }) => role === "system");
    const shown = leaf === null ? current.filter(({ role }) => role !== "system") : branchMessages(this.ctx, leaf);
    const messages = [...system, ...shown.filter((message) => message !== undefined), ...added];
    const returned = await this.run((runner) => runner.emitContext(messages));
    const { gone, others } = difference(shown, returned);
    const systemPrompt = this.extensions.has("context_with_system") ? promptIn(returned) : null;
    // If the reply is too large to copy, it then lacks a field and is refused. No change can go unnoticed.
    return { gone: leaf === null ? [] : gone, systemPrompt, others };
  }

  async payload(body: unknown): Promise<string[]> {
    return stringsIn(await this.run((runner) => runner.emitBeforeProviderRequest(body)));
  }

  async toolCall(call: AgentCall, approval: Approval): Promise<GateOutcome> {
    const run: Run = { showDialog: approval === "ask" ? this.showDialog : undefined };
    const result = await this.extensions
      .run(run, (runner) => runner.emitToolCall({ type: "tool_call", ...call }))
      .catch(() => void (run.refusal = "It threw"));
    const failed = run.refusal !== undefined;
    return { blocked: Boolean(result?.block), failed, wouldAsk: Boolean(run.wouldAsk), input: call.input };
  }

  async toolResult(call: AgentCall, text: string): Promise<string | null> {
    const content = [{ type: "text" as const, text }];
    const event = { type: "tool_result" as const, ...call, content, details: undefined, isError: false };
    const result = await this.run((runner) => runner.emitToolResult(event));
    return result?.isError ? null : textOf(result?.content ?? content);
  }

  replacedRead({ toolCallId, input }: AgentCall): Promise<string | null> {
    const read = async (runner: Runner): Promise<string | null> => {
      const signal = runner.createContext().signal;
      const context = runner.createToolContext?.(toolCallId, signal) ?? runner.createContext();
      const result = await runner.getToolDefinition("read")?.execute(toolCallId, input, signal, undefined, context);
      return !result || result.isError ? null : textOf(result.content);
    };
    return this.run(read).catch(() => null);
  }
}
