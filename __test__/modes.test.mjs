// /btw without a terminal: -p, --mode json and RPC.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assistant, user } from "./support/entries.mjs";
import { setUp } from "./support/pi.mjs";
import { piCommand, root, scratch } from "./support/system.mjs";

const entries = [user("remember walrus"), assistant("OLD REPLY")];
const cut = (call) => call.say("half").cut();

describe("without a terminal", { concurrency: 3 }, () => {
  test("the entry file loads by itself and leaves an ordinary prompt alone", async (t) => {
    const pi = await setUp(t, { script: ["2"], extensions: [join(root, "src", "btw.ts")] });
    assert.deepEqual(await pi.run("-p", "what is 1+1", "--no-session"), { stdout: "2\n", stderr: "", code: 0 });
  });

  test("-p prints the answer alone, without control sequences, and makes no session", async (t) => {
    const pi = await setUp(t, { script: [(call) => call.say("a\x1b").say("[2Jb").end()] });
    assert.deepEqual(await pi.run("-p", "/btw why?"), { stdout: "a␛[2Jb\n", stderr: "", code: 0 });
    assert.deepEqual(pi.sessions(), {});
  });

  test("-c -p answers from the session, does not repeat its last reply, and leaves it unchanged", async (t) => {
    const pi = await setUp(t, { entries, script: ["side"] });
    const before = pi.sessions();
    assert.deepEqual(await pi.run("-p", "/btw which animal?"), { stdout: "side\n", stderr: "", code: 0 });
    assert.match(pi.provider.requests[0].prompt, /remember walrus/);
    assert.deepEqual(pi.sessions(), before);
  });

  test("a later prompt on the command line still reaches the session", async (t) => {
    const pi = await setUp(t, { entries, script: ["side", "main", "side again"] });
    assert.equal((await pi.run("-p", "/btw same", "go on", "/btw same")).stdout, "side\nside again\nmain\n");
    assert.match(pi.provider.requests[1].raw, /remember walrus/);
    assert.match(pi.sessions()["saved.jsonl"], /go on/);
  });

  test("-p reports a failure or a partial answer on stderr, with status 1", async (t) => {
    const denied = (call) => call.fail(401, "Bad key");
    const pi = await setUp(t, {
      entries,
      script: [denied, denied, cut, (call) => call.say("most").end("length")],
    });
    for (const [stdout, stderr] of [
      ["", /^btw: mock\/m1 was denied.*Bad key.*\n$/],
      ["half\n", /incomplete/],
      ["most\n", /cut off/],
    ]) {
      const result = await pi.run("-p", "/btw why?");
      assert.deepEqual([result.stdout, result.code], [stdout, 1]);
      assert.match(result.stderr, stderr);
    }
    assert.deepEqual(await pi.run("-p", "/btw"), {
      stdout: "",
      stderr: "btw: Add a question: /btw <question>\n",
      code: 1,
    });
  });

  test("-p ends quietly when its reader goes away", async (t) => {
    const chatter = (call) => {
      const timer = setInterval(() => (call.closed ? clearInterval(timer) : call.say("line\n")), 5);
    };
    const pi = await setUp(t, { script: [chatter], command: ["sh", "-c", '"$@" | head -n 1', "sh", ...piCommand()] });
    assert.deepEqual(await pi.run("-p", "/btw why?"), { stdout: "line\n", stderr: "", code: 0 });
  });

  test("--mode json stays JSON Lines and carries the answer or the error", async (t) => {
    const pi = await setUp(t, { entries, script: ["line one\nline two", cut] });
    const before = pi.sessions();
    const last = async () => {
      const { stdout, code } = await pi.run("--mode", "json", "/btw why?");
      return {
        exit: code,
        ...stdout
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
          .at(-1),
      };
    };
    assert.partialDeepStrictEqual(await last(), {
      exit: 0,
      type: "btw_answer",
      text: "line one\nline two",
      stopReason: "stop",
    });
    assert.partialDeepStrictEqual(await last(), {
      exit: 1,
      type: "btw_error",
      code: "incomplete",
      partialText: "half",
    });
    assert.deepEqual(pi.sessions(), before);
  });

  test("RPC clients get notifications", async (t) => {
    const pi = await setUp(t, { entries, script: ["side", cut] });
    const before = pi.sessions();
    const rpc = pi.rpc();
    assert.deepEqual(await rpc.btw("why?"), ["info: side"]);
    assert.match((await rpc.btw("again?")).join(), /^error: half\n\n\[incomplete\] mock\/m1 broke off/);
    assert.deepEqual(pi.sessions(), before);
  });

  test("without its binary pi still starts, and /btw names the platform and the fix", async (t) => {
    const copy = scratch(t);
    for (const name of ["package.json", "platforms.json", "native.js", "src"])
      cpSync(join(root, name), join(copy, name), { recursive: true });
    const pi = await setUp(t, { script: ["main works"], extensions: [copy] });
    const terminal = await pi.terminal();
    await terminal.submit("/btw why?");
    await terminal.sees(`no working binary for ${process.platform}-${process.arch}`);
    assert.equal((await pi.run("-p", "hello")).stdout, "main works\n");
    const { stderr, code } = await pi.run("-p", "/btw why?");
    assert.match(stderr, /pi install npm:@piex-dev\/btw/);
    assert.equal(code, 1);
  });
});
