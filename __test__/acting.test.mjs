// Acting on an answer: telling the agent, stopping it and forking; and what hosts without a panel can do.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assistant, tool, user } from "./support/entries.mjs";
import { setUp } from "./support/pi.mjs";
import { APIS } from "./support/protocols.mjs";
import { HOLD } from "./support/provider.mjs";
import { PIXEL, fixture, piCommand, root, run, write } from "./support/system.mjs";
import { ANSWERED, KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

/** The command outlives a pi that is killed, so it also ends when the test's folder is removed. */
const waitForFile = (call) =>
  call.callTool("bash", { command: "echo waiting-$((1+1)); until [ -e go -o ! -d $PWD ]; do sleep 0.1; done" });
const OLD = [user("one ".repeat(500)), assistant("first"), user("two"), assistant("second")];

/** A side question has been answered while the agent's command runs. */
async function answeredMidRun(t, { script = [], question = "is this right?", ...options } = {}) {
  const pi = await setUp(t, { script: [waitForFile, "No: SIDE ANSWER", ...script], ...options });
  write(join(pi.cwd, "a.png"), Buffer.from(PIXEL, "base64"));
  const terminal = await pi.terminal();
  await terminal.submit("do the work");
  await terminal.sees("waiting-2");
  await terminal.submit(`/btw ${question}`);
  await terminal.sees(ANSWERED);
  return { ...pi, terminal };
}

async function compacting(t) {
  const pi = await setUp(t, { entries: OLD, settings: { compaction: { keepRecentTokens: 1 } }, script: [HOLD] });
  const terminal = await pi.terminal();
  await terminal.submit("/compact");
  const summary = await pi.provider.request(0);
  terminal.press(KEYS.altSlash, "/tell use pnpm", KEYS.enter);
  await terminal.sees(/main: compacting[^]*when the compaction ends/);
  return { ...pi, terminal, summary };
}

describe("telling the agent", { concurrency: 3 }, () => {
  test("/tell steers with exactly its text, after the running call", async (t) => {
    const { terminal, provider, cwd } = await answeredMidRun(t);
    terminal.type("/tell use pnpm, see @Dockerfile");
    await terminal.sees(/Steering: use pnpm[^]*gets it when bash ends/);
    write(join(cwd, "go"), "");
    const next = await provider.request(2);
    assert.equal(next.prompt, "use pnpm, see @Dockerfile");
    assert.doesNotMatch(next.raw, /SIDE ANSWER|is this right/);
  });

  test("/tell alone drafts into the line, and /stop ends the call before the text goes", async (t) => {
    const { terminal, provider } = await answeredMidRun(t, { script: ["Use pnpm instead."] });
    terminal.type("/tell");
    await terminal.sees("> /tell Use pnpm instead.");
    assert.match(provider.requests[2].transcript, /SIDE ANSWER[^]*Write the message/);
    terminal.press(KEYS.ctrl("c"), "/stop not that way", KEYS.enter);
    await until(() => provider.requests.at(-1).prompt === "not that way");
    assert.match(provider.requests.at(-1).raw, /^(?![^]*pnpm)[^]*aborted/);
  });

  test("during a compaction it waits, and then starts a turn", async (t) => {
    const { provider, summary } = await compacting(t);
    summary.say("The summary.").end();
    await until(() => provider.requests.at(-1).prompt === "use pnpm");
  });

  test("if the session ends first, the text is in pi's editor", async (t) => {
    const { terminal, provider } = await compacting(t);
    terminal.press(KEYS.altSlash);
    await terminal.submit("/new");
    await terminal.sees("New session");
    await until(
      () => /─\nuse pnpm\n─/.test(terminal.screen) || provider.requests.at(-1).prompt === "use pnpm",
      () => terminal.screen,
    );
  });
});

describe("/fork", { concurrency: 3 }, () => {
  for (const api of APIS) {
    test(`${api}: mid-run, it leaves the session alone, and its next request is whole`, async (t) => {
      const options = { api, model: { input: ["text", "image"] }, question: "--model m2 is @Dockerfile like @a.png?" };
      const pi = await answeredMidRun(t, options);
      const before = pi.sessions();
      pi.terminal.type("/fork");
      await pi.terminal.sees(/pi --session[^]*btw: forked/);
      assert.doesNotMatch(pi.terminal.screen, /Switch/);
      const [[name, text], ...others] = Object.entries(pi.sessions()).filter(([name]) => !(name in before));
      assert.partialDeepStrictEqual([others.length, pi.sessions()], [0, before]);
      assert.equal(JSON.parse(text.split("\n")[0]).parentSession, join(pi.home, "sessions", Object.keys(before)[0]));
      assert.match(text, /"name":"btw: is @Dockerfile like @a.png\?"/);

      const opened = await run([...piCommand(), "--session", join(pi.home, "sessions", name), "-p", "go on"], {
        cwd: pi.cwd,
        env: pi.env,
      });
      assert.equal(opened.stdout, "ok\n");
      const next = pi.provider.requests[2];
      assert.match(`${next.url} ${next.body.model}`, /m1/);
      assert.match(next.raw, /do the work[^]*had not ended[^]*FROM node[^]*iVBOR[^]*SIDE ANSWER[^]*go on/);
      write(join(pi.cwd, "go"), "");
    });
  }

  test("when the agent is idle it offers to switch, and /resume shows it under its parent", async (t) => {
    const pi = await setUp(t, { entries: [user("the parent"), assistant("done")], script: ["SIDE ANSWER"] });
    const terminal = await pi.terminal();
    await terminal.submit("/btw why?");
    await terminal.sees(ANSWERED);
    terminal.type("/fork");
    await terminal.sees("Switch to the fork");
    terminal.press(KEYS.down, KEYS.enter);
    await terminal.sees("Resumed session");
    await terminal.submit("/resume");
    await terminal.sees(/the parent.*\n.*└─ btw: why\?/);
  });

  test("in a project where pi has saved nothing yet, and so has made no folder for sessions", async (t) => {
    const pi = await setUp(t, { script: ["SIDE ANSWER"] });
    rmSync(join(pi.home, "sessions"), { recursive: true });
    const terminal = await pi.terminal();
    await terminal.submit("/btw why?");
    await terminal.sees(ANSWERED);
    terminal.type("/fork");
    await terminal.sees("btw: forked");
    assert.match(Object.values(pi.sessions()).join(), /why\?[^]*SIDE ANSWER/);
  });
});

describe("how it is going", { concurrency: 3 }, () => {
  test("the turn's age, the queue, the context and the subagents are told", async (t) => {
    const script = [(call) => call.callTool("subagent", {}), waitForFile];
    const pi = await setUp(t, {
      script,
      extensions: [root, fixture("delegator.ts")],
      model: { contextWindow: 100_000 },
    });
    const rpc = pi.rpc();
    await rpc.prompt("do the work", ({ type }) => type === "tool_execution_update");
    rpc.send({ type: "follow_up", message: "and then this" });
    await until(() => rpc.events.some(({ type }) => type === "queue_update"));
    await rpc.btw("how is it going?");
    assert.match(
      pi.provider.requests[2].prompt,
      /running tools\. This turn began \w+ ago\. Messages .* queued .* 0% full\.\nSubagents:\nstatus: reviewer is running/,
    );
    write(join(pi.cwd, "go"), "");
  });

  test("a second terminal is told that it cannot see the unfinished call", async (t) => {
    const pi = await setUp(t, { entries: [user("build"), tool("bash", { command: "make" }, "")[0]] });
    await pi.run("-p", "/btw how is it going?");
    assert.match(pi.provider.requests[0].prompt, /The call in §\d+ was made .* ago and has no result.*cannot be seen/);
  });
});

describe("without a panel", { concurrency: 3 }, () => {
  test("an RPC host gets the answer as it streams, and can follow up and cancel", async (t) => {
    const pi = await setUp(t, { script: [(call) => call.say("first\nhalf"), (call) => call.say("more")] });
    const rpc = pi.rpc();
    const { widgetLines } = await rpc.prompt("/btw why?", (event) => event.widgetLines?.includes("half"));
    assert.deepEqual(widgetLines, ["› why?", "first", "half"]);
    assert.ok(rpc.events.some(({ statusText }) => statusText === "btw: answering…"));
    pi.provider.requests[0].end();
    await until(() => rpc.events.some(({ message }) => message === "first\nhalf"));
    assert.equal(rpc.events.findLast(({ method }) => method === "setWidget").widgetLines, undefined);

    await rpc.prompt("/btw --continue and then?", (event) => event.widgetLines?.includes("more"));
    assert.match(pi.provider.requests[1].transcript, /why\?[^]*first\nhalf[^]*and then\?/);
    assert.deepEqual(await rpc.btw("cancel"), ["warning: more\n\n[incomplete] The side question was cancelled."]);
    await until(() => pi.provider.requests[1].closed);
  });

  test("under -p, --continue needs history, and says what a restart has lost", async (t) => {
    const pi = await setUp(t, { entries: OLD, btw: { history: true }, script: ["FIRST ANSWER"] });
    assert.match((await pi.run("-p", "/btw --continue and?")).stderr, /no side thread to continue/);
    await pi.run("-p", "@Dockerfile", "/btw what of @Dockerfile?");
    const { stdout, stderr } = await pi.run("-p", "/btw --continue and?");
    assert.deepEqual(
      [stdout, stderr],
      ["ok\n", "btw: The thread's piped input was not saved, so it is not sent again.\n"],
    );
    assert.match(pi.provider.requests[1].prompt, /FIRST ANSWER[^]*name="Dockerfile">\nFROM node[^]*and\?/);
  });

  test("an empty pipe is pointed out", async (t) => {
    const pi = await setUp(t, { command: ["sh", "-c", 'true | "$@"', "sh", ...piCommand()] });
    assert.match((await pi.run("-p", "/btw explain")).stderr, /The pipe into pi was empty/);
  });
});

for (const order of ["before", "after"]) {
  test(`a question behind /new is asked in the new session, with a slow hook ${order} ours`, async (t) => {
    const extensions = order === "before" ? [fixture("slow-exit.ts"), root] : [root, fixture("slow-exit.ts")];
    const pi = await setUp(t, {
      entries: [user("OLD SESSION"), assistant("done")],
      extensions,
      script: ["the answer"],
    });
    const terminal = await pi.terminal();
    await terminal.submit("/new");
    await until(() => existsSync(join(pi.cwd, "ending")));
    await terminal.submit("/btw which session?");
    await terminal.loses("which session?");
    write(join(pi.cwd, "may-end"), "");
    await terminal.sees(/which session\?[^]*the answer/);
    assert.doesNotMatch(pi.provider.requests[0].raw, /OLD SESSION/);
  });
}
