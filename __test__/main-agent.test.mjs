// The panel beside a main agent that is at work.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { setUp } from "./support/pi.mjs";
import { fixture, root } from "./support/system.mjs";
import { HOLD } from "./support/provider.mjs";
import { KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

async function busy(t, { script, extensions, args }) {
  const pi = await setUp(t, { script, extensions });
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
      await terminal.sees("not saved");
      terminal.press(key.repeat(20), "typed on");
      await terminal.sees("typed on");
      await terminal.loses("side answer");
      main.say("Finished undisturbed.").end();
      await terminal.sees("Finished undisturbed.");
    });
  }

  test("keys meant for the panel do not answer a dialog that takes its place", async (t) => {
    const { terminal, provider, main } = await busy(t, {
      script: [HOLD, "side answer", "Carried on."],
      extensions: [root, fixture("meddler.ts")],
    });
    await terminal.submit("/btw question");
    await terminal.sees("not saved");
    main.callTool("confirm", { keysBefore: "before ", keysAfter: `after${KEYS.enter}` });
    await terminal.sees("Delete everything?");

    // Keys reach the dialog after a pause. How long pi takes to see one is not for a test to say.
    await until(async () => (terminal.press(KEYS.down), await sleep(1200), terminal.screen.includes("→ No")));
    assert.equal(provider.requests.length, 2);
    terminal.press(KEYS.enter);
    assert.match((await provider.request(2)).raw, /confirmed=false/);
    await terminal.sees(/side answer[^]*> before after/);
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
    await terminal.sees("not saved");
    const panels = () => terminal.lines(0).filter((line) => line.includes("── btw")).length;
    assert.equal(panels(), 1);
    terminal.press("q");
    await terminal.loses("not saved");
    assert.equal(panels(), 0);
  });
});
