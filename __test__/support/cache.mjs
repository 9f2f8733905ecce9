// Bills requests by the rules of Anthropic's and OpenAI's prompt-caching docs, in units of one uncached input token.
import { createHash } from "node:crypto";

const READ_PRICE = 0.1;
const WRITE_PRICE = 1.25;
const MIN_TOKENS = 1024;
const LOOKBACK_BLOCKS = 20;

const partsOf = (content = []) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

/**
 * Anthropic writes up to each marked block, and reads at any block shortly before a mark. The order is tools, the
 * system prompt, then messages. A user's own words strip the thinking before them.
 */
function anthropic({ tools = [], system, messages, thinking, tool_choice }) {
  const isUsersOwn = ({ role, content }) => role === "user" && partsOf(content).some(({ type }) => type === "text");
  const turnStart = messages.findLastIndex(isUsersOwn);
  const kept = ({ content }, at) => partsOf(content).filter(({ type }) => type !== "thinking" || at > turnStart);
  const blocks = [...tools, ...partsOf(system), { thinking, tool_choice }, ...messages.flatMap(kept)];
  return blocks.map(({ cache_control: mark, ...block }, at) => ({
    block,
    isWritten: Boolean(mark),
    isLookedUp: blocks.slice(at, at + LOOKBACK_BLOCKS).some(({ cache_control }) => cache_control),
  }));
}

/**
 * From GPT-5.6 on, OpenAI writes up to the end of the last message, and reads only at the ends of messages. In explicit
 * mode, with no breakpoint, it does neither. Requests with different keys may reach different machines.
 */
function openai({ prompt_cache_key: key, prompt_cache_options: options, tools, reasoning, input }) {
  const isOn = options?.mode !== "explicit";
  const blocks = [{ key, tools, reasoning }, ...input];
  return blocks.map((block, at) => ({ block, isWritten: isOn && at === input.length, isLookedUp: isOn }));
}

/** Gives a function that sets a request's usage, and its `price`. */
export function promptCache() {
  const stored = new Set();
  return (call) => {
    const hash = createHash("sha256").update(call.body.model);
    let tokens = 0;
    const prefixes = (call.body.input ? openai : anthropic)(call.body).map(({ block, isWritten, isLookedUp }) => {
      const text = JSON.stringify(block);
      tokens += Math.ceil(text.length / 4);
      const key = hash.update(text).copy().digest("hex");
      return { key, tokens, isWritten: isWritten && tokens >= MIN_TOKENS, isLookedUp };
    });
    const cached = prefixes.findLast(({ key, isLookedUp }) => isLookedUp && stored.has(key))?.tokens ?? 0;
    const marked = prefixes.filter(({ isWritten }) => isWritten);
    for (const { key } of marked) stored.add(key);
    const written = Math.max((marked.at(-1)?.tokens ?? 0) - cached, 0);
    call.usage = { input: tokens - cached - written, cached, written, output: 10 };
    call.price = call.usage.input + cached * READ_PRICE + written * WRITE_PRICE;
    return call;
  };
}
