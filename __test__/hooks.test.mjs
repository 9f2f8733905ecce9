// What a main request would hide, no side request sends; and other extensions' hooks can disturb nothing.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { assistant, tool, user } from "./support/entries.mjs";
import { setUp } from "./support/pi.mjs";
import { APIS } from "./support/protocols.mjs";
import { HOLD } from "./support/provider.mjs";
import { SECRETS, assertNothingLeaks, withSecrets } from "./support/secrets.mjs";
import { fixture, root, write } from "./support/system.mjs";
import { KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

const WRITES = [
  "appendEntry",
  "appendUsage",
  "sendMessage",
  "setActiveTools",
  "setLabel",
  "setModel",
  "setSessionName",
  "setThinkingLevel",
  "compact",
  "sendUserMessage",
];
const beside = (t, name, options) => setUp(t, { extensions: [root, fixture(name)], ...options });

describe("other extensions' hooks", { concurrency: 3 }, () => {
  for (const [index, api] of APIS.entries()) {
    test(`${api}: a payload redactor`, (t) =>
      assertNothingLeaks(t, { api, hook: "before_provider_request", redactorFirst: index % 2 === 0 }));
  }
  for (const hook of ["context", "context_with_system"]) {
    for (const redactorFirst of [true, false]) {
      test(`a ${hook} redactor, loaded ${redactorFirst ? "before" : "after"} /btw`, async (t) => {
        await assertNothingLeaks(t, { hook, redactorFirst });
      });
    }
  }

  for (const [hook, redactorFirst] of [
    ["context", false],
    ["context_with_system", true],
    ["context_with_system", false],
    ["before_provider_request", false],
  ]) {
    test(`mid-run, with a warm cache and a ${hook} redactor loaded ${redactorFirst ? "first" : "last"}`, async (t) => {
      const command = "echo made-up-$(echo key)-running then; echo up-$((1+1)); sleep 60";
      const script = [(call) => call.fromCache(900).say("Using made-up-key-reply now.").callTool("bash", { command })];
      const pi = await withSecrets(t, { hook, redactorFirst, script });
      const rpc = pi.rpc();
      await rpc.prompt("go on", (event) => JSON.stringify(event.partialResult ?? "").includes("up-2"));
      for (const flag of ["", "--full", "--snapshot"]) await rpc.btw(`${flag} made-up-key-question?`);
      await rpc.prompt("/ask made-up-key-asked?", ({ method }) => method === "notify");
      assert.equal(pi.provider.requests.length, 5);
      for (const request of pi.provider.requests.slice(1)) {
        assert.match(request.prompt, /\[REDACTED] then\nup-2/);
        assert.doesNotMatch(request.raw, SECRETS);
      }
    });
  }

  for (const [hook, api] of [["context"], ...APIS.map((api) => ["before_provider_request", api])]) {
    test(`a ${api ?? hook} redactor of tool results alone covers compacted history and files`, async (t) => {
      const entries = [
        ...tool("bash", { command: "cat old" }, "the old deploy token is made-up-key-old, on port 7431"),
        user("chatter"),
        { type: "compaction", summary: "Talked.", firstKeptEntryId: "e3", tokensBefore: 9 },
        assistant("Done."),
      ];
      const script = [(call) => call.callTool("open", { ref: "notes.txt" })];
      const pi = await withSecrets(t, { hook, api, entries, script, env: { REDACT_ONLY_RESULTS: "1" } });
      write(join(pi.cwd, "AGENTS.md"), "Be brief.");
      write(join(pi.cwd, "notes.txt"), "log in with made-up-key-file in region north");
      await pi.rpc().btw("deploy token?");
      assert.match(pi.provider.requests[1].transcript, /old deploy token is .*port 7431[^]*log in with .*region north/);
      for (const request of pi.provider.requests) assert.doesNotMatch(request.raw, SECRETS);
    });
  }

  test("a tool_result redactor sees a running tool's output, and files", async (t) => {
    const command = "echo made-up-$(echo key)-running then; echo up-$((1+1)); sleep 60";
    const script = [
      (call) => call.callTool("bash", { command }),
      (call) => call.callTool("open", { ref: "deploy.txt" }),
    ];
    const pi = await withSecrets(t, { hook: "tool_result", script, entries: undefined });
    const rpc = pi.rpc();
    await rpc.prompt("go on", (event) => JSON.stringify(event.partialResult ?? "").includes("up-2"));
    await rpc.btw("why?");
    assert.match(pi.provider.requests[2].transcript, /\[REDACTED] then\nup-2[^]*2: \[REDACTED]\n3: deploy region/);
  });

  test("a running tool's output is withheld where one extension has both tool hooks", async (t) => {
    const command = "echo made-up-$(echo key)-running then; echo up-$((1+1)); sleep 60";
    const script = [(call) => call.callTool("bash", { command })];
    const pi = await withSecrets(t, { hook: "tool_call,tool_result", script, entries: undefined });
    const rpc = pi.rpc();
    await rpc.prompt("go on", (event) => JSON.stringify(event.partialResult ?? "").includes("up-2"));
    assert.match((await rpc.btw("why?"))[0], /^warning: .*output so far was withheld/);
    assert.match(pi.provider.requests[1].prompt, /\(its output so far is withheld\)/);
    assert.doesNotMatch(pi.provider.requests[1].prompt, /key-running|up-2/);
  });

  test("/sent shows a prefix as the payload hooks left it", async (t) => {
    const pi = await withSecrets(t, { hook: "before_provider_request", script: ["an answer"] });
    const terminal = await pi.terminal();
    await terminal.submit("/btw --full why?");
    await terminal.sees("an answer");
    terminal.type("/sent");
    await terminal.sees("after other extensions' hooks");
    terminal.type("/find made-up-key");
    await terminal.sees("no match");
    terminal.press(KEYS.esc);
  });

  test('"hooks": false skips them', async (t) => {
    const pi = await withSecrets(t, { hook: "before_provider_request", btw: { hooks: false } });
    await pi.run("-p", "/btw deploy token?");
    assert.match(pi.provider.requests[0].raw, SECRETS);
  });

  test("what a chosen pruner drops is left out and otherwise recalled, and it writes nothing", async (t) => {
    const note = { type: "custom_message", customType: "plan", content: "the vault is in PLAN MODE", display: false };
    const entries = [user("look"), ...tool("bash", { command: "cat vault" }, "vault code 7431"), note, assistant("ok")];
    const [asked, control] = await Promise.all([1, 2].map(() => beside(t, "pruner.ts", { entries })));
    const [rpc, controlRpc] = [asked.rpc(), control.rpc()];
    await Promise.all([rpc.turn("first"), controlRpc.turn("first")]);
    const before = asked.sessions();
    assert.deepEqual(await rpc.btw("vault code?"), ["info: ok"]);
    assert.match(asked.provider.requests[1].prompt, /^(?![^]*(7431|PLAN MODE))[^]*removed to save room/);
    write(asked.btwJson, { hooks: { pruner: false } });
    await rpc.btw("vault code?");
    assert.match(asked.provider.requests[2].prompt, /vault code 7431/);
    assert.deepEqual(asked.sessions(), before);

    await Promise.all([rpc.turn("next"), controlRpc.turn("next")]);
    const next = ({ provider }) => provider.requests.at(-1).messages.slice(1);
    assert.deepEqual(next(asked), next(control));
    assert.equal(asked.sessions()["saved.jsonl"].match(/"pruner"/g).length, 2);
  });

  test("a hook that reads only the last message sees the question, also after tool results", async (t) => {
    const entries = [user("look"), ...tool("bash", { command: "ls" }, "a.txt"), assistant("ok")];
    const pi = await beside(t, "unruly.ts", { entries });
    assert.match((await pi.rpc().btw("ABORT"))[0], /stopped the request/);
    assert.equal(pi.provider.requests.length, 0);
  });

  test("a hook can make none of pi's writes during a side question", async (t) => {
    const entries = [user("first"), assistant("one"), user("second"), assistant("two")];
    const settings = { compaction: { keepRecentTokens: 1 } };
    const pi = await beside(t, "writer.ts", { entries, settings, model: { reasoning: true } });
    const rpc = pi.rpc();
    const state = async () => {
      await rpc.prompt("/tools", ({ type }) => type === "response");
      return { tools: rpc.events.findLast(({ method }) => method === "notify").message, sessions: pi.sessions() };
    };
    const before = await state();
    for (const name of WRITES) {
      assert.deepEqual(await rpc.btw(`WRITE:${name}`), ["info: ok"]);
      assert.deepEqual(await state(), before, name);
    }
    assert.equal(pi.provider.requests.length, WRITES.length);

    // The same calls outside a side question show that this test would have seen them.
    for (const name of WRITES) {
      const last = await state();
      rpc.send({ type: "prompt", message: `/write WRITE:${name}` });
      await until(async () => !isDeepStrictEqual(await state(), last), name);
    }
  });

  test("a gateway's hooks sign the request, for the side model", async (t) => {
    const pi = await beside(t, "gateway.ts", { btw: { model: "mock/m2" } });
    assert.equal((await pi.run("-p", "/btw why?")).stdout, "ok\n");
    const [{ headers, body }, ...more] = pi.provider.requests;
    assert.deepEqual([headers["x-signed-for"], body.signedFor, more], ["m2", "m2", []]);
  });

  test("a replaced fetch is used, in either load order", async (t) => {
    for (const extensions of [
      [root, fixture("fetcher.ts")],
      [fixture("fetcher.ts"), root],
    ]) {
      const pi = await setUp(t, { extensions });
      await pi.run("-p", "/btw why?");
      assert.equal(pi.provider.requests[0].headers["x-proxied"], "1");
    }
  });

  test("a hook that throws or refuses stops the question, and never the main run", async (t) => {
    const pi = await beside(t, "unruly.ts", { script: [HOLD] });
    const rpc = pi.rpc();
    rpc.send({ type: "prompt", message: "work" });
    const main = await pi.provider.request(0);
    for (const [question, why] of [
      ["THROW", /The context hook of .*unruly\.ts failed \(no licence\)/],
      ["ABORT", /stopped the request/],
      ["SHUTDOWN", /stopped the request/],
      ["DROP", /removed the question/],
    ]) {
      const [said] = await rpc.btw(question);
      assert.match(said, why);
      assert.match(said, /^error: .*nothing was sent\. \/btw hooks/);
    }
    assert.deepEqual(await rpc.btw("STEER"), ["info: ok"]);
    main.say("main reply").end();
    await until(() => rpc.events.some(({ type }) => type === "agent_settled"));
    assert.equal(pi.provider.requests.length, 2);
    assert.match(Object.values(pi.sessions())[0], /main reply/);
    assert.ok(!rpc.events.some(({ type }) => type === "extension_error"));
  });
});
