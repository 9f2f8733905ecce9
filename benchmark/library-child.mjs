// One sample for library.mjs, printed as JSON.
import { readFileSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [root, name, ...args] = process.argv.slice(2);
const library = () => import(pathToFileURL(`${root}/index.js`));
const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const modelAt = (baseUrl) => ({
  id: "m",
  provider: "mock",
  api: "openai-completions",
  baseUrl,
  input: ["text"],
  cost,
  contextWindow: 100_000,
  maxTokens: 1000,
});

const askers = {
  async ours(model) {
    const { completeSideQuestion } = await library();
    return completeSideQuestion({ model, question: "why?", conversationContext: "", onDelta() {} });
  },
  // The one protocol's module, which loads much faster than all of pi-ai.
  async peer(model) {
    const { streamSimple } = await import("@earendil-works/pi-ai/api/openai-completions");
    const stream = streamSimple(
      model,
      { messages: [{ role: "user", content: "why?", timestamp: 0 }] },
      { apiKey: "k" },
    );
    for await (const { type, error } of stream) if (type === "error") throw new Error(error.errorMessage);
  },
};

async function calls(ask) {
  const start = performance.now();
  await ask(modelAt(args[0]));
  const first = performance.now() - start;
  await sleep(300);
  const before = process.cpuUsage();
  await ask(modelAt(args[1]));
  const { user, system } = process.cpuUsage(before);
  return { first, cpu: (user + system) / 1000 };
}

async function snapshot() {
  const { buildConversationContext } = await library();
  const entries = JSON.parse(readFileSync(args[0], "utf8"));
  await buildConversationContext([]);
  globalThis.gc();
  await sleep(200);
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(5);
  const [start, before] = [performance.now(), process.memoryUsage.rss()];
  await buildConversationContext(entries, { question: "which file did we edit?" });
  return {
    time: performance.now() - start,
    block: delays.max / 1e6,
    memory: (process.memoryUsage.rss() - before) / 1e6,
  };
}

console.log(JSON.stringify(await (name === "snapshot" ? snapshot() : calls(askers[name]))));
