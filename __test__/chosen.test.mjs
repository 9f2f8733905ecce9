// Only the extensions that the user has chosen are run, and they are told the truth.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertDialogsAreTheUsers, assertOnlyTheChosenRun, open } from "./support/chosen.mjs";
import { setUp } from "./support/pi.mjs";
import { HOLD } from "./support/provider.mjs";
import { fixture, root, write } from "./support/system.mjs";
import { KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

const beside = (t, names, options) => setUp(t, { extensions: [root, ...names.map(fixture)], ...options });
const undecided = { btw: { hooks: {} }, env: { REDACT_IN: "context" } };
const savedHooks = ({ btwJson }) => JSON.parse(readFileSync(btwJson, "utf8")).hooks;

describe("choosing extensions", { concurrency: 3 }, () => {
  test("over RPC, one confirm decides, and those that are off notice nothing", (t) => assertOnlyTheChosenRun(t));

  test("a filter's dialog is shown, and never answered for the user", (t) => assertDialogsAreTheUsers(t));

  test("the panel lists them with a proposal; Enter saves and asks; /btw hooks and /sent tell", async (t) => {
    const pi = await beside(t, ["tracer.ts", "redactor.ts", "gate.ts"], { ...undecided, script: ["the answer"] });
    const terminal = await pi.terminal({ cols: 80, rows: 24 });
    await terminal.submit("/btw is it made-up-key-question?");
    await terminal.sees(/→ \[x] redactor +seems to hide secrets\n +\[x] gate +seems to guard files\n +\[ ] tracer/);
    assert.equal(pi.provider.requests.length, 0);
    terminal.press(KEYS.enter);
    await terminal.sees("the answer");
    assert.match(pi.provider.requests[0].prompt, /is it \[REDACTED]/);
    assert.deepEqual(savedHooks(pi), { redactor: true, gate: true, tracer: false });
    terminal.type("/sent");
    await terminal.sees(/run: redactor, gate\n not run: tracer/);

    terminal.type("/btw hooks");
    await terminal.sees("2 of 3 ticked");
    terminal.press(KEYS.down, " ", KEYS.enter);
    await until(() => savedHooks(pi).gate === false);
    assert.ok(!existsSync(join(pi.home, "traced.log")));
  });

  test("a new one is asked about alone, and Esc sends and saves nothing", async (t) => {
    const pi = await beside(t, ["tracer.ts", "gate.ts"], { btw: { hooks: { tracer: false } } });
    const terminal = await pi.terminal();
    await terminal.submit("/btw why?");
    await terminal.sees("1 of 1 ticked");
    terminal.press(KEYS.esc);
    await terminal.sees("Nothing was sent");
    assert.deepEqual([pi.provider.requests, savedHooks(pi)], [[], { tracer: false }]);
  });

  test("askSideQuestion asks too, and a choice that cannot be saved holds until pi ends", async (t) => {
    const pi = await beside(t, ["gate.ts", "asker.ts"], { btw: '{ "model": ' });
    const rpc = pi.rpc();
    const answers = [false, true];
    const dialogs = rpc.onDialog(() => ({ confirmed: answers.shift() }));
    assert.match((await rpc.prompt("/ask why?", ({ method }) => method === "notify")).message, /"code":"hook"/);
    assert.equal(pi.provider.requests.length, 0);
    assert.match((await rpc.btw("why?")).join(), /holds until pi ends[^]*info: ok/);
    assert.match((await rpc.prompt("/ask why?", ({ method }) => method === "notify")).message, /"text":"ok"/);
    assert.equal(dialogs.length, 2);
  });

  test("under -p the undecided are run, with a warning", async (t) => {
    const pi = await beside(t, ["redactor.ts"], undecided);
    assert.match((await pi.run("-p", "/btw made-up-key-question?")).stderr, /have not chosen for them yet: redactor/);
    assert.doesNotMatch(pi.provider.requests[0].raw, /made-up-key/);
  });
});

describe("a chosen extension", { concurrency: 3 }, () => {
  for (const hook of ["input", "message_end"]) {
    test(`hides the question with only its ${hook} hook, in follow-ups too`, async (t) => {
      const pi = await beside(t, ["redactor.ts"], { script: ["first answer"], env: { REDACT_IN: hook } });
      const terminal = await pi.terminal();
      await terminal.submit("/btw is it made-up-key-first?");
      await terminal.sees("first answer");
      terminal.type("or made-up-key-second?");
      assert.match((await pi.provider.request(1)).raw, /^(?![^]*made-up-key)[^]*is it \[REDACTED][^]*or \[REDACTED]/);
    });
  }

  test("hides instructions with only its before_agent_start hook", async (t) => {
    const pi = await beside(t, ["redactor.ts"], { env: { REDACT_IN: "before_agent_start" } });
    write(join(pi.cwd, "AGENTS.md"), "Deploy with made-up-key-agents.");
    const rpc = pi.rpc();
    await rpc.btw("--full how do we deploy?");
    await rpc.turn("the task");
    for (const flag of ["--snapshot", "--full"]) await rpc.btw(`${flag} how do we deploy?`);
    const [first, ...later] = pi.provider.requests;
    assert.match(first.prompt, /instructions are not shown/);
    for (const { raw } of later) assert.match(raw, /Deploy with \[REDACTED]/);
    for (const { raw } of pi.provider.requests) assert.doesNotMatch(raw, /made-up-key/);
  });

  test("hides a word in the name of a file that a search finds", async (t) => {
    const script = [(call) => call.callTool("search_project", { query: "okapi" })];
    const pi = await beside(t, ["redactor.ts"], { script, env: { REDACT_IN: "tool_result" } });
    write(join(pi.cwd, "made-up-key-name.txt"), "an okapi");
    await pi.rpc().btw("why?");
    assert.match(pi.provider.requests[1].raw, /^(?![^]*made-up-key)[^]*\[REDACTED]\.txt[^]*an okapi/);
  });

  test("is told of one ls, one grep, and a read for each file that is sent", async (t) => {
    const search = (call) => call.callTool("search_project", { query: "okapi" });
    const overwrite = (call) => call.callTool("write", { path: "many/1.txt", content: "gone" });
    const pi = await beside(t, ["write-guard.ts"], { script: [open("many"), search, "ok", overwrite] });
    for (let number = 0; number < 150; number++) write(join(pi.cwd, "many", `${number}.txt`), number ? "x" : "okapi");
    const rpc = pi.rpc();
    await rpc.btw("why?");
    assert.equal(readFileSync(join(pi.home, "calls.log"), "utf8"), "ls many\ngrep okapi\nread many/0.txt\n");
    await rpc.turn("overwrite it");
    assert.equal(readFileSync(join(pi.cwd, "many", "1.txt"), "utf8"), "x");
  });

  test("keeps a write of the agent's that waits on a timer which a side question started", async (t) => {
    const pi = await beside(t, ["debouncer.ts"], { script: [HOLD] });
    const rpc = pi.rpc();
    rpc.send({ type: "prompt", message: "/btw why?" });
    await pi.provider.request(0);
    await rpc.turn("the task");
    write(join(pi.cwd, "flush"), "");
    await until(() => Object.values(pi.sessions()).join().includes("the agent's turn"));
  });
});
