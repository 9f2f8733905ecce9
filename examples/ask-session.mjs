// Asks about a saved pi conversation, with no pi installed. Ctrl+C cancels.
//   API_KEY=… node ask-session.mjs <session.jsonl> <base URL> <model id> <question>
import { readFileSync } from "node:fs";
import { buildConversationContext, completeSideQuestion } from "@piex-dev/btw";

const [file, baseUrl, id, question] = process.argv.slice(2);

// A session file is a tree. Its current branch runs from the last entry up to the root.
const entries = readFileSync(file, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const byId = new Map(entries.map((entry) => [entry.id, entry]));
const branch = [];
for (let entry = entries.at(-1); entry; entry = byId.get(entry.parentId)) branch.unshift(entry);

const controller = new AbortController();
const { signal } = controller;
process.once("SIGINT", () => controller.abort());

try {
  const { stopReason } = await completeSideQuestion({
    model: { id, baseUrl, provider: "example", api: "openai-completions" },
    auth: { apiKey: process.env.API_KEY },
    question,
    conversationContext: await buildConversationContext(branch, { question, signal }),
    signal,
    onDelta: (text) => process.stdout.write(text),
  });
  console.log(stopReason === "length" ? "\n[cut off]" : "");
} catch (error) {
  console.error(signal.aborted ? "\nCancelled." : `\n${error.code}: ${error.message}`);
  process.exitCode = signal.aborted ? 130 : 1;
}
