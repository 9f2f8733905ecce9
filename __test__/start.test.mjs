import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { QUESTION } from "./support/main-job.mjs";
import { setUp } from "./support/pi.mjs";
import { root, run, scratch } from "./support/system.mjs";

const start = [process.execPath, join(root, "demo", "start.mjs")];

test("npm start uses the model that pi has, and passes its arguments on", async (t) => {
  const pi = await setUp(t, { command: start, extensions: [] });
  assert.deepEqual(await pi.run("-p", "/btw why?"), { stdout: "ok\n", stderr: "", code: 0 });
});

test("with no model it says so, and the stand-in looks the answer up", async (t) => {
  const env = { PATH: process.env.PATH, HOME: scratch(t), PI_OFFLINE: "1" };
  const { stdout, stderr, code } = await run([...start, "-p", `/btw ${QUESTION}`], { env });
  assert.match(stderr, /no model configured/);
  assert.match(stdout, /not a model[^]*Dockerfile[^]*FROM node:22\.11-alpine3\.20/);
  assert.equal(code, 0);
});
