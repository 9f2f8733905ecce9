// How each provider's API streams a reply, after the providers' streaming docs.

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const typed = (type, value = {}) => `event: ${type}\n${data({ type, ...value })}`;

const completion = (delta, finish_reason = null) => data({ id: "c1", choices: [{ index: 0, delta, finish_reason }] });
const candidate = (part, rest = {}) => ({ candidates: [{ content: { role: "model", parts: [part] }, ...rest }] });
const message = (text) => ({
  type: "message",
  id: "msg_1",
  role: "assistant",
  content: [{ type: "output_text", text }],
});

/**
 * In `end`, `stop` is "stop", "length", "tool" or "refusal". `nextBlock` takes the text so far, and starts another
 * block of text where the protocol has blocks.
 */
export const protocols = {
  "openai-completions": {
    path: /\/chat\/completions$/,
    start: () => completion({ role: "assistant", content: "" }),
    thinking: (text) => completion({ reasoning_content: text }),
    text: (content) => completion({ content }),
    nextBlock: () => "",
    tool: ({ id, name, args }) =>
      completion({
        tool_calls: [{ index: 0, id, type: "function", function: { name, arguments: JSON.stringify(args) } }],
      }),
    error: (message) => data({ error: { type: "server_error", message } }),
    end: (stop, { input, output, cached }) =>
      completion({}, { tool: "tool_calls", refusal: "content_filter" }[stop] ?? stop) +
      data({
        choices: [],
        usage: {
          prompt_tokens: input + cached,
          completion_tokens: output,
          prompt_tokens_details: { cached_tokens: cached },
        },
      }) +
      "data: [DONE]\n\n",
  },
  "anthropic-messages": {
    path: /\/v1\/messages/,
    start: ({ input, cached, written }) =>
      typed("message_start", {
        message: {
          id: "m1",
          usage: {
            input_tokens: input,
            output_tokens: 1,
            cache_read_input_tokens: cached,
            cache_creation_input_tokens: written,
          },
        },
      }) +
      typed("content_block_start", { index: 0, content_block: { type: "text", text: "" } }) +
      typed("ping"),
    thinking: (thinking) =>
      typed("content_block_start", { index: 1, content_block: { type: "thinking", thinking: "" } }) +
      typed("content_block_delta", { index: 1, delta: { type: "thinking_delta", thinking } }) +
      typed("content_block_delta", { index: 1, delta: { type: "signature_delta", signature: "c2ln" } }) +
      typed("content_block_stop", { index: 1 }),
    text: (text) => typed("content_block_delta", { index: 0, delta: { type: "text_delta", text } }),
    nextBlock: () =>
      typed("content_block_stop", { index: 0 }) +
      typed("content_block_start", { index: 0, content_block: { type: "text", text: "" } }),
    tool: ({ id, name, args }) =>
      typed("content_block_start", { index: 2, content_block: { type: "tool_use", id, name, input: {} } }) +
      typed("content_block_delta", {
        index: 2,
        delta: { type: "input_json_delta", partial_json: JSON.stringify(args) },
      }) +
      typed("content_block_stop", { index: 2 }),
    error: (message) => typed("error", { error: { type: "overloaded_error", message } }),
    end: (stop, { output }) =>
      typed("content_block_stop", { index: 0 }) +
      typed("message_delta", {
        delta: { stop_reason: { stop: "end_turn", length: "max_tokens", tool: "tool_use" }[stop] ?? stop },
        usage: { output_tokens: output },
      }) +
      typed("message_stop"),
  },
  "openai-responses": {
    path: /\/responses$/,
    start: () =>
      typed("response.created", { response: { id: "r1", error: null, usage: null } }) +
      typed("response.output_item.added", { output_index: 0, item: { ...message(""), content: [] } }),
    thinking: (delta) =>
      typed("response.output_item.added", { output_index: 1, item: { type: "reasoning", id: "rs_1", summary: [] } }) +
      typed("response.reasoning_summary_text.delta", { output_index: 1, delta }),
    text: (delta) => typed("response.output_text.delta", { output_index: 0, delta }),
    nextBlock: (text) =>
      typed("response.output_item.done", { output_index: 0, item: message(text) }) +
      typed("response.output_item.added", { output_index: 0, item: { ...message(""), content: [] } }),
    tool({ id, name, args }) {
      const item = { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(args) };
      return (
        typed("response.output_item.added", { output_index: 2, item }) +
        typed("response.output_item.done", { output_index: 2, item })
      );
    },
    error: (message) =>
      typed("response.failed", { response: { status: "failed", error: { code: "server_error", message } } }),
    end(stop, { input, output, cached, written = 0 }, text) {
      const reason = { length: "max_output_tokens", refusal: "content_filter" }[stop];
      const status = reason ? "incomplete" : "completed";
      const usage = {
        input_tokens: input + cached + written,
        output_tokens: output,
        input_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
      };
      return (
        typed("response.output_item.done", { output_index: 0, item: message(text) }) +
        typed(`response.${status}`, {
          response: { id: "r1", status, usage, incomplete_details: reason ? { reason } : null },
        })
      );
    },
  },
  "google-generative-ai": {
    path: /:streamGenerateContent/,
    start: () => data(candidate({ text: "" })),
    thinking: (text) => data(candidate({ text, thought: true })),
    text: (text) => data(candidate({ text })),
    nextBlock: () => data(candidate({ text: "hmm", thought: true })),
    tool: ({ id, name, args }) => data(candidate({ functionCall: { id, name, args } })),
    error: (message) => data({ error: { code: 503, status: "UNAVAILABLE", message } }),
    end: (stop, { input, output, cached }) =>
      data({
        ...candidate({ text: "" }, { finishReason: { length: "MAX_TOKENS", refusal: "SAFETY" }[stop] ?? "STOP" }),
        usageMetadata: {
          promptTokenCount: input + cached,
          candidatesTokenCount: output,
          cachedContentTokenCount: cached,
        },
      }),
  },
};

export const APIS = Object.keys(protocols);
