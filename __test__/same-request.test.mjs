// Wherever /btw goes direct, it must send what pi-ai would. Both are pointed at one server on loopback.
import assert from "node:assert/strict";
import { test } from "node:test";
import { getIdentityHeaders } from "@earendil-works/pi-ai";
import { getModels, getProviders, clampThinkingLevel, streamSimple } from "@earendil-works/pi-ai/compat";
import { load } from "../native.js";
import { startProvider } from "./support/provider.mjs";

const { Conversation } = load();
const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
const apiKey = "sk-0123456789";
const identity = { client: "pi-coding-agent", version: "1", attribution: { name: "pi", url: "https://pi.dev" } };

/** The deliberate differences. */
const IGNORED_HEADERS = [
  /^x-stainless-|^x-goog-api-client$/, // They name the vendors' SDKs, which Rust does not use.
  /^anthropic-dangerous-direct-browser-access$|^sec-fetch-mode$|^accept-language$/, // They are for browsers.
  /^accept$|^accept-encoding$|^connection$|^content-length$/, // The HTTP client's own; Rust takes no compression.
];

const server = (provider, baseUrl, api, rest) => ({
  id: "local-model",
  name: "local",
  provider,
  api,
  baseUrl,
  reasoning: false,
  input: ["text"],
  contextWindow: 128_000,
  maxTokens: 16_384,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  ...rest,
});
const OWN_SERVERS = [
  server("ollama", "http://localhost:11434/v1", "openai-completions", {
    reasoning: true,
    compat: { supportsDeveloperRole: false, supportsReasoningEffort: false },
  }),
  server("llama-cpp", "http://127.0.0.1:8080/v1", "openai-completions", { contextWindow: 8192 }),
  server("llama-cpp", "http://127.0.0.1:8080", "anthropic-messages", { reasoning: true }),
  server("vllm", "http://gpu-box:8000/v1/", "openai-completions", {
    reasoning: true,
    headers: { "X-Team": "a" },
    compat: { maxTokensField: "max_tokens", supportsStore: false, supportsUsageInStreaming: false },
  }),
  server("lm-studio", "http://localhost:1234/v1", "openai-responses", {
    reasoning: true,
    thinkingLevelMap: { off: null, high: "hard" },
  }),
  server("gateway", "http://localhost:9000/v1beta", "google-generative-ai"),
];

/** Asks as the extension does. Resolves to pi's order if the request is not sent direct. */
function ask(model, thinkingLevel, host, auth = { apiKey }) {
  const controller = new AbortController();
  const request = { model, auth, thinkingLevel, question: "why?", host, signal: controller.signal };
  const onEvent = (event) => event.type === "relay" && controller.abort(event);
  return new Conversation(false).ask(request, {}, onEvent).then(
    () => undefined,
    (reason) => (reason.type === "relay" ? reason : Promise.reject(reason)),
  );
}

const meaning = ({ url, headers, body }) => ({
  url,
  body,
  headers: Object.fromEntries(
    Object.entries(headers).filter(([name]) => !IGNORED_HEADERS.some((ignored) => ignored.test(name))),
  ),
});

test("every model that is routed direct sends the URL, authentication, headers and body that pi-ai would", async (t) => {
  const { origin, requests } = await startProvider(t);
  const catalogue = getProviders().flatMap((provider) => getModels(provider));
  const direct = new Set();
  for (const model of [...catalogue, ...OWN_SERVERS]) {
    const path = URL.parse(model.baseUrl)?.pathname ?? "";
    const auth = { apiKey, baseUrl: origin + path };
    const host = { builtIn: getProviders().includes(model.provider), identity: getIdentityHeaders(model, identity) };
    // pi-ai believes that it is talking to the real host, so whatever it does for that host is compared too.
    const fetchLocally = (url, init) => fetch(origin + String(url).slice(new URL(url).origin.length), init);
    for (const level of LEVELS) {
      if (await ask(model, level, host, auth)) continue;
      const ours = requests.pop();
      const order = await ask(model, level, { customised: true });
      assert.equal(order.reasoning ?? "off", clampThinkingLevel(model, level));
      const context = {
        systemPrompt: order.system,
        messages: [{ role: "user", content: order.message, timestamp: 0 }],
      };
      const options = {
        apiKey,
        identity,
        fetch: fetchLocally,
        cacheRetention: "none",
        maxTokens: order.maxTokens,
        reasoning: order.reasoning ?? undefined,
      };
      const reply = await streamSimple(model, context, options).result();
      assert.equal(reply.errorMessage, undefined);
      assert.deepEqual(meaning(ours), meaning(requests.pop()), `${model.provider}/${model.id} at ${level}`);
      direct.add(model);
    }
  }
  t.diagnostic(`${direct.size - OWN_SERVERS.length} of ${catalogue.length} catalogue models go direct`);
  const providers = new Set([...direct].filter((model) => catalogue.includes(model)).map((model) => model.provider));
  assert.deepEqual([...providers].toSorted(), ["anthropic", "deepseek", "google", "openai", "openrouter"]);
  assert.ok(OWN_SERVERS.every((model) => direct.has(model)));
});

test("whatever Rust does not know goes through pi", async () => {
  const local = (rest, api = "openai-completions") => server("mine", "http://127.0.0.1:1/v1", api, rest);
  const cases = [
    [local({ compat: { someNewFlag: true } })],
    [local({ compat: { thinkingFormat: "qwen" } })],
    [local({ samplingParams: { top_k: 20 } })],
    [local({ baseUrl: "http://127.0.0.1:1/proxy/api.x.ai/v1" })],
    [local({}, "some-new-api")],
    [local({}, "anthropic-messages"), { apiKey: "sk-ant-oat01-token" }],
    [local({ reasoning: true }, "google-generative-ai")],
    [local(), {}],
  ];
  for (const [model, auth = { apiKey }] of cases) {
    let attempts = 0;
    const conversation = new Conversation(false);
    const onEvent = (event, report) => {
      attempts += event.type === "asking";
      if (event.type === "relay") report({ type: "end", stopReason: "stop", text: "relayed" });
    };
    const { text } = await conversation.ask({ model, auth, question: "why?", host: {} }, {}, onEvent);
    assert.deepEqual([text, attempts], ["relayed", 1], JSON.stringify(model));
  }
});
