// Threads belong to their session, in real pi.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { assistant, user } from "./support/entries.mjs";
import { setUp } from "./support/pi.mjs";
import { HOLD } from "./support/provider.mjs";
import { ANSWERED, KEYS } from "./support/terminal.mjs";

const entries = [user("the old task"), assistant("done")];

async function close(terminal) {
  terminal.press(KEYS.esc);
  await terminal.loses("── btw");
}

describe("threads", { concurrency: 3 }, () => {
  test("they outlive /reload, stay with their session over /new and /resume, and touch no disk", async (t) => {
    const pi = await setUp(t, { entries, script: ["the first answer"] });
    const terminal = await pi.terminal();
    await terminal.submit("/btw why?");
    await terminal.sees(/the first answer[^]*type to follow up/);
    await close(terminal);
    await terminal.submit("/reload");
    await terminal.sees("Reloaded");
    terminal.press(KEYS.altSlash);
    await terminal.sees("the first answer");
    await close(terminal);

    await terminal.submit("/new");
    await terminal.sees("New session");
    terminal.press(KEYS.altSlash);
    await terminal.sees("── btw");
    assert.doesNotMatch(terminal.screen, /the first answer/);
    await close(terminal);
    await terminal.submit("/resume");
    await terminal.sees("the old task");
    terminal.press(KEYS.enter);
    await terminal.sees("Resumed");
    terminal.press(KEYS.altSlash);
    await terminal.sees("the first answer");
    assert.ok(!existsSync(dirname(pi.btwJson)));
  });

  test("with history, two processes' threads come back after a restart, until they are cleared", async (t) => {
    const pi = await setUp(t, { entries, btw: { history: true } });
    await Promise.all(["first", "second"].map((word) => pi.run("-p", `/btw the ${word} question`)));
    const folder = join(dirname(pi.btwJson), "history");
    assert.doesNotMatch(readFileSync(join(folder, readdirSync(folder)[0]), "utf8"), /the old task/);

    const terminal = await pi.terminal();
    terminal.press(KEYS.altSlash);
    await terminal.sees("btw 2/2");
    terminal.type("/threads");
    await terminal.sees("the first question");
    await terminal.sees("the second question");
    terminal.press(KEYS.altSlash);
    await terminal.loses("── btw");
    await terminal.submit("/btw clear");
    await terminal.sees(/cleared|forgot/i);
    assert.deepEqual(readdirSync(folder), []);
  });

  test("another model gives a second opinion, both stay, and /save writes them", async (t) => {
    const pi = await setUp(t, { script: ["from one", "from two"] });
    const terminal = await pi.terminal({ rows: 40 });
    await terminal.submit("/btw why?");
    await terminal.sees(ANSWERED);
    terminal.type("/retry --model m2");
    await terminal.sees(/from one[^]*m1[^]*from two\n m2 · /);
    terminal.type("/save notes.md");
    await terminal.sees(/Saved.*notes\.md/);
    assert.match(readFileSync(join(pi.cwd, "notes.md"), "utf8"), /why\?[^]*from one[^]*from two/);
    assert.ok(!existsSync(pi.btwJson));
  });

  test("the header says that pi waits to retry", async (t) => {
    const script = [(call) => call.fail(529, "Overloaded"), HOLD];
    const pi = await setUp(t, { script, settings: { retry: { baseDelayMs: 600_000, provider: { maxRetries: 0 } } } });
    const terminal = await pi.terminal();
    await terminal.submit("the task");
    await terminal.sees("Retrying");
    terminal.press(KEYS.altSlash);
    await terminal.sees("main: retrying");
  });
});
