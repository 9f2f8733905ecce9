// npm run soak: 5,000 calls, 100 at a time, aborted at random moments. All must settle and leave nothing. Linux only.
// It runs with a small young generation, whose growth in V8 would otherwise look like a leak.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { completeSideQuestion } from "../index.js";
import { seeded } from "../__test__/support/generate.mjs";
import { scoped } from "./measure.mjs";
import { event, startServer } from "./server.mjs";

const random = seeded(5);
/** Spare connections are kept for 30 s, and spare threads for less. */
const IDLE_MS = 31_000;
const ABORTED = new Error("aborted");

async function held() {
  await sleep(300);
  globalThis.gc();
  await sleep(100);
  const count = (name) => readdirSync(`/proc/self/${name}`).length;
  return { files: count("fd"), threads: count("task"), megabytes: Math.round(process.memoryUsage.rss() / 1e6) };
}

await scoped(async (t) => {
  const server = await startServer(t);
  server.reply = async (response) => {
    for (let delta = 0; delta < 10; delta++) await sleep(random.below(8), response.write(event("word ")));
  };
  const model = { id: "m", provider: "mock", api: "openai-completions", baseUrl: server.baseUrl };
  const outcomes = { answered: 0, aborted: 0 };
  const call = async () => {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(ABORTED), random.below(150));
    const request = {
      model,
      question: "why?",
      conversationContext: "x".repeat(40_000),
      signal: controller.signal,
      onDelta() {},
    };
    const outcome = await completeSideQuestion(request).then(
      ({ text }) => text,
      (error) => error,
    );
    clearTimeout(timer);
    if (outcome !== ABORTED) assert.equal(outcome, "word ".repeat(10));
    outcomes[outcome === ABORTED ? "aborted" : "answered"]++;
  };
  const worker = async () => {
    for (let calls = 0; calls < 10; calls++) await call();
  };

  await completeSideQuestion({ model, question: "why?", conversationContext: "" });
  const before = await held();
  const readings = [];
  for (let thousand = 1; thousand <= 5; thousand++) {
    await Promise.all(random.many(100, worker));
    readings.push(await held());
    console.log(JSON.stringify({ ...outcomes, ...readings.at(-1) }));
  }
  const [warm, last] = [readings[1], readings.at(-1)];
  assert.equal(last.files, warm.files);
  assert.ok(last.megabytes < warm.megabytes * 1.25);

  await sleep(IDLE_MS);
  const after = await held();
  console.log(JSON.stringify({ before, after }));
  assert.ok(after.files <= before.files && after.threads <= before.threads);
});
