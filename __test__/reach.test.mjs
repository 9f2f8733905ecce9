// What a question reaches beyond the conversation: git, the first request's background, and the past.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, test } from "node:test";
import { completeSideQuestion } from "../index.js";
import { assistant, branch, sessionFile, user } from "./support/entries.mjs";
import { setUp } from "./support/pi.mjs";
import { startProvider } from "./support/provider.mjs";
import { fixture, root, scratch, write } from "./support/system.mjs";
import { KEYS } from "./support/terminal.mjs";

const calling = (name, args) => (call) => call.callTool(name, args);
const backgroundOf = ({ prompt }) => /<background>[^]*<\/background>/.exec(prompt)?.[0] ?? "";

/** One commit, and a change since. */
function makeRepository(cwd) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd, stdio: "ignore" });
  write(join(cwd, "src", "limits.js"), "export const UPLOAD_QUOTA = 40;\n");
  write(join(cwd, "src", "db.js"), 'export const pool = { size: 7, password: "hunter2-made-up" };\n');
  git("init", "-b", "tuning");
  git("add", ".");
  git("commit", "-m", "Cap uploads", "-m", "The disk filled up.");
  write(join(cwd, "src", "limits.js"), "export const UPLOAD_QUOTA = 55;\n");
}

describe("git", { concurrency: 3 }, () => {
  const script = () => [calling("git", { command: "diff" }), calling("git", { command: "log", text: "UPLOAD_QUOTA" })];
  const assertServed = ([, diff, log]) => {
    assert.match(diff.prompt, /-export const UPLOAD_QUOTA = 40;\n\+export const UPLOAD_QUOTA = 55;/);
    assert.match(log.prompt, /Cap uploads[^]*The disk filled up/);
  };

  test("in the library", async (t) => {
    const [provider, project] = [await startProvider(t, { script: script() }), scratch(t)];
    makeRepository(project);
    await completeSideQuestion({ model: provider.model(), question: "why?", entries: [], root: project });
    assertServed(provider.requests);
  });

  test("under -p, where @diff attaches the changes", async (t) => {
    const pi = await setUp(t, { script: script() });
    makeRepository(pi.cwd);
    await pi.run("-p", "/btw why?", "/btw --fresh review @diff");
    assertServed(pi.provider.requests);
    assert.match(pi.provider.requests[3].prompt, /<attachment name="diff">[^]*QUOTA = 55/);
  });
});

describe("the first request", { concurrency: 3 }, () => {
  /** The first question starts the survey of the tree, and need not find it done. */
  async function backgroundFor(pi, question, isReady) {
    const rpc = pi.rpc();
    for (let attempt = 0; attempt < 20; attempt++) {
      await rpc.btw(question);
      if (isReady.test(backgroundOf(pi.provider.requests.at(-1)))) break;
    }
    return backgroundOf(pi.provider.requests.at(-1));
  }

  test("has the tree's state and the passages that match, with credentials masked", async (t) => {
    const pi = await setUp(t);
    makeRepository(pi.cwd);
    const background = await backgroundFor(pi, "what is the pool size in db.js?", /tuning[^]*size: 7/);
    assert.match(background, /tuning[^]*src\/limits\.js[^]*Cap uploads[^]*size: 7/);
    assert.doesNotMatch(background, /hunter2/);
    const general = await backgroundFor(pi, "who composed the Goldberg Variations?", /tuning/);
    assert.ok(general.length < 3000 && general.includes("tuning") && !general.includes("size: 7"), general);
  });

  test("has nothing of the project beside a chosen gate, or where the setting says so", async (t) => {
    for (const options of [{ extensions: [root, fixture("gate.ts")] }, { btw: { lookups: "conversation" } }]) {
      const pi = await setUp(t, options);
      makeRepository(pi.cwd);
      await pi.run("-p", "/btw what is the pool size in db.js?");
      assert.doesNotMatch(pi.provider.requests[0].raw, /tuning|size: 7/);
    }
  });
});

describe("--past", { concurrency: 3 }, () => {
  const YESTERDAY = [user("which queue?"), assistant("We chose the okapi queue, with made-up-key-old.")];
  const search = calling("search_conversation", { query: "okapi queue" });
  const earlier = (folder, cwd) =>
    write(join(folder, "2026-01-01T00-00-00-000Z_0195a000.jsonl"), sessionFile(YESTERDAY, cwd));

  test("reads earlier sessions only when asked to, through the chosen hooks, and writes to none", async (t) => {
    const options = { extensions: [root, fixture("redactor.ts")], env: { REDACT_IN: "context" } };
    const pi = await setUp(t, { ...options, script: [search, "no", search] });
    earlier(join(pi.home, "sessions"), pi.cwd);
    write(join(pi.home, "sessions", "other.jsonl"), sessionFile([user("the okapi queue of another project")], pi.home));
    const before = pi.sessions();
    await pi.run("-p", "/btw what did we decide?", "/btw --past what did we decide?");
    const [, without, , withPast] = pi.provider.requests;
    assert.doesNotMatch(without.raw, /We chose/);
    assert.match(withPast.prompt, /§2026-01-01-\w+\/\d+ assistant\nWe chose the okapi queue, with \[REDACTED]/);
    assert.doesNotMatch(withPast.raw, /made-up-key|another project/);
    assert.deepEqual(pi.sessions(), before);
  });

  test("reaches a branch that was left, and /sources opens it", async (t) => {
    const pi = await setUp(t, { entries: [user("start")], script: [search, "See §other-branches/4."] });
    const left = branch(YESTERDAY).map((entry, at) => ({ ...entry, id: `left${at}`, parentId: at ? "left0" : "e2" }));
    const now = { ...branch(user("another way"))[0], id: "now", parentId: "e2" };
    const lines = [...left, now].map((entry) => `${JSON.stringify(entry)}\n`);
    write(join(pi.home, "sessions", "saved.jsonl"), pi.sessions()["saved.jsonl"] + lines.join(""));
    const terminal = await pi.terminal();
    await terminal.submit("/btw --past what happened on the branch that I left?");
    await terminal.sees("See §other");
    const [source] = /§other-branches\/\d+(?= assistant\nWe chose)/.exec(pi.provider.requests[1].prompt);
    terminal.type("/sources");
    await terminal.sees("btw: sources");
    terminal.press(source, KEYS.enter);
    await terminal.sees("We chose the okapi queue");
  });

  test("in the library", async (t) => {
    const [provider, pastSessions] = [await startProvider(t, { script: [search] }), scratch(t)];
    earlier(pastSessions, "/anywhere");
    const { lookups } = await completeSideQuestion({
      model: provider.model(),
      question: "?",
      entries: [],
      pastSessions,
    });
    assert.match(provider.requests[1].prompt, /We chose the okapi queue/);
    assert.match(lookups[0].sources.join(), /§2026-01-01-\w+\/\d/);
  });
});
