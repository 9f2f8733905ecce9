// pi takes input while other extensions are still starting.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setUp } from "./support/pi.mjs";
import { fixture, root, write } from "./support/system.mjs";
import { KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

const QUESTION = "/btw is made-up-key-question valid?";

function besideLatecomer(t, env, order = "after") {
  const extensions = order === "after" ? [root, fixture("latecomer.ts")] : [fixture("latecomer.ts"), root];
  return setUp(t, { extensions, env, script: ["the answer"] });
}

async function askWhileStarting(pi, reason) {
  const terminal = await pi.terminal({ whileStarting: reason === "startup" });
  if (reason === "new") await terminal.submit("/new");
  await terminal.sees("loading rules");
  // Key by key, since typing makes /btw prepare and complete.
  terminal.press(QUESTION);
  await terminal.sees(QUESTION);
  terminal.press(KEYS.enter);
  write(join(pi.cwd, "asked"), "");
  return terminal;
}

function assertAskedOnceRedacted({ requests }) {
  assert.equal(requests.length, 1);
  assert.match(requests[0].prompt, /<question>\nis \[REDACTED] valid\?/);
  assert.doesNotMatch(requests[0].raw, /made-up-key/);
}

describe("beside an extension that is slow to start", { concurrency: 3 }, () => {
  for (const order of ["before", "after"]) {
    for (const reason of ["startup", "new"]) {
      test(`${reason}: a question waits for a redactor that is loaded ${order} /btw`, async (t) => {
        const pi = await besideLatecomer(t, { LATE_ON: reason }, order);
        const terminal = await askWhileStarting(pi, reason);
        await terminal.sees("the answer");
        assertAskedOnceRedacted(pi.provider);
      });
    }
  }

  test("a waiting question leaves the keys to that extension's dialog", async (t) => {
    const pi = await besideLatecomer(t, { LATE_ON: "new", LATE_DIALOG: "1" });
    const terminal = await askWhileStarting(pi, "new");
    await terminal.sees("Use these rules?");
    terminal.press(KEYS.enter);
    await terminal.sees("the answer");
    assertAskedOnceRedacted(pi.provider);
  });

  test("a question whose session is replaced while it waits is dropped, and pi goes on", async (t) => {
    const pi = await besideLatecomer(t, { LATE_ON: "new" }, "before");
    const terminal = await pi.terminal();
    await terminal.submit("/new");
    await terminal.sees("loading rules");
    await terminal.submit("/btw the dropped question");
    await terminal.loses("the dropped question");
    await terminal.submit("/reload");
    await terminal.sees("Reloaded");
    await terminal.submit(QUESTION);
    await terminal.sees("the answer");
    assertAskedOnceRedacted(pi.provider);
    terminal.press(KEYS.esc);
    await terminal.loses("── btw");
    await terminal.submit("the task");
    await until(() => pi.provider.requests[1]?.raw.includes("the task"));
    assert.doesNotMatch(terminal.output, /"command:btw" error/);
  });

  test("over RPC, a question right behind a new session waits too", async (t) => {
    const pi = await besideLatecomer(t, { LATE_ON: "new" });
    const rpc = pi.rpc();
    rpc.send({ type: "new_session" });
    await until(() => rpc.events.some(({ message }) => message === "loading rules"));
    rpc.send({ type: "prompt", message: QUESTION });
    write(join(pi.cwd, "asked"), "");
    await until(() => rpc.events.some(({ message }) => /the answer/.test(message)));
    assertAskedOnceRedacted(pi.provider);
  });

  test("the shortcut works as soon as pi has started", async (t) => {
    const pi = await besideLatecomer(t, { LATE_ON: "startup" });
    write(join(pi.cwd, "asked"), "");
    const terminal = await pi.terminal();
    terminal.press(KEYS.altSlash);
    await terminal.sees("── btw");
  });
});
