// Session entries as pi writes them.

const message = (fields) => ({ type: "message", message: { timestamp: 1, ...fields } });
const usage = {
  input: 1,
  output: 1,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 2,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
};
const reply = (content, stopReason) =>
  message({ role: "assistant", content, api: "openai-completions", provider: "mock", model: "m1", usage, stopReason });
let calls = 0;

export const user = (content) => message({ role: "user", content });
export const assistant = (text) => reply([{ type: "text", text }], "stop");
export const thinking = (text) => reply([{ type: "thinking", thinking: text }], "stop");
/** The same reply, ended in another way. */
export const ended = (entry, stopReason) => message({ ...entry.message, stopReason });
export const shell = (command, output, rest) =>
  message({ role: "bashExecution", command, output, exitCode: 0, ...rest });

/** A call and its result. */
export function tool(name, args, output, rest) {
  const id = `call_${++calls}`;
  const content = typeof output === "string" ? [{ type: "text", text: output }] : output;
  return [
    reply([{ type: "toolCall", id, name, arguments: args }], "toolUse"),
    message({ role: "toolResult", toolCallId: id, toolName: name, content, isError: false, ...rest }),
  ];
}

/** Links entries into a branch. One that has an id keeps it. */
export function branch(...entries) {
  let parentId = null;
  return entries.flat(Infinity).map((entry, index) => {
    const linked = { id: `e${index}`, parentId, timestamp: "2026-01-01T00:00:00.000Z", ...entry };
    parentId = linked.id;
    return linked;
  });
}

export function sessionFile(entries, cwd) {
  const header = {
    type: "session",
    version: 3,
    id: "0195a000-0000-7000-8000-000000000000",
    timestamp: "2026-01-01T00:00:00.000Z",
    cwd,
  };
  const settings = [
    { type: "model_change", provider: "mock", modelId: "m1" },
    { type: "thinking_level_change", thinkingLevel: "off" },
  ];
  const linked = branch(
    settings,
    entries.map(({ id: _id, parentId: _parentId, ...entry }) => entry),
  );
  return [header, ...linked].map((entry) => `${JSON.stringify(entry)}\n`).join("");
}
