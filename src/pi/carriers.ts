// The messages and the request body in which our texts are shown to other extensions' hooks. None is ever sent.

import { randomUUID } from "node:crypto";
import type { Api, Message, Model } from "@earendil-works/pi-ai";

export interface Carried {
  /** Shown as the user's words. */
  texts: string[];
  /** Shown as what a `read` gave, since a redactor may look nowhere else. */
  results: string[];
}

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const textPart = (text: string) => ({ type: "text" as const, text });

/**
 * There is at most one call, so that a pruner sees the conversation grow as little as it can. The user's message is
 * last, where a hook that judges prompts looks for it.
 */
export function messagesFor({ api, provider, id: model }: Model<Api>, { texts, results }: Carried): Message[] {
  const timestamp = Date.now();
  const user: Message = { role: "user", content: texts.map(textPart), timestamp };
  if (results.length === 0) return [user];

  // No real call has this path, so a pruner takes none of them for its duplicate.
  const id = `btw-${randomUUID()}`;
  const content = [{ type: "toolCall" as const, id, name: "read", arguments: { path: id } }];
  const usage = { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: 0 } };
  return [
    { role: "assistant", content, api, provider, model, usage, stopReason: "toolUse", timestamp },
    { role: "toolResult", toolCallId: id, toolName: "read", content: results.map(textPart), isError: false, timestamp },
    user,
  ];
}

/** pi cannot be asked to build it, since an extension's provider may send what it is given without showing any hook. */
export function payloadFor({ id: model, api }: Model<Api>, system: string, carried: Carried): object {
  if (api.startsWith("google")) return google(model, system, carried);
  if (api.startsWith("bedrock")) return bedrock(model, system, carried);
  if (api.endsWith("responses")) return responses(model, system, carried);
  if (api === "anthropic-messages") return anthropic(model, system, carried);
  return completions(model, system, carried);
}

/** A call and its result for each text, because in a body a result is one string. */
function steps(results: string[], step: (id: string, result: string) => object[]): object[] {
  return results.flatMap((result, index) => step(`btw${index}`, result));
}

function google(model: string, system: string, { texts, results }: Carried): object {
  const reads = steps(results, (path, output) => [
    { role: "model", parts: [{ functionCall: { name: "read", args: { path } } }] },
    { role: "user", parts: [{ functionResponse: { name: "read", response: { output } } }] },
  ]);
  const user = { role: "user", parts: texts.map((text) => ({ text })) };
  return { model, contents: [user, ...reads], config: { systemInstruction: system } };
}

function bedrock(modelId: string, system: string, { texts, results }: Carried): object {
  const reads = steps(results, (toolUseId, text) => [
    { role: "assistant", content: [{ toolUse: { toolUseId, name: "read", input: { path: toolUseId } } }] },
    { role: "user", content: [{ toolResult: { toolUseId, content: [{ text }], status: "success" } }] },
  ]);
  const user = { role: "user", content: texts.map((text) => ({ text })) };
  return { modelId, system: [{ text: system }], messages: [user, ...reads] };
}

function responses(model: string, system: string, { texts, results }: Carried): object {
  const reads = steps(results, (id, output) => [
    { type: "function_call", call_id: id, name: "read", arguments: JSON.stringify({ path: id }) },
    { type: "function_call_output", call_id: id, output },
  ]);
  const user = { role: "user", content: texts.map((text) => ({ type: "input_text", text })) };
  return { model, stream: true, input: [{ role: "system", content: system }, user, ...reads] };
}

function anthropic(model: string, system: string, { texts, results }: Carried): object {
  const reads = steps(results, (id, content) => [
    { role: "assistant", content: [{ type: "tool_use", id, name: "read", input: { path: id } }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content, is_error: false }] },
  ]);
  const user = { role: "user", content: texts.map(textPart) };
  return { model, stream: true, system: [textPart(system)], messages: [user, ...reads] };
}

function completions(model: string, system: string, { texts, results }: Carried): object {
  const reads = steps(results, (id, content) => {
    const call = { id, type: "function", function: { name: "read", arguments: JSON.stringify({ path: id }) } };
    return [
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", tool_call_id: id, content },
    ];
  });
  const user = { role: "user", content: texts.map(textPart) };
  return { model, stream: true, messages: [{ role: "system", content: system }, user, ...reads] };
}
