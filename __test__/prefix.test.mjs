// The cached prefix, and the choice between it and a snapshot.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { WebSocketServer } from "ws";
import { assistant, user } from "./support/entries.mjs";
import { conversation } from "./support/generate.mjs";
import { setUp } from "./support/pi.mjs";
import { fixture, root, write } from "./support/system.mjs";
import { APIS, protocols } from "./support/protocols.mjs";
import { HOLD } from "./support/provider.mjs";
import { KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const cached =
  (tokens, reply = (call) => call.say("main reply").end()) =>
  (call) =>
    reply(call.fromCache(tokens));
const contextOf = (call) => call.context;

/** The side request is the main one with messages added. Only the cache marker may have moved to the new end. */
function assertExtends(side, main) {
  const unmarked = (message) => {
    const plain = JSON.parse(JSON.stringify(message, (key, value) => (key === "cache_control" ? undefined : value)));
    return typeof plain.content === "string" ? { ...plain, content: [{ type: "text", text: plain.content }] } : plain;
  };
  const rest = ({ body: { messages: _m, input: _i, contents: _c, ...fields } }) => JSON.stringify(fields);
  assert.ok(main.body.tools.length > 0);
  assert.equal(rest(side), rest(main));
  assert.equal(
    JSON.stringify(side.messages.slice(0, main.messages.length).map(unmarked)),
    JSON.stringify(main.messages.map(unmarked)),
  );
}

async function afterTurn(t, options) {
  const pi = await setUp(t, { script: [cached(5000)], ...options, model: { cost, ...options?.model } });
  const rpc = pi.rpc();
  await rpc.turn("the task");
  const choice = async (args = "why?") => (await rpc.btw(args), contextOf(pi.provider.requests.at(-1)));
  return { ...pi, rpc, choice, requests: pi.provider.requests };
}

describe("the cached prefix", { concurrency: 3 }, () => {
  for (const api of APIS) {
    test(`${api}: it is the main request, as other extensions shaped it, and the next one is unchanged`, async (t) => {
      const options = {
        api,
        entries: [user("PRUNE this"), assistant("PRUNE that")],
        extensions: [root, fixture("shaper.ts")],
        model: { reasoning: true },
      };
      const [asked, control] = await Promise.all(
        [1, 2].map(() => afterTurn(t, { ...options, script: [cached(5000)] })),
      );
      assert.deepEqual(await asked.rpc.btw("why?"), ["info: ok"]);
      const [main, side] = asked.requests;
      assertExtends(side, main);
      assert.match(side.raw, /FORCED PROMPT/);
      assert.doesNotMatch(side.raw, /PRUNE/);
      assert.match(JSON.stringify(side.messages.slice(main.messages.length)), /main reply.*Side question.*why\?/);

      await Promise.all([asked, control].map(({ rpc }) => rpc.turn("next")));
      assert.equal(asked.requests[2].raw, control.requests[1].raw);
    });

    test(`${api}: in the middle of a turn, the unanswered call follows as text`, async (t) => {
      const pi = await setUp(t, {
        api,
        model: { cost },
        script: [cached(5000, (call) => call.callTool("bash", { command: "echo out-$((2+2)); sleep 60" }))],
      });
      const rpc = pi.rpc();
      await rpc.prompt("the task", (event) => JSON.stringify(event).includes("out-4"));
      await rpc.btw("stuck?");
      const [main, side] = pi.provider.requests;
      assertExtends(side, main);
      assert.equal(side.messages.length, main.messages.length + 1);
      assert.match(side.prompt, /§\d call.*\nbash\(command: echo[^]*\(in progress\)\nout-4[^]*stuck\?$/);
    });
  }

  test("tools that pi hides from the main request stay hidden", async (t) => {
    const { choice, requests } = await afterTurn(t, { extensions: [root, fixture("hider.ts")] });
    assert.equal(await choice(), "full");
    assert.doesNotMatch(JSON.stringify(requests[0].body.tools), /"name":"bash"/);
    assertExtends(requests[1], requests[0]);
  });

  for (const [why, options] of Object.entries({
    "no cache was reported": { script: [cached(0)] },
    "the model differs": { btw: { model: "mock/m2" } },
    "the thinking level differs": { model: { reasoning: true }, btw: { thinkingLevel: "high" } },
    "btw.json says so": { btw: { context: "snapshot" } },
  })) {
    test(`a snapshot is used when ${why}`, async (t) => {
      assert.equal(await (await afterTurn(t, options)).choice(), "snapshot");
    });
  }

  test("a flag chooses for one question", async (t) => {
    const { choice } = await afterTurn(t);
    assert.deepEqual(
      [await choice("--snapshot why?"), await choice("--fresh why?"), await choice()],
      ["snapshot", "fresh", "full"],
    );
  });

  test("after an edit, auto takes a snapshot and full does not send what was removed", async (t) => {
    const { choice, rpc, requests } = await afterTurn(t, {
      entries: [user("FORGET this"), assistant("noted")],
      extensions: [root, fixture("forgetter.ts")],
    });
    assert.deepEqual([await choice(), await choice("--full why?")], ["snapshot", "full"]);
    assert.match(requests[0].raw, /FORGET/);
    assert.doesNotMatch(requests[1].raw + requests[2].raw, /FORGET/);
    await rpc.turn("next");
    assert.deepEqual(requests[2].messages.slice(0, -1), requests[3].messages.slice(0, -1));
  });

  test("matching history from before a compaction follows the prefix", async (t) => {
    const entries = [
      user("the vault code is 7431"),
      user("unrelated chatter"),
      user("more"),
      user("and more"),
      { type: "compaction", summary: "Talked.", firstKeptEntryId: "e5", tokensBefore: 9 },
    ];
    const { choice, requests } = await afterTurn(t, { entries });
    assert.equal(await choice("vault code?"), "full");
    assert.doesNotMatch(requests[0].raw, /7431/);
    assert.match(requests[1].prompt, /\(earlier\)\nthe vault code is 7431/);
  });

  test("a reply that is only a tool call is asked again with a snapshot, and the tool is not run", async (t) => {
    const { rpc, requests } = await afterTurn(t, {
      script: [cached(5000), (call) => call.callTool("bash", { command: "true" }), "from a snapshot"],
    });
    assert.deepEqual(await rpc.btw("why?"), ["info: from a snapshot"]);
    assert.deepEqual(requests.slice(1).map(contextOf), ["full", "snapshot"]);
    assert.ok(!rpc.events.some((event) => event.type === "tool_execution_start"));
  });

  test("where full does not fit, it says so and uses a snapshot", async (t) => {
    const script = [cached(20_000), "one", cached(100), (call) => call.fail(400, "prompt is too long"), "two"];
    const { rpc } = await afterTurn(t, {
      script,
      model: { contextWindow: 24_000 },
      settings: { compaction: { enabled: false } },
    });
    assert.match((await rpc.btw("--full why?")).join(), /^warning: .*does not fit.*,info: one$/);
    await rpc.turn("next");
    assert.match((await rpc.btw("--full why?")).join(), /^warning: .*does not fit.*,info: two$/);
  });

  test("a snapshot for an 8,192-token model leaves room for the answer through pi, and is halved on overflow", async (t) => {
    const script = [(call) => call.fail(400, "request exceeds the available context size"), "fits"];
    const extensions = [root, fixture("through-pi.ts")];
    const pi = await setUp(t, { script, extensions, entries: conversation(200_000), model: { contextWindow: 8192 } });
    assert.equal((await pi.run("-p", "/btw why?")).stdout, "fits\n");
    const [first, second] = pi.provider.requests;
    assert.ok(first.prompt.length > 3000 && second.prompt.length < first.prompt.length * 0.55);
    assert.ok(first.body.max_completion_tokens >= 1000);
  });

  test("images.blockImages holds", async (t) => {
    const image = { type: "image", mimeType: "image/png", data: "SU1BR0VEQVRB" };
    const entries = [user([{ type: "text", text: "see" }, image, image]), assistant("seen")];
    const { choice, requests } = await afterTurn(t, {
      entries,
      model: { input: ["text", "image"] },
      settings: { images: { blockImages: true } },
    });
    assert.equal(await choice(), "full");
    assertExtends(requests[1], requests[0]);
    assert.doesNotMatch(requests[1].raw, /SU1BR0VEQVRB/);
  });

  test("Anthropic's message thread is neither used nor replaced", async (t) => {
    const options = {
      api: "anthropic-messages",
      model: { compat: { supportsMessageThreads: true } },
      extensions: [root, fixture("shaper.ts")],
    };
    const [asked, control] = await Promise.all([1, 2].map(() => afterTurn(t, { ...options, script: [cached(5000)] })));
    assert.equal(await asked.choice(), "full");
    await Promise.all([asked, control].map(({ rpc }) => rpc.turn("next")));
    assert.equal(asked.requests[1].body.thread, undefined);
    assert.equal(control.requests[1].body.thread.type, "continue");
    assert.equal(asked.requests[2].raw, control.requests[1].raw);
  });

  test("Codex's WebSocket and its continuation are left to the main conversation", async (t) => {
    const claims = { "https://api.openai.com/auth": { chatgpt_account_id: "account" } };
    const config = { apiKey: `header.${btoa(JSON.stringify(claims))}.signature` };
    const pi = await setUp(t, {
      api: "openai-codex-responses",
      config,
      model: { cost },
      settings: { transport: "websocket-cached" },
    });
    const [protocol, frames] = [protocols["openai-responses"], []];
    const events =
      protocol.start() + protocol.text("main") + protocol.end("stop", { input: 1, output: 1, cached: 900 }, "main");
    new WebSocketServer({ server: pi.provider.server }).on("connection", (socket) =>
      socket.on("message", (frame) => {
        frames.push(JSON.parse(frame));
        for (const [, event] of events.matchAll(/^data: (.*)/gm)) socket.send(event);
      }),
    );
    const rpc = pi.rpc();
    await rpc.turn("the task");
    assert.deepEqual([await rpc.btw("why?"), await rpc.btw("--snapshot why?")], [["info: ok"], ["info: main"]]);
    await rpc.turn("next");
    const [main, snapshot, next] = frames;
    assert.equal(pi.provider.requests[0].body.prompt_cache_key, main.prompt_cache_key);
    assert.deepEqual(
      [snapshot.previous_response_id, next.previous_response_id, next.input.length],
      [undefined, "r1", 1],
    );
  });

  test("in the panel, /retry --full asks again and /sent shows the prefix; instructions reach a snapshot", async (t) => {
    const pi = await setUp(t, { script: ["main reply", "short", HOLD] });
    write(join(pi.cwd, "AGENTS.md"), "Always use tabs.");
    const terminal = await pi.terminal();
    await terminal.submit("the task");
    await terminal.sees("main reply");
    await terminal.submit("/btw why?");
    await terminal.sees(/short\n m1 · \d\.\d s/);
    assert.ok(
      pi.provider.requests[1].prompt.includes("Always use tabs.") && pi.provider.requests[1].prompt.includes(pi.cwd),
    );
    terminal.type("/retry --full");
    cached(900, (call) => call.say("long").end())(await until(() => pi.provider.requests[2]));
    await terminal.sees(/long\n m1 · /);
    terminal.type("/sent");
    await terminal.sees("sent to the model");
    terminal.press(KEYS.end);
    await terminal.sees(/━━ assistant\n main reply\n ━━ user\n <now>[^]*Side question/);
  });
});
