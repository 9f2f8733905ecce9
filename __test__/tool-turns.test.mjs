// Rounds and follow-ups at providers with their own rules, and with models and servers that are careless with tools.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assistant, thinking, user } from "./support/entries.mjs";
import { setUp } from "./support/pi.mjs";
import { fixture, root } from "./support/system.mjs";

const open = (call) => call.callTool("open", { ref: "Dockerfile" });
const event = (delta) => `data: ${JSON.stringify({ choices: [{ index: 0, delta }] })}\n\n`;
/** A call with its arguments exactly as given. */
const rawCall = (name, text) => (call) =>
  call.write(event({ tool_calls: [{ index: 0, id: "c1", function: { name, arguments: text } }] })).end("tool");
const ROUTES = { direct: [root], pi: [root, fixture("through-pi.ts")] };

describe("tool turns", { concurrency: 3 }, () => {
  test("a Codex login gets one session id for a thread, and another for the next", async (t) => {
    const claims = { "https://api.openai.com/auth": { chatgpt_account_id: "account" } };
    const pi = await setUp(t, {
      api: "openai-codex-responses",
      config: { apiKey: `header.${btoa(JSON.stringify(claims))}.signature` },
      settings: { transport: "sse" },
      script: [open],
    });
    const terminal = await pi.terminal();
    for (const [index, line] of ["/btw why?", "and?", "/new so?"].entries()) {
      terminal.type(line);
      await pi.provider.request(index + 1);
    }
    const [first, ...later] = pi.provider.requests.map(({ body }) => body.prompt_cache_key);
    assert.ok(first);
    assert.deepEqual(
      later.map((key) => key === first),
      [true, true, false],
    );
  });

  test("Copilot is told that only the question came from the user", async (t) => {
    const providers = ({ baseUrl }) => ({
      "github-copilot": { baseUrl: baseUrl(), api: "openai-completions", apiKey: "x", models: [{ id: "c1" }] },
    });
    const pi = await setUp(t, { providers, script: [open, open, open] });
    assert.equal((await pi.run("--model", "github-copilot/c1", "-p", "/btw why?")).stdout, "ok\n");
    const initiators = pi.provider.requests.map(({ headers }) => headers["x-initiator"]);
    assert.deepEqual(initiators, ["user", "agent", "agent", "agent"]);
  });

  test("the agent's thinking is in neither a snapshot nor a look-up", async (t) => {
    const entries = [user("the okapi plan"), thinking("okapi musing"), assistant("Done.")];
    const script = [(call) => call.callTool("search_conversation", { query: "okapi musing" })];
    const pi = await setUp(t, { entries, script });
    await pi.run("-p", "/btw what about the okapi?");
    assert.match(pi.provider.requests[1].transcript, /^(?![^]*okapi musing)[^]*the okapi plan/);
  });

  for (const [route, extensions] of Object.entries(ROUTES)) {
    test(`${route}: a careless call is served, and is never the answer`, async (t) => {
      const pi = await setUp(t, { extensions });
      const rpc = pi.rpc();
      for (const step of [
        rawCall("Read", '{"filePath":"Dockerfile","offset":"2"}'),
        rawCall("functions.open", JSON.stringify('{"ref":"Dockerfile"}')),
        rawCall("open", '{"ref":"Dockerfile"}{"ref":"Dockerfile"}'),
        rawCall("OPEN", "{'ref': 'Dockerfile',}"),
        rawCall("search_project", '{"query":"COPY \\."}'),
        '<tool_call>{"name":"open","arguments":{"ref":"Dockerfile"}}</tool_call>',
        "<function=open><parameter=ref>Dockerfile</parameter></function>",
        '{"name":"open","arguments":{"ref":"Dockerfile"}}',
      ]) {
        pi.provider.script.push(step);
        assert.deepEqual(await rpc.btw("why?"), ["info: ok"]);
        const last = pi.provider.requests.at(-1);
        assert.deepEqual([last.route, last.prompt.includes("COPY . /app")], [route, true], last.raw);
      }
      pi.provider.script.push(rawCall("browse", "{}"));
      await rpc.btw("why?");
      assert.match(pi.provider.requests.at(-1).prompt, /no such tool.*search_conversation, search_project/);
    });

    test(`${route}: trouble with a call does not cost the session its tools`, async (t) => {
      const empty = (call) => call.end();
      const timeout = (call) => call.fail(504, "FUNCTION_INVOCATION_TIMEOUT");
      const pi = await setUp(t, { extensions, script: [timeout, open, open, open, empty] });
      const rpc = pi.rpc();
      assert.match((await rpc.btw("why?")).join(), /^warning: .*retrying.*,info: ok$/);
      const last = pi.provider.requests.at(-1);
      assert.deepEqual([last.body.tools?.length ?? 0, last.prompt.includes("FROM node")], [0, true]);
      await rpc.btw("why?");
      assert.ok(pi.provider.requests.at(-1).body.tools.length > 0);
    });
  }

  test("thinking with no opening tag leaves the panel, and is not shown a second time", async (t) => {
    const pi = await setUp(t, { script: [(call) => call.say("musing").say("</think>first answer").end(), () => {}] });
    const terminal = await pi.terminal();
    await terminal.submit("/btw why?");
    await terminal.sees("first answer");
    await terminal.loses("musing");
    terminal.type("and?");
    (await pi.provider.request(1)).say("pondering</think>second").say(" answer").end();
    await terminal.sees("second answer");
    await terminal.loses("pondering");
  });
});
