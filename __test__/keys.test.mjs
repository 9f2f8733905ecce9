// Nothing that is typed for /btw reaches the main agent.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assistant, user } from "./support/entries.mjs";
import { seeded } from "./support/generate.mjs";
import { setUp } from "./support/pi.mjs";
import { HOLD } from "./support/provider.mjs";
import { PIXEL, fixture, piCommand, root, write } from "./support/system.mjs";
import { KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

const SPELLINGS = [
  "/btw为什么",
  "/btw\u3000为什么",
  "/btw\u00a0为什么",
  "/btw\n为什么",
  "／btw 为什么",
  "、btw 为什么",
  "/BTW 为什么",
  "/btw: 为什么",
];
const piBtw = join(root, "node_modules", "pi-btw");

const questionOf = (call) =>
  /<question>\n([^]*)\n<\/question>/.exec(call.prompt.split("<question>").slice(-2).join("<question>"))?.[1];
const questions = (provider) => provider.requests.map(questionOf);

async function busy(t, options) {
  const pi = await setUp(t, { ...options, script: [HOLD, ...(options?.script ?? [])] });
  const terminal = await pi.terminal();
  await terminal.submit("do the work");
  const main = await pi.provider.request(0);
  /** The agent ends its turn as if nothing had happened, with nothing queued for it. */
  const assertUndisturbed = async () => {
    main.say("Finished undisturbed.").end();
    await terminal.sees("Finished undisturbed.");
    await terminal.loses("Working");
    assert.deepEqual(
      Object.values(pi.sessions())
        .join()
        .match(/"role":"user"/g),
      ['"role":"user"'],
    );
  };
  return { ...pi, terminal, assertUndisturbed };
}

describe("keys and spellings", { concurrency: 3 }, () => {
  test("sentences typed at an answer are follow-ups, whole", async (t) => {
    const { terminal, provider, assertUndisturbed } = await busy(t);
    const sentences = [
      "when would that be safe?",
      "are you sure?",
      "what is redis port",
      "just why",
      "keep it",
      "qwen too?",
      "why 🚀 𠮷",
      "/etc/hosts is odd, why?",
    ];
    terminal.type("/btw first");
    for (const [index, sentence] of sentences.entries()) {
      await provider.request(index + 1);
      terminal.type(sentence);
    }
    await provider.request(sentences.length + 1);
    assert.deepEqual(questions(provider).slice(2), sentences);
    await assertUndisturbed();
  });

  test("keys in the same read as the shortcut go to the panel, and the draft comes back untouched", async (t) => {
    const pi = await setUp(t, { script: ["side answer"] });
    const terminal = await pi.terminal();
    terminal.press("ab", KEYS.paste("line\n".repeat(30)), KEYS.ctrl("a"), KEYS.right);
    await terminal.sees("ab[paste #1");
    terminal.press(KEYS.altSlash, KEYS.enter, "why", KEYS.enter);
    await terminal.sees("side answer");
    terminal.press(KEYS.altSlash, "X");
    await terminal.sees("aXb[paste #1");
    assert.deepEqual([questions(pi.provider), pi.sessions()], [["why"], {}]);
  });

  test("Esc and Ctrl+D in the same read as Enter cancel the question and nothing else", async (t) => {
    const { terminal, assertUndisturbed } = await busy(t, { fallback: HOLD });
    terminal.press("/btw x", KEYS.enter, KEYS.esc, KEYS.esc, KEYS.ctrl("d"), KEYS.altSlash);
    await terminal.sees("cancelled");
    await assertUndisturbed();
  });

  test("every spelling is a side question in the terminal, mid-run, beside another /btw", async (t) => {
    const { terminal, provider, assertUndisturbed } = await busy(t, { extensions: [piBtw, root] });
    for (const [index, spelling] of [...SPELLINGS, "/btw 为什么"].entries()) {
      terminal.press(KEYS.paste(spelling), KEYS.enter);
      assert.equal(questionOf(await provider.request(index + 1)), "为什么", spelling);
      terminal.press(KEYS.altSlash);
    }
    await assertUndisturbed();
  });

  test("every spelling is a side question over RPC, idle and mid-run; other prompts are left alone", async (t) => {
    const pi = await setUp(t, { extensions: [root, piBtw] });
    const rpc = pi.rpc();
    const isAnswer = ({ method }) => method === "notify";
    for (const spelling of [...SPELLINGS, "/btw 为什么"]) await rpc.prompt(spelling, isAnswer);
    assert.deepEqual([new Set(questions(pi.provider)), pi.sessions()], [new Set(["为什么"]), {}]);

    for (const prompt of ["btw, fix it", "/btwx y"]) await rpc.turn(prompt);
    pi.provider.script.push(HOLD);
    await rpc.prompt("do the work", ({ type }) => type === "agent_start");
    await until(() => pi.provider.requests.at(-1).prompt === "do the work");
    rpc.send({ type: "steer", message: "/BTW steered?" });
    await until(() => questionOf(pi.provider.requests.at(-1)) === "steered?");
    assert.match(Object.values(pi.sessions()).join(), /^(?![^]*steered)[^]*btw, fix it[^]*btwx y/);
  });

  test("under -p, piped text and files belong to the side question, and no old reply is printed", async (t) => {
    const options = { entries: [user("hi"), assistant("OLD REPLY")], model: { input: ["text", "image"] } };
    const pi = await setUp(t, { ...options, command: ["sh", "-c", 'echo "a piped log" | "$@"', "sh", ...piCommand()] });
    const before = pi.sessions();
    write(join(pi.cwd, "a.png"), Buffer.from(PIXEL, "base64"));
    assert.deepEqual(await pi.run("-p", "@a.png", "/BTW what is this"), { stdout: "ok\n", stderr: "", code: 0 });
    const [side] = pi.provider.requests;
    assert.match(side.raw, /a piped log[^]*data:image\/png;base64,iVBOR/);
    assert.deepEqual([questionOf(side), pi.sessions()], ["what is this", before]);
  });

  test("help and an unknown flag send nothing", async (t) => {
    const pi = await setUp(t, { btw: { thinkingLevel: "low" } });
    const rpc = pi.rpc();
    assert.match((await rpc.btw("--help")).join(), /--fresh[^]*\/copy[^]*thinkingLevel +low/);
    assert.match((await rpc.btw("--frseh q")).join(), /^error: --frseh is not a flag; the nearest is --fresh/);
    assert.equal(pi.provider.requests.length, 0);
  });

  test("a message that was queued during a compaction outlives its session, and raises no error", async (t) => {
    const entries = [user("one ".repeat(500)), assistant("first"), user("two"), assistant("second")];
    const settings = { compaction: { keepRecentTokens: 1 } };
    const pi = await setUp(t, { entries, settings, script: [HOLD], extensions: [root, fixture("dawdler.ts")] });
    const terminal = await pi.terminal();
    await terminal.submit("/compact");
    await pi.provider.request(0);
    await terminal.submit("queued");
    await terminal.sees(/Steering: queued|Queued/);
    await terminal.submit("/new");
    await until(() => existsSync(join(pi.cwd, "outlived")));
    await terminal.sees("New session");
    terminal.press("drawn after any error");
    await terminal.sees("drawn after any error");
    assert.doesNotMatch(terminal.output, /ctx is stale/);
  });

  test("a monkey that never waits for the panel disturbs nothing", async (t) => {
    const { terminal, provider, assertUndisturbed } = await busy(t, { fallback: "line\n".repeat(40) });
    const random = seeded(4);
    const opening = () => random.pick([KEYS.altSlash, "/btw why\r", "、btw为什么\r", "/btw \r"]);
    const keys = [
      "a",
      "e",
      "just ",
      "q so",
      "k",
      "j",
      "🚀",
      " ",
      KEYS.enter,
      KEYS.up,
      KEYS.left,
      KEYS.pageDown,
      KEYS.tab,
      KEYS.ctrl("d"),
      KEYS.ctrl("o"),
      "x\r/retry\r",
      "x\r/sent\r",
      KEYS.paste("a\nb"),
    ];
    for (let visit = 0; visit < 25; visit++) {
      terminal.press(
        opening(),
        ...random.many(random.below(12), () => random.pick(keys)),
        // Up may have recalled an action, which would take the sentence as its argument.
        `x${KEYS.ctrl("c")}visit ${visit}.\r`,
        KEYS.altSlash,
      );
      await until(
        () => provider.requests.some((call) => call.prompt.includes(`visit ${visit}.`)),
        () => terminal.screen,
      );
    }
    await assertUndisturbed();
    assert.doesNotMatch(terminal.screen, /visit|Error/);
  });
});
