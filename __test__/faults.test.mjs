// Every fault, on every protocol, through the library's direct route and through pi.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { completeSideQuestion } from "../index.js";
import { setUp } from "./support/pi.mjs";
import { fixture, root } from "./support/system.mjs";
import { APIS } from "./support/protocols.mjs";
import { HOLD, startProvider } from "./support/provider.mjs";

const KEY = "sk-mock-0123456789";
const NOW = { "retry-after": "0" };
const html = (status) => (call) =>
  call.response
    .writeHead(status, { "content-type": "text/html", ...NOW })
    .end("<!DOCTYPE html>\n<html><h1>Oops</h1></html>");
const thrice = (step) => [step, step, step];

const lookThenAnswer = [(call) => call.say("Let me look.").callTool("read", { path: "a" }), "fine"];
/** Inside pi the model is offered tools. */
const DIFFERENCES = {
  direct: {
    "tool call after text": {
      script: lookThenAnswer.slice(0, 1),
      expect: { code: "tool_call", partialText: "Let me look." },
    },
  },
  pi: {
    "tool call after text": { script: lookThenAnswer, expect: { text: "Let me look.\n\nfine" } },
  },
};

/** `script` is everything that the provider must be asked; `expect` is the answer or the failure. */
const faults = (elsewhere) => ({
  "401 that echoes the key": {
    script: [(call) => call.fail(401, `Bad key ${KEY}`)],
    expect: {
      code: "auth",
      status: 401,
      message: /^mock\/m1 was denied \(HTTP 401\): Bad key \[redacted\]\. Check the API key/,
    },
  },
  403: {
    script: [(call) => call.fail(403, "No access\x1b[2J")],
    expect: { code: "auth", status: 403, message: /No access␛\[2J/ },
  },
  404: {
    script: [(call) => call.fail(404, "No such model")],
    expect: { code: "not_found", message: /No such model\. Check the model's id/ },
  },
  "spent quota": { script: [(call) => call.fail(429, "You exceeded your current quota")], expect: { code: "quota" } },
  "a quota per minute": {
    script: [(call) => call.fail(429, "You exceeded your current quota. Please retry in 1s", NOW), "fine"],
    expect: { text: "fine" },
  },
  "429, then an answer": { script: [(call) => call.fail(429, "Slow down", NOW), "fine"], expect: { text: "fine" } },
  "429 with a long wait": {
    script: [(call) => call.fail(429, "Slow down", { "retry-after": "120" })],
    expect: { code: "rate_limited", message: /120 s/ },
  },
  "lasting 529": {
    script: thrice((call) => call.fail(529, "Overloaded", NOW)),
    expect: { code: "server_error", status: 529, message: /Overloaded/ },
  },
  "error inside a 200 stream, then an answer": {
    script: [(call) => call.write(call.protocol.error("The server is overloaded")).response.end(), "fine"],
    expect: { text: "fine" },
  },
  "connection lost after only blank text": {
    script: [(call) => call.say("\n").cut(), "fine"],
    expect: { text: "fine" },
  },
  "connection lost after text": {
    script: [(call) => call.say("half").cut()],
    expect: { code: "incomplete", partialText: "half" },
  },
  "stream that just ends": {
    script: [(call) => call.say("half").response.end()],
    expect: { code: "incomplete", partialText: "half" },
  },
  "malformed event after text": {
    script: [(call) => call.say("half").write('event: content_block_delta\ndata: {"type": oops\n\n').response.end()],
    expect: { code: "incomplete", partialText: "half" },
  },
  "error after text": {
    script: [(call) => call.say("half").write(call.protocol.error("Overloaded")).response.end()],
    expect: { code: "incomplete", partialText: "half" },
  },
  "an emoji split between two deltas": {
    script: [(call) => call.say("go \ud83d").say("\ude80").end()],
    expect: { text: "go 🚀" },
  },
  "usage that makes no sense": {
    script: [
      (call) =>
        Object.assign(call, { usage: { input: -1, output: 1.5, cached: 0 } })
          .say("fine")
          .end(),
    ],
    expect: { text: "fine" },
  },
  "output limit": {
    script: [(call) => call.say("half").end("length")],
    expect: { text: "half", stopReason: "length" },
  },
  "empty answer": { script: [(call) => call.end()], expect: { code: "empty_answer" } },
  "thinking only": {
    script: [(call) => call.think("hmm").end("length")],
    expect: { code: "empty_answer", message: /output limit/ },
  },
  refusal: { script: [(call) => call.end("refusal")], expect: { code: "refused" } },
  "HTML error page": { script: thrice(html(502)), expect: { code: "server_error", message: /^[^<]*HTML page[^<]*$/ } },
  "HTML with status 200": { script: [html(200)], expect: { code: "bad_response", message: /HTML page/ } },
  "redirect within the origin": {
    script: [(call) => call.response.writeHead(307, { location: call.url }).end(), "fine"],
    expect: { text: "fine" },
  },
  "redirect to another origin": {
    script: [(call) => call.response.writeHead(307, { location: elsewhere + call.url }).end()],
    expect: { code: "redirect" },
  },
});

const routes = {
  async direct(t, api, idleTimeoutMs) {
    const provider = await startProvider(t);
    const request = {
      model: provider.model(api),
      auth: { apiKey: KEY },
      question: "why?",
      conversationContext: "",
      idleTimeoutMs,
    };
    return {
      provider,
      ask: () => completeSideQuestion(request).catch((error) => ({ ...error, message: error.message })),
    };
  },
  async pi(t, api, httpIdleTimeoutMs) {
    const extensions = [root, fixture("through-pi.ts"), fixture("asker.ts")];
    const pi = await setUp(t, { api, extensions, settings: { httpIdleTimeoutMs } });
    const rpc = pi.rpc();
    return {
      provider: pi.provider,
      ask: async () => JSON.parse((await rpc.prompt("/ask why?", (event) => event.method === "notify")).message),
    };
  },
};

describe("faults", { concurrency: 4 }, () => {
  for (const api of APIS) {
    for (const [route, connect] of Object.entries(routes)) {
      test(`${api}, ${route}`, { concurrency: 1 }, async (t) => {
        const elsewhere = await startProvider(t);
        const { provider, ask } = await connect(t, api);
        for (const [name, { script, expect }] of Object.entries({
          ...faults(elsewhere.origin),
          ...DIFFERENCES[route],
        })) {
          await t.test(name, async () => {
            provider.requests.length = 0;
            provider.script.splice(0, Infinity, ...script);
            const outcome = await ask();
            for (const [field, wanted] of Object.entries(expect)) {
              assert[wanted instanceof RegExp ? "match" : "equal"](
                outcome[field],
                wanted,
                `${field} of ${JSON.stringify(outcome)}`,
              );
            }
            assert.deepEqual(
              provider.requests.map((call) => call.route),
              script.map(() => route),
            );
            assert.equal(elsewhere.requests.length, 0);
          });
        }
      });
    }
  }

  // Only a provider that never answers meets a limit, so no slow machine can change the outcome.
  for (const [route, connect] of Object.entries(routes)) {
    test(`a stall, ${route}`, async (t) => {
      const { provider, ask } = await connect(t, "openai-completions", 50);
      provider.script.push(HOLD, HOLD, HOLD);
      assert.partialDeepStrictEqual(await ask(), { code: "timeout" });
    });

    test(`keep-alives are no stall, ${route}`, async (t) => {
      const { provider, ask } = await connect(t, "openai-completions", 3000);
      provider.script.push(async (call) => {
        for (let count = 0; count < 40; count++) await sleep(100, call.write(": keep-alive\n\n"));
        call.say("fine").end();
      });
      assert.partialDeepStrictEqual(await ask(), { text: "fine" });
    });
  }
});
