// No key that is meant for /btw answers another extension's dialog.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { DIALOGS, assertAsksOverDialog, atApproval } from "./support/dialogs.mjs";
import { seeded } from "./support/generate.mjs";
import { HOLD } from "./support/provider.mjs";
import { write } from "./support/system.mjs";
import { KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

describe("over a dialog", { concurrency: 3 }, () => {
  for (const mode of ["fullscreen", "regular"]) {
    const args = ["--tui-mode", mode];
    for (const kind of DIALOGS) test(`${kind}, ${mode}`, (t) => assertAsksOverDialog(t, kind, { args }));

    test(`a monkey types on while dialogs come, go and replace each other: ${mode}`, async (t) => {
      const random = seeded(mode.length);
      const reply = (call) =>
        call.prompt.includes("<question>")
          ? call.say("line\n".repeat(30)).end()
          : call.callTool("bash", { command: "rm Dockerfile", description: random.pick(DIALOGS) });
      const { terminal, provider, answers, cwd, sessions } = await atApproval(t, "confirm", { fallback: reply, args });
      const keys = [
        "y",
        "just ",
        "🚀",
        KEYS.enter,
        KEYS.down,
        KEYS.tab,
        KEYS.pageDown,
        KEYS.ctrl("o"),
        KEYS.paste("a\nb"),
      ];
      const reopen = [KEYS.altSlash, KEYS.altSlash].join("");
      terminal.press(KEYS.altSlash);
      for (let visit = 0; visit < 15; visit++) {
        write(join(cwd, "dismiss"), "");
        await until(() => {
          terminal.press(...random.many(3, () => random.pick([...keys, reopen])));
          return answers().length > visit;
        });
        terminal.press(`x${KEYS.ctrl("c")}visit ${visit}.\r`);
        await until(
          () => provider.requests.some((call) => call.prompt.includes(`visit ${visit}.`)),
          () => terminal.screen,
        );
      }
      assert.deepEqual(new Set(answers()), new Set(["dismissed"]));
      assert.doesNotMatch(Object.values(sessions()).join(), /visit \d|🚀/);

      provider.script.push("Gave up.");
      write(join(cwd, "dismiss"), "");
      await until(() => provider.script.length === 0);
      terminal.press(KEYS.altSlash);
      await terminal.sees(/Gave up\.[^]*─{80}\n\n─{80}/);
    });
  }

  test("/stop there runs nothing, whatever the dialog is then told, and the agent gets the text", async (t) => {
    const { terminal, provider, answer, cwd } = await atApproval(t, "confirm", { fallback: HOLD });
    terminal.press(KEYS.altSlash, "/stop keep that file", KEYS.enter);
    await terminal.sees("stops once you have declined the dialog");
    terminal.press(KEYS.esc);
    await answer(KEYS.enter);
    await until(() => provider.requests.at(-1).prompt === "keep that file");
    assert.ok(existsSync(join(cwd, "Dockerfile")));
  });
});
