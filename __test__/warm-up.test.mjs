// The connection is opened while a question is typed.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { privateTls } from "./support/network.mjs";
import { setUp } from "./support/pi.mjs";
import { APIS } from "./support/protocols.mjs";
import { fixture, root } from "./support/system.mjs";
import { ANSWERED, KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

describe("warming up", { concurrency: 3 }, () => {
  for (const [route, others] of [
    ["direct", []],
    ["pi", [fixture("through-pi.ts")]],
  ]) {
    test(`${route}: it carries nothing, and the question and its look-up use a connection that was open`, async (t) => {
      const script = [(call) => call.callTool("open", { ref: "Dockerfile" }), "an answer"];
      const pi = await setUp(t, { ...(await privateTls(t)), script, extensions: [root, ...others] });
      const terminal = await pi.terminal();
      terminal.press("/btw my secret question");
      const { url, headers, socket } = await until(() => pi.provider.warmUps[0]);
      assert.equal(url, "/");
      assert.doesNotMatch(JSON.stringify(headers), /sk-mock|secret|x-extension/);
      await terminal.sees("my secret question");
      terminal.press(" mark");
      await terminal.sees("question mark");
      terminal.press(KEYS.enter);
      await terminal.sees("an answer");
      assert.equal(pi.provider.requests[0].route, route);
      assert.ok(pi.provider.requests.some((call) => call.socket === socket));
    });
  }

  for (const api of APIS) {
    test(`${api}: nothing is sent early over plain HTTP`, async (t) => {
      const pi = await setUp(t, { api, extensions: [root, fixture("through-pi.ts")] });
      const terminal = await pi.terminal();
      await terminal.submit("/btw why?");
      await terminal.sees(ANSWERED);
      assert.deepEqual([pi.provider.warmUps.length, pi.provider.requests.length], [0, 1]);
    });
  }
});
