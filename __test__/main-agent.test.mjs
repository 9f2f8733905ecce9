// The panel beside a main agent that is at work.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setUp } from "./support/pi.mjs";
import { HOLD } from "./support/provider.mjs";
import { ANSWERED, KEYS } from "./support/terminal.mjs";

async function busy(t, { script, args }) {
  const pi = await setUp(t, { script });
  const terminal = await pi.terminal({ args });
  await terminal.submit("do the work");
  return { ...pi, terminal, main: await pi.provider.request(0) };
}

describe("a busy main agent", { concurrency: 3 }, () => {
  test("the question sees the reply being streamed and a running tool's output, and the header its state", async (t) => {
    const { terminal, provider, main, home } = await busy(t, {
      script: [(call) => call.say("I am about to build"), "side one", "side two", "All built."],
    });
    await terminal.sees("I am about to build");
    await terminal.submit("/btw what is it doing?");
    await terminal.sees(/main: working[^]*side one/);
    assert.match(provider.requests[1].prompt, /§ assistant \(in progress\)\nI am about to build/);

    main.callTool("bash", { command: `echo waiting-$((1+1)); until [ -d ${home}/.pi/piex-dev ]; do sleep 0.1; done` });
    await terminal.sees(/waiting-2[^]*main: running bash/);
    terminal.press("why is it stuck?", KEYS.enter);
    await terminal.sees("side two");
    assert.match(
      provider.requests[2].prompt,
      /§ result of bash\(echo.*\(in progress\)\nwaiting-2\n+\(started \d+ s ago; no output for \d+ s\)/,
    );

    terminal.press(KEYS.altSlash);
    await terminal.submit("/btw context auto");
    await terminal.sees("All built.");
    terminal.press(KEYS.altSlash);
    await terminal.sees("main: finished");
    assert.doesNotMatch(provider.requests[3].raw, /side one|stuck/);
  });

  for (const [name, key] of [
    ["Esc", KEYS.esc],
    ["Ctrl+C", KEYS.ctrl("c")],
  ]) {
    test(`a held ${name} closes the panel and goes no further, and typing after it is kept`, async (t) => {
      const { terminal, main } = await busy(t, { script: [HOLD, "side answer"] });
      await terminal.submit("/btw question");
      await terminal.sees(ANSWERED);
      terminal.press(key.repeat(20), "typed on");
      await terminal.sees("typed on");
      await terminal.loses("side answer");
      main.say("Finished undisturbed.").end();
      await terminal.sees("Finished undisturbed.");
    });
  }

  test("the title and the model are told of a run that failed or was stopped", async (t) => {
    const { terminal, provider, main } = await busy(t, { script: [HOLD, "side", HOLD] });
    main.fail(400, "No such model");
    await terminal.sees("No such model");
    await terminal.submit("/btw how is it going?");
    await terminal.sees(/main: failed[^]*side/);
    assert.match(provider.requests[1].prompt, /<now>\nIt is \d{4}-.*ended with an error/);
    terminal.type("/tell try again");
    await provider.request(2);
    terminal.type("/stop");
    await terminal.sees("main: stopped");
  });

  test("in regular mode no copy of the panel is left in the scrollback", async (t) => {
    const { terminal, provider, main } = await busy(t, { script: [HOLD, HOLD], args: ["--tui-mode", "regular"] });
    await terminal.submit("/btw question");
    const side = await provider.request(1);
    for (let step = 0; step < 25; step++) {
      side.say(`side ${step}\n`);
      main.say(`main ${step}\n\n`);
      await terminal.sees(`main ${step}`);
    }
    side.end();
    await terminal.sees(ANSWERED);
    const panels = () => terminal.lines(0).filter((line) => line.includes("── btw")).length;
    assert.equal(panels(), 1);
    terminal.press("q");
    await terminal.loses(ANSWERED);
    assert.equal(panels(), 0);
  });
});
