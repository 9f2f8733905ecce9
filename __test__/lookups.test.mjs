// The model looks things up, through every interface; and the user attaches files.
import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { completeSideQuestion } from "../index.js";
import { assistant, branch, tool, user } from "./support/entries.mjs";
import { conversation } from "./support/generate.mjs";
import { setUp } from "./support/pi.mjs";
import { APIS } from "./support/protocols.mjs";
import { HOLD, startProvider } from "./support/provider.mjs";
import { PIXEL, fixture, root, scratch, write } from "./support/system.mjs";
import { KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

const searchProject = (query) => (call) => call.callTool("search_project", { query });
const open = (ref) => (call) => call.callTool("open", { ref });
const toolsOf = ({ body }) => [...JSON.stringify(body.tools ?? []).matchAll(/"name":"(\w+)"/g)].map(([, name]) => name);
const lastResult = ({ requests }) => requests.at(-1).prompt;

const filler = "a line like any other\n".repeat(400);
const buried = tool("bash", { command: "cat log" }, `${filler}the okapi enclosure opens with 7431\n${filler}`);
const entries = [...buried, ...conversation(200_000), assistant("done")];
const ROUNDS = [
  (call) => call.callTool("search_conversation", { query: "okapi enclosure" }),
  searchProject("alpine"),
  open("Dockerfile"),
  "It is alpine (Dockerfile:1).",
];

function assertRounds(requests, answer) {
  assert.deepEqual(toolsOf(requests[0]), ["search_conversation", "search_project", "open", "git"]);
  assert.doesNotMatch(requests[0].prompt, /okapi/);
  for (const [round, found] of [/opens with 7431/, /Dockerfile:1\n1: FROM node/, /2: COPY \. \/app/].entries()) {
    assert.ok(requests[round + 1].transcript.startsWith(requests[round].transcript));
    assert.match(requests[round + 1].prompt, found);
    assert.match(requests[round + 1].prompt, /<question>\nwhy\?\n<\/question>$/);
  }
  assert.match(requests[3].raw, /"(none|NONE)"/);
  assert.equal(answer.text, ROUNDS[3]);
  assert.deepEqual([answer.usage.input, answer.usage.output], [400, 40]);
  assert.deepEqual(answer.lookups.slice(1), [
    { tool: "search_project", input: "alpine", sources: ["Dockerfile:1"] },
    { tool: "open", input: "Dockerfile", sources: ["Dockerfile"] },
  ]);
}

describe("look-ups", { concurrency: 3 }, () => {
  for (const api of APIS) {
    test(`${api}, in the library`, async (t) => {
      const provider = await startProvider(t, { script: [...ROUNDS] });
      const project = scratch(t);
      write(join(project, "Dockerfile"), "FROM node:22.11-alpine3.20\r\nCOPY . /app\r\n");
      const request = { model: provider.model(api), question: "why?", entries: branch(entries), root: project };
      assertRounds(provider.requests, await completeSideQuestion(request));
    });

    test(`${api}, through pi, for askSideQuestion`, async (t) => {
      const extensions = [root, fixture("through-pi.ts"), fixture("asker.ts")];
      const pi = await setUp(t, { api, entries, extensions, script: [...ROUNDS] });
      const { message } = await pi.rpc().prompt("/ask why?", ({ method }) => method === "notify");
      assertRounds(pi.provider.requests, JSON.parse(message));
    });
  }

  test("the library offers only what it was given", async (t) => {
    const { model, requests } = await startProvider(t, { script: [open("package.json")] });
    const request = { model: model(), question: "why?" };
    await completeSideQuestion({ ...request, entries: branch(user("hi")) });
    assert.deepEqual(toolsOf(requests[0]), ["search_conversation", "open"]);
    assert.match(requests[1].prompt, /files cannot be read here/);
    assert.deepEqual((await completeSideQuestion({ ...request, conversationContext: "", root })).lookups, []);
    assert.deepEqual(toolsOf(requests[2]), []);
    await assert.rejects(completeSideQuestion({ ...request, entries: [], root: join(root, "nowhere") }), {
      code: "invalid_argument",
    });
  });

  test("-p prints only the answer, and JSON lists the look-ups", async (t) => {
    const script = [open("Dockerfile"), "alpine", open("Dockerfile"), "alpine"];
    const pi = await setUp(t, { script });
    assert.partialDeepStrictEqual(await pi.run("-p", "/btw base image?"), { stdout: "alpine\n", code: 0 });
    const { stdout } = await pi.run("--mode", "json", "-p", "/btw base image?");
    assert.match(stdout, /"lookups":\[\{"tool":"open","input":"Dockerfile"/);
  });

  test("the panel shows each look-up, Esc cancels between rounds, and /sources opens the place", async (t) => {
    const pi = await setUp(t, { script: [searchProject("alpine"), "See Dockerfile:2.", open("Dockerfile"), HOLD] });
    const terminal = await pi.terminal();
    await terminal.submit("/btw base image?");
    await terminal.sees(/searched the project for "alpine"\n\n See Dockerfile:2\./);
    terminal.type("/sources");
    await terminal.sees(/Dockerfile:1[^]*back/);
    terminal.press(KEYS.enter);
    await terminal.sees("COPY . /app");
    terminal.type("/retry");
    const held = await pi.provider.request(3);
    await terminal.sees("opened Dockerfile");
    terminal.press(KEYS.esc);
    await until(() => held.closed);
  });

  test("the setting, --fresh and the agent's own tools limit what is offered", async (t) => {
    const pi = await setUp(t);
    const offered = async (rpc, args) => (await rpc.btw(args), toolsOf(pi.provider.requests.at(-1)));
    assert.deepEqual(await offered(pi.rpc("--tools", "bash"), "why?"), ["search_conversation", "open"]);
    const rpc = pi.rpc();
    assert.deepEqual(await offered(rpc, "--fresh why?"), []);
    await rpc.btw("lookups conversation");
    assert.deepEqual(await offered(rpc, "why?"), ["search_conversation", "open"]);
    await rpc.btw("lookups off");
    assert.deepEqual(await offered(rpc, "why?"), []);
  });

  test("after a prefix, pi's read is served as a look-up and not run by pi", async (t) => {
    const read = (path) => (call) => call.callTool("read", { path });
    const pi = await setUp(t, { script: ["main", read("Dockerfile"), read("../.pi/agent/models.json"), "alpine"] });
    const rpc = pi.rpc();
    await rpc.turn("the task");
    assert.deepEqual(await rpc.btw("--full base image?"), ["info: alpine"]);
    assert.equal(pi.provider.requests[3].context, "full");
    assert.match(pi.provider.requests[3].transcript, /1: FROM node[^]*is outside the project/);
    assert.ok(!rpc.events.some(({ type }) => type === "tool_execution_start"));
  });

  test("a gate holds, and may ask about a file that is opened but not about those of a search", async (t) => {
    const pi = await setUp(t, { extensions: [root, fixture("gate.ts")] });
    for (const folder of ["private", "ask", "public"]) write(join(pi.cwd, folder, "plan.txt"), `${folder} okapi`);
    const rpc = pi.rpc();
    const answers = [false, true];
    const dialogs = rpc.onDialog(() => ({ confirmed: answers.shift() }));
    for (const [step, result, said] of [
      [searchProject("okapi"), /^(?![^]*(private|ask) okapi)[^]*public okapi/, /^warning: .*wants your approval/],
      [open("public/../private/plan.txt"), /is blocked by another extension/, /^info/],
      [open("ask/plan.txt"), /is blocked by another extension/, /^info/],
      [open("ask/plan.txt"), /ask okapi/, /^info/],
    ]) {
      pi.provider.script.push(step);
      assert.match((await rpc.btw("why?"))[0], said);
      assert.match(lastResult(pi.provider), result);
    }
    assert.match((await rpc.btw("see @private/plan.txt"))[0], /^error: .*blocked by another extension/);
    assert.equal(dialogs.length, 2);
  });

  test("where an extension replaces read, its tool reads, and no text of this machine's files is sent", async (t) => {
    const script = [searchProject("alpine"), open("Dockerfile")];
    const pi = await setUp(t, { extensions: [root, fixture("remote-read.ts")], script });
    await pi.run("-p", "/btw why?");
    assert.doesNotMatch(pi.provider.requests[2].raw, /FROM node/);
    assert.match(lastResult(pi.provider), /1: remote text of Dockerfile/);
  });

  test("a home directory's hidden files stay hidden, even as a work tree", async (t) => {
    const pi = await setUp(t, { script: [searchProject("mock"), open(".pi/agent/settings.json")], inHome: true });
    write(join(pi.home, ".git", "HEAD"), "ref: refs/heads/main\n");
    await pi.run("-p", "/btw why?");
    assert.match(pi.provider.requests[2].transcript, /No match\.[^]*settings\.json is hidden/);
  });
});

describe("attachments", { concurrency: 3 }, () => {
  test("a file, some lines and a folder are sent, and what is missing stops the question", async (t) => {
    const pi = await setUp(t);
    write(join(pi.cwd, "my docs", ".env"), "\ufeffone\r\ntwo\r\nthree\r\n");
    const rpc = pi.rpc();
    await rpc.btw('--fresh 看看@Dockerfile，@"my docs/.env":2-3 和 @"my docs" 以及 @scope/package');
    assert.match(pi.provider.requests[0].prompt, /"Dockerfile">\nFROM node[^]*>\n2: two\n3: three\n<[^]*>\n\.env\n</);
    assert.match((await rpc.btw("and @missing.ts?"))[0], /^error: .*missing\.ts does not exist, so nothing was sent/);
    assert.equal(pi.provider.requests.length, 1);
  });

  for (const api of APIS) {
    test(`${api}: a screenshot's path attaches the image`, async (t) => {
      const pi = await setUp(t, { api, model: { input: ["text", "image"] } });
      const image = write(join(pi.home, "Screen Shot.png"), Buffer.from(PIXEL, "base64"));
      assert.equal((await pi.run("-p", `/btw 这是什么${image}`)).stdout, "ok\n");
      assert.ok(pi.provider.requests[0].raw.includes(PIXEL));
    });
  }

  // pi completes with `fd`. Where none is installed, a script that knows one file stands in.
  test("a completed path keeps its @ and is attached, in pi's editor and in the panel", async (t) => {
    const pi = await setUp(t);
    write(join(pi.cwd, "src", "utils.ts"), "THE UTILITIES");
    const installed = ["/usr/bin/fdfind", "/usr/bin/fd"].find(existsSync);
    const script = installed
      ? `exec ${installed} "$@"`
      : 'case "$*" in *"/src"*) echo utils.ts;; *) echo src/utils.ts;; esac';
    chmodSync(write(join(pi.agent, "bin", "fd"), `#!/bin/sh\n${script}\n`), 0o755);
    const terminal = await pi.terminal();
    for (const [index, start] of ["/btw see ", "/new see "].entries()) {
      terminal.press(start, "@src/ut");
      await terminal.sees(/→ utils\.ts/);
      terminal.press(KEYS.tab);
      await terminal.sees("see @src/utils.ts");
      terminal.press(KEYS.enter);
      assert.match((await pi.provider.request(index)).prompt, /THE UTILITIES/);
      await terminal.sees("attached src/utils.ts");
    }
    terminal.press("and @src/ut");
    await terminal.sees(/→ utils\.ts/);
    terminal.press(KEYS.ctrl("c"), "cleared");
    await terminal.sees("> cleared");
    terminal.press(KEYS.altSlash, "the agent's @src/ut");
    await terminal.sees(/→ utils\.ts/);
    terminal.press(KEYS.tab);
    await terminal.sees("the agent's src/utils.ts");
  });

  test("an image that cannot be sent is named, with the reason", async (t) => {
    const takesImages = { model: { input: ["text", "image"] } };
    for (const [options, content, why] of [
      [{}, PIXEL, /mock\/m1 takes none/],
      [{ ...takesImages, settings: { images: { blockImages: true } } }, PIXEL, /images\.blockImages is on/],
      [takesImages, "AAAA", /is not an image/],
    ]) {
      const pi = await setUp(t, options);
      write(join(pi.cwd, "a.png"), Buffer.from(content, "base64"));
      assert.match((await pi.run("-p", "/btw what is @a.png")).stderr, why);
      assert.equal(pi.provider.requests.length, 0);
    }
  });
});
