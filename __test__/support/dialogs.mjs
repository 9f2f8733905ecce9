// A side question over another extension's dialog, for any version of pi.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { assistant, user } from "./entries.mjs";
import { setUp } from "./pi.mjs";
import { fixture, root } from "./system.mjs";
import { ANSWERED, KEYS } from "./terminal.mjs";
import { until } from "./wait.mjs";

export const DIALOGS = ["confirm", "select", "input", "inline", "overlay"];
const HINT = "alt+/ asks about this";
/** Longer than the pause that lets keys through. */
const PAUSE_MS = 1200;

/** The agent wants to remove the Dockerfile, and a gate asks. */
export async function atApproval(t, kind, { script = [], args, ...options } = {}) {
  const remove = (call) => call.callTool("bash", { command: "rm Dockerfile" });
  const extensions = [root, fixture("approver.ts")];
  // They fill the screen, so that in regular mode an overlay does not lie on the hint.
  const entries = [user("earlier\n".repeat(20)), assistant("work")];
  const pi = await setUp(t, { entries, extensions, env: { DIALOG: kind }, script: [remove, ...script], ...options });
  const terminal = await pi.terminal({ cols: 80, rows: 24, args });
  await terminal.submit("clean up");
  await terminal.sees("Allow rm Dockerfile?");
  const file = join(pi.cwd, "answers");
  const answers = () => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);
  /** How long pi takes to see a key is not for a test to say, so it presses until one gets through. */
  const answer = (key) => until(async () => answers().length > 0 || void (await sleep(PAUSE_MS), terminal.press(key)));
  return { ...pi, terminal, answers, answer };
}

export async function assertAsksOverDialog(t, kind, options) {
  const script = ["It removes the file.", "Carried on."];
  const { terminal, provider, answers, answer, cwd } = await atApproval(t, kind, { script, ...options });
  // Away from the answer that allows it.
  terminal.press(kind === "input" ? "no" : KEYS.down);
  const choice = kind === "input" ? /> no\b/ : "→ No";
  await terminal.sees(choice);
  await terminal.sees(HINT);

  terminal.press(KEYS.altSlash, "what does this command do?", KEYS.enter, KEYS.enter, KEYS.up);
  await terminal.sees(/Allow rm Dockerfile\?[^]*main: needs approval[^]*It removes the file\./);
  await terminal.sees(ANSWERED);
  await terminal.sees(choice);
  const told = /<now>[^]*<\/now>/.exec(provider.requests[1].prompt)[0];
  assert.match(told, /latest call waits for the user[^]*Allow rm Dockerfile\?/);
  assert.doesNotMatch(told, /> no/);
  assert.match(provider.requests[1].prompt, /bash\(command: rm Dockerfile\)[^]*waits for the user's answer/);

  terminal.press(KEYS.esc, KEYS.up, KEYS.enter, KEYS.esc);
  await terminal.sees(HINT);
  await terminal.sees(choice);
  assert.deepEqual(answers(), []);
  await answer(KEYS.enter);
  await terminal.sees("Carried on.");
  assert.deepEqual([answers(), existsSync(join(cwd, "Dockerfile"))], [["false"], true]);
  assert.doesNotMatch(provider.requests[2].raw, /what does|It removes/);
}
