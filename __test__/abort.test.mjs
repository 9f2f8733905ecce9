import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { completeSideQuestion } from "../index.js";
import { root, run } from "./support/system.mjs";
import { HOLD, startProvider } from "./support/provider.mjs";
import { until } from "./support/wait.mjs";

const request = (model) => ({ model, question: "why?", conversationContext: "" });
const script = (model, rest) =>
  `const asking = require(${JSON.stringify(join(root, "index.js"))}).completeSideQuestion({ ...${JSON.stringify(request(model))}, ${rest} });`;

function abortable(model, rest) {
  const controller = new AbortController();
  const asking = completeSideQuestion({ ...request(model), signal: controller.signal, ...rest });
  return async () => {
    const reason = { custom: "reason" };
    controller.abort(reason);
    await assert.rejects(asking, (error) => error === reason);
    assert.equal(getEventListeners(controller.signal, "abort").length, 0);
  };
}

test("an aborted signal sends nothing", async (t) => {
  const provider = await startProvider(t);
  await assert.rejects(completeSideQuestion({ ...request(provider.model()), signal: AbortSignal.abort() }), {
    name: "AbortError",
  });
  await completeSideQuestion({ ...request(provider.model()), question: "the only one" });
  assert.deepEqual(
    provider.requests.map(({ prompt }) => prompt.includes("the only one")),
    [true],
  );
});

test("an abort during the TLS handshake closes the socket", async (t) => {
  const silent = createServer().listen(0, "127.0.0.1");
  t.after(() => silent.close());
  await once(silent, "listening");
  const abort = abortable({
    id: "m",
    provider: "p",
    api: "openai-completions",
    baseUrl: `https://127.0.0.1:${silent.address().port}`,
  });
  const [socket] = await once(silent, "connection");
  await Promise.all([once(socket.on("error", () => {}).resume(), "close").catch(() => {}), abort()]);
});

for (const [phase, step] of [
  ["waiting", HOLD],
  ["streaming", (call) => call.say("some")],
]) {
  test(`an abort while ${phase} rejects with its reason and closes the socket`, async (t) => {
    const provider = await startProvider(t, { script: [step] });
    let text = "";
    const abort = abortable(provider.model(), { onDelta: (delta) => (text += delta) });
    const call = await provider.request(0);
    if (phase === "streaming") await until(() => text);
    await abort();
    await until(() => call.closed);
    assert.equal(provider.requests.length, 1);
  });
}

test("one signal serves many calls and keeps no listener", async (t) => {
  const provider = await startProvider(t);
  const { signal } = new AbortController();
  await Promise.all([1, 2, 3].map(() => completeSideQuestion({ ...request(provider.model()), signal })));
  assert.equal(getEventListeners(signal, "abort").length, 0);
});

test("a callback that throws rejects with what it threw and closes the socket", async (t) => {
  const provider = await startProvider(t, { fallback: (call) => call.say("some") });
  for (const thrown of [new RangeError("mine"), "a string"]) {
    const onDelta = () => {
      throw thrown;
    };
    await assert.rejects(completeSideQuestion({ ...request(provider.model()), onDelta }), (error) => error === thrown);
    await until(() => provider.requests.at(-1).closed);
  }
});

test("ending a worker thread during a call closes its socket", async (t) => {
  const provider = await startProvider(t, { script: [(call) => call.say("some")] });
  const worker = new Worker(
    script(provider.model(), "onDelta: (text) => require('node:worker_threads').parentPort.postMessage(text)"),
    { eval: true },
  );
  await once(worker, "message");
  await worker.terminate();
  await until(() => provider.requests[0].closed);
});

test("a process ends by itself after a call, and cleanly in the middle of one", async (t) => {
  const provider = await startProvider(t, { script: ["whole", (call) => call.say("some")] });
  const node = (code) => run([process.execPath, "-e", code]);
  assert.deepEqual(await node(`${script(provider.model(), "")} asking.then(({ text }) => console.log(text))`), {
    stdout: "whole\n",
    stderr: "",
    code: 0,
  });
  assert.deepEqual(await node(script(provider.model(), "onDelta: () => process.exit(7)")), {
    stdout: "",
    stderr: "",
    code: 7,
  });
});
