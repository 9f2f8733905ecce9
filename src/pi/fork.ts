// Saves a copy of the current branch with a thread's messages after it. The running session is only read.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { AssistantMessage, ToolCall } from "@earendil-works/pi-ai";
import { type ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import type { Fork } from "./protocol.ts";

const UNFINISHED = "This call had not ended when the session was forked. Its result is in the original session.";
const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Gives the new session's file. */
export async function saveFork({ cwd, model, sessionManager }: ExtensionContext, fork: Fork): Promise<string> {
  const folder = sessionManager.getSessionDir() || undefined;
  const created = SessionManager.create(cwd, folder, { parentSession: sessionManager.getSessionFile() });
  const file = created.getSessionFile();
  if (!file || !model) throw new Error("A fork needs a folder for sessions, and a model for the agent.");
  const entries = [created.getHeader(), ...sessionManager.getBranch()];
  // pi makes the folder only when it first saves a session there.
  await mkdir(dirname(file), { recursive: true });
  await writeFile(
    file,
    entries.map((entry) => `${JSON.stringify(entry)}\n`),
    { flag: "wx" },
  );

  const session = SessionManager.open(file, folder);
  const timestamp = Date.now();
  for (const { id: toolCallId, name: toolName } of unfinishedCalls(session)) {
    const content = [{ type: "text" as const, text: UNFINISHED }];
    session.appendMessage({ role: "toolResult", toolCallId, toolName, content, isError: true, timestamp });
  }
  // A session resumes on the model of its last reply, so the answers carry the agent's.
  const reply: Omit<AssistantMessage, "content"> = {
    role: "assistant",
    api: model.api,
    provider: model.provider,
    model: model.id,
    usage: { ...NO_TOKENS, totalTokens: 0, cost: { ...NO_TOKENS, total: 0 } },
    stopReason: "stop",
    timestamp,
  };
  for (const { question, answer } of fork.turns) {
    session.appendMessage({ role: "user", content: question, timestamp });
    session.appendMessage({ ...reply, content: [{ type: "text", text: answer }] });
  }
  session.appendSessionInfo(fork.name);
  return file;
}

function unfinishedCalls(session: SessionManager): ToolCall[] {
  const { messages } = session.buildSessionContext();
  const last = messages.findLastIndex(({ role }) => role !== "toolResult");
  const reply = messages[last];
  if (reply?.role !== "assistant" || reply.stopReason === "error" || reply.stopReason === "aborted") return [];
  const answered = messages.slice(last).map((message) => message.role === "toolResult" && message.toolCallId);
  return reply.content.filter((part) => part.type === "toolCall").filter(({ id }) => !answered.includes(id));
}
