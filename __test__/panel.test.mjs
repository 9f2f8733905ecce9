// Reading and asking in the panel, in real pi.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assistant, user } from "./support/entries.mjs";
import { setUp } from "./support/pi.mjs";
import { fixture, root, write } from "./support/system.mjs";
import { HOLD } from "./support/provider.mjs";
import { ANSWERED, KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

const LONG = Array.from({ length: 99 }, (_, index) => `row ${index + 1}`).join("\n");

async function asked(t, options, size) {
  const pi = await setUp(t, options);
  const terminal = await pi.terminal(size);
  await terminal.submit("/btw first question");
  return { ...pi, terminal, call: await pi.provider.request(0) };
}

async function answered(t, answer, options, size) {
  const pi = await asked(t, { ...options, script: [answer, ...(options?.script ?? [])] }, size);
  await pi.terminal.sees(ANSWERED);
  return pi;
}

describe("the panel", { concurrency: 3 }, () => {
  for (const mode of ["fullscreen", "regular"]) {
    test(`every scrolling key moves the view and the percentage: ${mode}`, async (t) => {
      const { terminal } = await answered(t, LONG, {}, { rows: 32, args: ["--tui-mode", mode] });
      await terminal.sees(/↓ 87 more lines[^]*14% 1-15\/102/);
      const wheelDown = "\x1b[<65;10;15M";
      const moves = [
        ["j", 2],
        [KEYS.down, 3],
        ["k", 2],
        [KEYS.up, 1],
        [" ", 16],
        [KEYS.pageDown, 31],
        [KEYS.ctrl("f"), 46],
        [KEYS.pageUp, 31],
        [KEYS.ctrl("b"), 16],
        [KEYS.ctrl("d"), 23],
        [KEYS.ctrl("u"), 16],
        [KEYS.end, 88],
        [KEYS.home, 1],
      ];
      for (const [key, top] of moves) {
        terminal.press(key);
        await terminal.sees(` ${Math.floor((top + 14) / 1.02)}% ${top}-${top + 14}/102`);
      }
      if (mode === "fullscreen") {
        terminal.press(wheelDown);
        await terminal.loses("first question");
      }
      terminal.resize(30, 12);
      await terminal.sees(/esc close ─+ \d+%/);
      terminal.press(KEYS.end);
      await terminal.sees(/row 99\n[^]*100%/);
      terminal.press(KEYS.ctrl("c"));
      await terminal.loses("row 99");
      assert.ok(!terminal.exited);
    });
  }

  test("the loader names the model and shows thinking, and Esc cancels and closes", async (t) => {
    const { terminal, call } = await asked(t, { script: [HOLD] });
    await terminal.sees(/asking · \d\.\d s · m1/);
    call.think("hmm");
    await terminal.sees(/thinking · \d/);
    terminal.press(KEYS.esc);
    await terminal.loses("first question");
    await until(() => call.closed);
  });

  test("the view stays at the top while text streams, End follows it, and Esc keeps the text marked", async (t) => {
    const { terminal, call } = await asked(t, { script: [(first) => first.say(LONG)] });
    await terminal.sees("1-13/101");
    terminal.press(KEYS.end);
    await terminal.sees("row 99");
    call.say("\nlate row");
    await terminal.sees("late row");
    await terminal.sees(/nothing for \d s/);
    terminal.press(KEYS.esc);
    await terminal.sees(/late row\n \[stopped: the answer is incomplete\]\n m1\n\n stopped: incomplete/);
    await until(() => call.closed);
  });

  test("failures are shown as such, with a countdown before a retry", async (t) => {
    const script = [
      (call) => call.fail(401, "Invalid key"),
      (call) => call.fail(401, "Invalid key"),
      (call) => call.say("half").cut(),
      (call) => call.say("most").end("length"),
      (call) => call.fail(429, "Slow", { "retry-after": "20" }),
    ];
    const { terminal, provider } = await asked(t, { script });
    await terminal.sees("Error: mock/m1 was denied (HTTP 401): Invalid key.");
    for (const expected of [
      /half\n Error: mock\/m1 broke off[^]*failed: incomplete/,
      /most\n \[cut off at the model's output limit\]\n m1 · .*\n\n cut off/,
      /retrying in 1\d s · m1 is rate limited/,
    ]) {
      terminal.type("/retry");
      await terminal.sees(expected);
    }
    terminal.press(KEYS.esc);
    await terminal.loses("retrying");
    assert.deepEqual(
      provider.requests.map((call) => call.route),
      ["direct", "pi", "pi", "pi", "pi"],
    );
  });

  test("code is highlighted, and colours follow a change of theme", async (t) => {
    const extensions = [fixture("meddler.ts"), root];
    const { terminal } = await answered(t, "# Title\n\n```js\nconst name = 42;\n```", { extensions });
    const color = (text) => terminal.cellAt(text).getFgColor();
    await until(() => color("const") !== color("42;"));
    const dark = [color("Title"), color("const")];
    terminal.press(KEYS.ctrl("y"));
    await until(() => color("Title") !== dark[0] && color("const") !== dark[1] && color("const") !== color("42;"));
  });

  test("copy gives the source exactly, and no control sequence gets out", async (t) => {
    const code = `all:\n\techo 你好 ${"x".repeat(200)}`;
    const answer = `Run \x1b]52;c;ZXZpbA==\x07 \x9b2J &#27;[31m:\n\n\`\`\`make\n${code}\n\`\`\``;
    const { terminal } = await answered(t, answer, { env: { SSH_CONNECTION: "1" } });
    terminal.type("/copy 1");
    await terminal.sees("Copied code block 1");
    terminal.press(KEYS.ctrl("x"));
    await terminal.sees("Copied the answer");
    assert.deepEqual(terminal.clipboard, [code, answer.replace("\x1b", "␛").replace("\x07", "␇").replace("\x9b", "�")]);
    await terminal.sees("Run ␛]52;c;ZXZpbA==␇ �2J &#27;[31m:");
  });

  test("a cited place is a link, and opens in colour and in the user's editor", async (t) => {
    const env = { TERM_PROGRAM: "WezTerm", VISUAL: "./vi" };
    const pi = await setUp(t, { env, script: ["See a.js:2, and not gone.js:1."] });
    write(join(pi.cwd, "a.js"), "// one\nconst two = 42;\n");
    chmodSync(write(join(pi.cwd, "vi"), '#!/bin/sh\necho "$@" > opened\n'), 0o755);
    const terminal = await pi.terminal();
    await terminal.submit("/btw where?");
    await until(() => terminal.output.includes(`\x1b]8;;file://${pi.cwd}/a.js`));
    assert.doesNotMatch(terminal.output, /file:\S*gone/);
    terminal.type("/sources");
    await terminal.sees("btw: sources");
    terminal.press(KEYS.enter);
    await terminal.sees("▌2 const two");
    await until(() => terminal.cellAt("const").getFgColor() !== terminal.cellAt("42").getFgColor());
    terminal.press(KEYS.ctrl("g"));
    const opened = join(pi.cwd, "opened");
    await until(() => existsSync(opened) && readFileSync(opened, "utf8") === `+2 ${pi.cwd}/a.js\n`);
  });

  test("/find finds text, and Enter steps through it", async (t) => {
    const { terminal } = await answered(t, LONG);
    terminal.type("/find ROW 7");
    await terminal.sees("match 1 of 11");
    terminal.press(KEYS.enter);
    await terminal.sees(/row 70\n[^]*match 2 of 11/);
    assert.ok(terminal.cellAt("row 70").isInverse());
  });

  test("? helps, /sent shows the request, and /insert adds question and answer to the draft", async (t) => {
    const { terminal, provider } = await answered(t, "the **answer**", {
      entries: [user("earlier work"), assistant("done")],
    });
    terminal.press("?");
    await terminal.sees("recall an earlier question");
    terminal.type("/sent");
    await terminal.sees("sent to the model");
    terminal.press(KEYS.end);
    await terminal.sees(/<question>\n first question/);
    terminal.press(KEYS.esc, KEYS.altSlash, "my draft", KEYS.altSlash);
    terminal.type("/insert");
    await terminal.sees(/my draft\n[^]*> first question[^]*the \*\*answer\*\*/);
    assert.equal(provider.requests.length, 1);
  });

  test("pi's keys, as the user has bound them, expand the panel and open the external editor", async (t) => {
    const pi = await setUp(t, { script: [LONG, "second answer"], env: { VISUAL: "sed -i s/rough/edited/" } });
    write(join(pi.agent, "keybindings.json"), { "app.tools.expand": "ctrl+t", "app.thinking.toggle": [] });
    const terminal = await pi.terminal();
    await terminal.submit("/btw first question");
    await terminal.sees("1-14/102");
    terminal.press(KEYS.ctrl("t"));
    await terminal.sees("1-22/102");
    terminal.press("rough words", KEYS.ctrl("g"));
    await terminal.sees("> edited words");
    terminal.press(KEYS.enter);
    await terminal.sees("second answer");
  });

  test("a follow-up carries the thread, takes a multi-line paste, and waits its turn", async (t) => {
    const { terminal, provider, call } = await asked(t, {
      script: [(first) => first.say("first answer"), "second answer"],
    });
    await terminal.sees("first answer");
    terminal.press("为什么");
    await terminal.sees("> 为什么");
    await until(() => terminal.xterm.buffer.active.cursorX === " > ".length + 6, "the cursor after the text");
    terminal.press(" wrong", KEYS.ctrl("w"), KEYS.paste("one\rtwo"), KEYS.enter);
    await terminal.sees("waits for the answer above");
    assert.equal(provider.requests.length, 1);
    call.say(", finished").end();
    await terminal.sees("second answer");
    assert.match(
      provider.requests[1].transcript,
      /first question[^]*first answer, finished[^]*<question>\n为什么 one\ntwo\n/,
    );
  });

  test("bare /btw asks for a question, then reopens the latest thread; arrows change thread; clear forgets", async (t) => {
    const pi = await setUp(t, { script: ["answer A", "answer B"] });
    const terminal = await pi.terminal();
    await terminal.submit("/btw ");
    await terminal.sees("Ask a side question");
    terminal.press("question A", KEYS.enter);
    await terminal.sees(/answer A\n m1 · /);
    terminal.press("q");
    await terminal.submit("/btw question B");
    await terminal.sees(/btw 2\/2[^]*answer B\n m1 · /);
    terminal.press(KEYS.left);
    await terminal.sees(/btw 1\/2[^]*answer A/);
    terminal.press("q");
    await terminal.submit("/btw ");
    await terminal.sees(/answer B[^]*type to follow up/);
    terminal.press(KEYS.ctrl("c"));
    await terminal.submit("/btw clear");
    await terminal.sees("cleared");
    terminal.press(KEYS.altSlash);
    await terminal.sees("Ask a side question");
    assert.doesNotMatch(pi.provider.requests[1].prompt, /answer A/);
    assert.deepEqual([pi.provider.requests.length, pi.sessions()], [2, {}]);
  });

  test("the shortcut in btw.json hides the panel while the answer arrives, and the status line tells", async (t) => {
    const { terminal, call } = await asked(t, { script: [HOLD], btw: { shortcut: "Ctrl+Alt+B" } });
    await terminal.sees("asking");
    terminal.press("\x1b[98;7u");
    await terminal.sees("btw: answering…");
    call.say("arrived unseen").end();
    await terminal.sees("btw: answer ready (ctrl+alt+b)");
    terminal.press("\x1b[98;7u");
    await terminal.sees("arrived unseen");
    await terminal.loses("answer ready");
  });

  for (const command of ["/new", "/reload"]) {
    test(`${command} aborts the request and the threads stay with their session`, async (t) => {
      const { terminal, call } = await asked(t, { script: [(first) => first.say("partial")] });
      await terminal.sees("partial");
      terminal.press(KEYS.altSlash);
      await terminal.submit(`${command} `);
      await until(() => call.closed);
      await terminal.sees(/New session|Reloaded/);
      terminal.press(KEYS.altSlash);
      await terminal.sees(command === "/new" ? "Ask a side question" : /partial\n \[stopped/);
      assert.doesNotMatch(terminal.screen, /stale|error|answering/i);
    });
  }

  test("/btw model opens a searchable picker, and arguments complete", async (t) => {
    const pi = await setUp(t);
    const terminal = await pi.terminal();
    await terminal.submit("/btw model");
    await terminal.sees(/reset ✓.*\n +mock\/m1\n +mock\/m2/);
    terminal.press("M2");
    await terminal.sees("→ mock/m2");
    terminal.press(KEYS.enter);
    await terminal.sees("/btw model: mock/m2");
    assert.deepEqual(JSON.parse(readFileSync(pi.btwJson, "utf8")), { model: "mock/m2" });
    terminal.press("/btw thinking mi");
    await terminal.sees("minimal");
  });

  test("pi lives in regular mode at any size, whatever the text", async (t) => {
    const answer = "🇨 বাংলা ខ្មែរ 👨‍👩‍👧 ☺︎ لا\tend\n\n| a | 汉字 |\n|-|-|\n| 1 | https://example.com/a/very/long/address |";
    const { terminal } = await answered(t, answer, {}, { args: ["--tui-mode", "regular"] });
    terminal.press("汉字 draft");
    for (const [cols, rows] of [
      [32, 10],
      [12, 5],
      [8, 6],
      [100, 30],
    ]) {
      const before = terminal.output.length;
      terminal.resize(cols, rows);
      await until(() => terminal.output.slice(before).includes("ctrl+c"));
    }
    await terminal.sees("汉字 draft");
  });
});
