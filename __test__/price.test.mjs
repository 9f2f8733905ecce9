// What `auto` and follow-ups cost, at providers that cache as Anthropic and OpenAI do.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { promptCache } from "./support/cache.mjs";
import { conversation } from "./support/generate.mjs";
import { setUp } from "./support/pi.mjs";
import { fixture, root } from "./support/system.mjs";

const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };

async function billed(t, { size, steps = [], ...options }) {
  const bill = promptCache();
  const pi = await setUp(t, {
    api: "anthropic-messages",
    entries: conversation(size),
    script: steps.map((step) => (call) => step(bill(call))),
    fallback: (call) => bill(call).say("An answer.").end(),
    ...options,
    model: { cost, contextWindow: 1_000_000, ...options.model },
  });
  return { ...pi, last: () => pi.provider.requests.at(-1) };
}

const toolStep = (call) => call.think("Let me see. ".repeat(50)).callTool("bash", { command: "seq 1000 2900" });
const stamper = (hook) => ({ extensions: [root, fixture("stamper.ts")], env: { STAMP_IN: hook } });

describe("price", { concurrency: 3 }, () => {
  for (const [name, options, context] of [
    ["a short conversation", { size: 5000 }, "full"],
    ["a conversation of a few snapshots", { size: 200_000 }, "full"],
    ["one whose cache costs more to read", { size: 700_000 }, "snapshot"],
    ["the same, with no prices", { size: 700_000, model: { cost: undefined } }, "snapshot"],
    [
      "thinking and eight tool steps",
      { size: 100_000, model: { reasoning: true }, steps: Array(8).fill(toolStep) },
      "snapshot",
    ],
    ["a later hook changes the messages", { size: 200_000, ...stamper("context_with_system") }, "snapshot"],
  ]) {
    test(`auto costs at most 1.25 snapshots: ${name}`, async (t) => {
      const { rpc: open, last } = await billed(t, options);
      const rpc = open("--thinking", "high");
      await rpc.turn("the task");
      await rpc.btw("--snapshot why?");
      const snapshot = last().price;
      await rpc.btw("why?");
      assert.equal(last().context, context);
      assert.ok(last().price <= 1.25 * snapshot, `${last().price} against ${snapshot}`);
    });
  }

  test("a miss that cannot be foreseen happens once", async (t) => {
    const { rpc: open, last } = await billed(t, { size: 200_000, ...stamper("before_provider_request") });
    const rpc = open();
    const contexts = [];
    for (let turn = 0; turn < 3; turn++) {
      await rpc.turn("go on");
      await rpc.btw("why?");
      contexts.push(last().context);
    }
    assert.deepEqual(contexts, ["full", "snapshot", "snapshot"]);
  });

  test("a thread pays for a cache write only once it goes on, and then reads it", async (t) => {
    const pi = await billed(t, { size: 200_000 });
    const terminal = await pi.terminal();
    for (const [index, question] of ["/btw why?", "and then?", "and so?"].entries()) {
      terminal.type(question);
      await pi.provider.request(index);
    }
    const [first, second, third] = pi.provider.requests;
    assert.deepEqual([first.usage.written, second.usage.written > 0], [0, true]);
    assert.ok(third.price < first.price / 5, `${third.price} against ${first.price}`);
  });

  const explicit = { compat: { supportsExplicitPromptCacheMode: true } };
  for (const [api, model] of [["anthropic-messages"], ["openai-responses", explicit]]) {
    for (const [route, flag, extensions] of [
      ["direct", "--snapshot", [root]],
      ["pi", "--snapshot", [root, fixture("through-pi.ts")]],
      ["pi", "--full", [root]],
    ]) {
      test(`${api}, ${route}, ${flag}: after its first question, 80% of a thread is read from the cache`, async (t) => {
        const search = (query) => (call) => call.callTool("search_conversation", { query });
        const read = (call) => call.callTool("read", { path: "Dockerfile" });
        const turn = (number) => [flag === "--full" ? read : search(`step ${number}`), (call) => call.say("So.").end()];
        const steps = [(call) => call.say("Done.").end(), ...[1, 2, 3, 4, 5].flatMap(turn)];
        const pi = await billed(t, { api, model, extensions, size: 200_000, steps });
        const terminal = await pi.terminal();
        await terminal.submit("the task");
        await terminal.sees("Done.");
        await terminal.loses("Working");
        for (const [index, question] of [`/btw ${flag} why?`, "and?", "so?", "then?", "well?"].entries()) {
          terminal.type(question);
          await pi.provider.request(2 * index + 2);
        }
        const [, first, ...rest] = pi.provider.requests;
        assert.equal(first.route, route);
        if (flag === "--snapshot") assert.equal(first.usage.written, 0);
        const later = rest.slice(1).map(({ usage }) => usage);
        const sum = (part) => later.reduce((total, usage) => total + usage[part], 0);
        const share = sum("cached") / (sum("cached") + sum("written") + sum("input"));
        t.diagnostic(`${Math.round(share * 100)}% read`);
        assert.ok(share >= 0.8, JSON.stringify(later));
      });
    }
  }
});
