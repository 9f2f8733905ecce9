// A fact that is buried in a generated conversation reaches the model: at once, or after one search.
import assert from "node:assert/strict";
import { test } from "node:test";
import { completeSideQuestion } from "../index.js";
import { branch, tool } from "./support/entries.mjs";
import { conversation, seeded, writer } from "./support/generate.mjs";
import { startProvider } from "./support/provider.mjs";

/** The fact, a question in its own words, one in others, and what a model might then search for. */
const FACTS = [
  ["the redis eviction policy is allkeys-lfu", "which eviction policy?", "缓存满了怎么办？", "cache eviction"],
  ["listening on port 48213", "which port is it listening on?", "how do I reach it?", "listen port address"],
  ["数据库连接池上限是 37", "连接池上限是多少？", "how many may connect?", "连接 上限 pool"],
  ["error: maxRetryCount exceeded (9)", "what was the max retry count?", "why did it give up?", "retries exceeded"],
];

test("recall", async (t) => {
  const random = seeded(7);
  const lines = () => random.many(150, writer(random).codeLine).join("\n");
  const parts = FACTS.map(([fact], seed) => [
    tool("bash", { command: "make" }, `${lines()}\n${fact}\n${lines()}`),
    conversation(150_000, seed),
  ]);
  const provider = await startProvider(t);
  const request = { model: provider.model(), entries: branch(parts) };
  for (const [fact, plain, paraphrase, query] of FACTS) {
    await completeSideQuestion({ ...request, question: plain });
    assert.ok(provider.requests.at(-1).prompt.includes(fact), plain);
    provider.script.push((call) => call.callTool("search_conversation", { query }));
    await completeSideQuestion({ ...request, question: paraphrase });
    assert.ok(provider.requests.at(-1).prompt.includes(fact), paraphrase);
  }
});
