// Bills requests by the rules of Anthropic's prompt-caching docs, in units of one uncached input token.
import { createHash } from "node:crypto";

const READ_PRICE = 0.1;
const WRITE_PRICE = 1.25;
const MIN_TOKENS = 1024;
const LOOKBACK_BLOCKS = 20;

const partsOf = (content = []) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

/** Tools, then the system prompt, then messages. A user's own words strip the thinking before them. */
function blocksOf({ tools = [], system, messages, thinking, tool_choice }) {
  const isUsersOwn = ({ role, content }) => role === "user" && partsOf(content).some(({ type }) => type === "text");
  const turnStart = messages.findLastIndex(isUsersOwn);
  const kept = ({ content }, at) => partsOf(content).filter(({ type }) => type !== "thinking" || at > turnStart);
  return [...tools, ...partsOf(system), { thinking, tool_choice }, ...messages.flatMap(kept)];
}

/** Gives a function that sets a request's usage, and its `price`. */
export function promptCache() {
  const stored = new Set();
  return (call) => {
    const hash = createHash("sha256").update(call.body.model);
    let tokens = 0;
    const prefixes = blocksOf(call.body).map(({ cache_control: mark, ...block }) => {
      const text = JSON.stringify(block);
      tokens += Math.ceil(text.length / 4);
      return { key: hash.update(text).copy().digest("hex"), tokens, isMarked: Boolean(mark) && tokens >= MIN_TOKENS };
    });
    const isNearMark = (at) => prefixes.slice(at, at + LOOKBACK_BLOCKS).some(({ isMarked }) => isMarked);
    const cached = prefixes.findLast(({ key }, at) => stored.has(key) && isNearMark(at))?.tokens ?? 0;
    const marked = prefixes.filter(({ isMarked }) => isMarked);
    for (const { key } of marked) stored.add(key);
    const written = Math.max((marked.at(-1)?.tokens ?? 0) - cached, 0);
    call.usage = { input: tokens - cached - written, cached, written, output: 10 };
    call.price = call.usage.input + cached * READ_PRICE + written * WRITE_PRICE;
    return call;
  };
}
