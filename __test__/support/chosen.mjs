// Two promises about other extensions, for any version of pi.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "./pi.mjs";
import { fixture, root } from "./system.mjs";

export const open = (ref) => (call) => call.callTool("open", { ref });

/** One confirm turns a redactor on and the rest off, which then cannot tell that anything was asked. */
export async function assertOnlyTheChosenRun(t, options) {
  const extensions = [fixture("tracer.ts"), fixture("notes.ts"), root, fixture("redactor.ts")];
  const script = [open("Dockerfile"), "ok", "ok", (call) => call.callTool("read", { path: "Dockerfile" })];
  const pi = await setUp(t, { extensions, script, btw: { hooks: {} }, env: { REDACT_IN: "input" }, ...options });
  const rpc = pi.rpc();
  const dialogs = rpc.onDialog(() => ({ confirmed: true }));
  assert.deepEqual(await rpc.btw("is it made-up-key-question?"), ["info: ok"]);
  await rpc.prompt("/btw为什么", ({ method }) => method === "notify");
  assert.equal(dialogs.length, 1);
  assert.match(dialogs[0].message, /\[x] redactor: seems to hide secrets\n\[ ] tracer\n\[ ] notes/);
  assert.ok(dialogs[0].timeout > 0);
  assert.deepEqual(JSON.parse(readFileSync(pi.btwJson, "utf8")).hooks, { redactor: true, tracer: false, notes: false });
  assert.match(pi.provider.requests[1].raw, /is it \[REDACTED][^]*FROM node/);
  assert.ok(!existsSync(join(pi.home, "traced.log")));

  await rpc.prompt("the task", ({ type }) => type === "agent_end");
  assert.match(pi.provider.requests[3].raw, /THE NOTE/);
  assert.match(pi.provider.requests[4].raw, /THE RULES/);
  assert.match(readFileSync(join(pi.home, "traced.log"), "utf8"), /the task/);
}

/** A redactor's question goes to the user, and their answer holds for /btw and for the agent. */
export async function assertDialogsAreTheUsers(t, options) {
  const pi = await setUp(t, { extensions: [root, fixture("asking-redactor.ts")], ...options });
  const rpc = pi.rpc();
  const dialogs = rpc.onDialog(() => ({ value: "hide" }));
  const turn = (text) => rpc.prompt(text, ({ type }) => type === "agent_end");
  await turn("deploy with made-up-key-first");
  await rpc.btw("what happened?");
  assert.equal(dialogs.length, 1);
  await rpc.btw("and made-up-key-second, or made-up-key-third?");
  assert.equal(dialogs.length, 2);
  await turn("go on");
  assert.equal(pi.provider.requests.length, 4);
  for (const { raw } of pi.provider.requests) assert.match(raw, /^(?![^]*made-up-key)[^]*deploy with \[REDACTED]/);
}
