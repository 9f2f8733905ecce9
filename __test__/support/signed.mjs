// Replies with all that each provider wants back in the next request: signatures, encrypted reasoning and ids.
import { protocols } from "./protocols.mjs";

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const typed = (type, value = {}) => `event: ${type}\n${data({ type, ...value })}`;
const USAGE = { input: 100, output: 10, cached: 0 };
const THOUGHT = "Let me think.";

function completions({ text, calls }, { provider }) {
  const delta = (value) => data({ id: "c1", choices: [{ index: 0, delta: value }] });
  const thinking =
    provider === "openrouter"
      ? [
          { reasoning: THOUGHT, reasoning_details: [{ type: "reasoning.text", text: THOUGHT, index: 0 }] },
          { reasoning_details: [{ type: "reasoning.text", signature: "c2ln", index: 0 }] },
          { reasoning_details: [{ type: "reasoning.encrypted", id: "rs_1", data: "ZW5j", index: 1 }] },
        ]
      : [{ reasoning_content: THOUGHT }];
  const call = ({ id, name, args }, index) => ({
    tool_calls: [{ index, id, type: "function", function: { name, arguments: JSON.stringify(args) } }],
  });
  const deltas = [...thinking, { content: text }, ...calls.map(call)];
  return deltas.map(delta).join("") + protocols["openai-completions"].end(calls.length > 0 ? "tool" : "stop", USAGE);
}

function anthropic({ text, calls }) {
  const blocks = [
    [
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking: THOUGHT },
      { type: "signature_delta", signature: "c2ln" },
    ],
    [{ type: "redacted_thinking", data: "ZW5j" }],
    ...(text
      ? [
          [
            { type: "text", text: "" },
            { type: "text_delta", text },
          ],
        ]
      : []),
    ...calls.map(({ id, name, args }) => [
      { type: "tool_use", id, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(args) },
    ]),
  ];
  const events = blocks.flatMap(([block, ...deltas], index) => [
    typed("content_block_start", { index, content_block: block }),
    ...deltas.map((delta) => typed("content_block_delta", { index, delta })),
    typed("content_block_stop", { index }),
  ]);
  const ending = { delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage: { output_tokens: 10 } };
  const start = typed("message_start", { message: { id: "m1", usage: { input_tokens: 100 } } });
  return start + events.join("") + typed("message_delta", ending) + typed("message_stop");
}

function responses({ text, calls }) {
  const content = [{ type: "output_text", text, annotations: [] }];
  const phase = calls.length > 0 ? "commentary" : "final_answer";
  const items = [
    { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: THOUGHT }], encrypted_content: "ZW5j" },
    ...(text ? [{ type: "message", id: "msg_1", role: "assistant", status: "completed", phase, content }] : []),
    ...calls.map(({ id, name, args }) => ({
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: JSON.stringify(args),
    })),
  ];
  const events = items.flatMap((item, output_index) => [
    typed("response.output_item.added", { output_index, item: { ...item, content: item.content && [] } }),
    item.content ? typed("response.output_text.delta", { output_index, delta: text }) : "",
    typed("response.output_item.done", { output_index, item }),
  ]);
  const usage = { input_tokens: 100, output_tokens: 10 };
  return events.join("") + typed("response.completed", { response: { id: "r1", status: "completed", usage } });
}

function google({ text, calls }) {
  const parts = [
    { text: THOUGHT, thought: true },
    ...(text ? [{ text }] : []),
    ...calls.map(({ id, name, args }) => ({ functionCall: { id, name, args } })),
  ];
  // The first call has the signature, or else the last part.
  (parts.find(({ functionCall }) => functionCall) ?? parts.at(-1)).thoughtSignature = "c2lnbmVk";
  const chunk = (part, at) => ({
    candidates: [
      { content: { role: "model", parts: [part] }, finishReason: at === parts.length - 1 ? "STOP" : undefined },
    ],
  });
  return parts.map(chunk).map(data).join("");
}

const STREAMS = {
  "openai-completions": completions,
  "anthropic-messages": anthropic,
  "openai-responses": responses,
  "google-generative-ai": google,
};

/** A step of a provider's script, which replies as `model`'s provider does after thinking. */
export const signedReply = (model, turn) => (call) =>
  call.response.writeHead(200, { "content-type": "text/event-stream" }).end(STREAMS[model.api](turn, model));
