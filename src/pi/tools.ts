// Puts files and running tools' output to other extensions as if the agent had read them.
import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import { type ExtensionContext, createReadTool } from "@earendil-works/pi-coding-agent";
import type { Target } from "./facts.ts";
import type { FileRead, FileResult, Part, ToolOutput } from "./protocol.ts";
import type { Attempts, Hooks } from "./runner.ts";
import { mainOf } from "./watch.ts";

type Content = ToolResultMessage["content"];

interface Call {
  toolName: string;
  toolCallId: string;
  input: Record<string, unknown>;
}

export const textOf = (content: Content): string =>
  content.map((part) => (part.type === "text" ? part.text : "[image]")).join("\n");

const newCall = (toolName: string, input: Call["input"]): Call => ({
  toolName,
  toolCallId: `btw-${randomUUID()}`,
  input,
});

export async function readFiles(ctx: ExtensionContext, hooks: Hooks, files: FileRead[]): Promise<FileResult[]> {
  const project = realpathSync.native(ctx.cwd);
  const results: FileResult[] = [];
  for (const file of files) results.push(await readFile(hooks, project, file));
  return results;
}

async function readFile(hooks: Hooks, project: string, { path, content }: FileRead): Promise<FileResult> {
  // A gate may know a file by either spelling.
  const inside = relative(project, path);
  const isInside = inside !== "" && inside.split(sep)[0] !== ".." && !isAbsolute(inside);
  if (isInside && !(await isAllowed(hooks, newCall("read", { path })))) return { type: "blocked" };
  const offset = content.type === "fromTool" && content.offset > 1 ? { offset: content.offset } : {};
  const call = newCall("read", { path: isInside ? inside.replaceAll(sep, "/") : path, ...offset });
  if (!(await isAllowed(hooks, call))) return { type: "blocked" };
  if (content.type === "none") return { type: "text", text: "" };

  const read = content.type === "text" ? [content] : await readWithReplacedTool(hooks, call).catch(() => undefined);
  const text = read && (await asResult(hooks, call, read));
  return text === undefined ? { type: "failed" } : { type: "text", text };
}

/** A gate that throws, would ask the user, or sends the read elsewhere has not allowed it. */
async function isAllowed(hooks: Hooks, call: Call): Promise<boolean> {
  if (!hooks.has("tool_call")) return true;
  const attempts: Attempts = { askedUser: false };
  const input = { ...call.input };
  const verdict = await hooks
    .watch(attempts, (runner) => runner.emitToolCall({ type: "tool_call", ...call, input }))
    .catch(() => ({ block: true }));
  return !verdict?.block && !attempts.refusal && !attempts.askedUser && input.path === call.input.path;
}

function readWithReplacedTool(hooks: Hooks, { toolCallId, input }: Call): Promise<Content | undefined> {
  return hooks.run(async (runner) => {
    const signal = runner.createContext().signal;
    const context = runner.createToolContext?.(toolCallId, signal) ?? runner.createContext();
    const result = await hooks.replacedRead()?.execute(toolCallId, input, signal, undefined, context);
    return result?.isError ? undefined : result?.content;
  });
}

/** Undefined if a hook turns it into an error. */
async function asResult(hooks: Hooks, call: Call, content: Content): Promise<string | undefined> {
  if (!hooks.has("tool_result")) return textOf(content);
  const event = { type: "tool_result" as const, ...call, content, details: undefined, isError: false };
  const result = await hooks.run((runner) => runner.emitToolResult(event));
  return result?.isError ? undefined : textOf(result?.content ?? content);
}

export async function filterOutputs(
  ctx: ExtensionContext,
  hooks: Hooks,
  outputs: ToolOutput[],
): Promise<(string | null)[]> {
  const texts: (string | null)[] = [];
  for (const { callId, text } of outputs) {
    // A tool that has ended meanwhile can no longer be described to the hooks.
    const tool = mainOf(ctx)?.tools.get(callId);
    const filtered = tool && (await asResult(hooks, newCall(tool.name, { ...tool.input }), [{ type: "text", text }]));
    texts.push(filtered ?? null);
  }
  return texts;
}

/** pi's `read` tool finds an image's type and sizes it. */
export async function loadImage(
  ctx: ExtensionContext,
  { model, settings }: Target,
  path: string,
): Promise<Part | null> {
  const options = { autoResizeImages: settings.images?.autoResize, resizeOptions: model.inputLimits?.images?.resize };
  const { content } = await createReadTool(ctx.cwd, options).execute("btw", { path });
  const image = content.find((part) => part.type === "image");
  return image ? { type: "image", mimeType: image.mimeType, data: image.data } : null;
}
