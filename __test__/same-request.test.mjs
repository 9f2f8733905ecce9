// Wherever /btw goes direct, it must send what pi-ai would. Both are pointed at one server on loopback.
import assert from "node:assert/strict";
import { test } from "node:test";
import { getIdentityHeaders } from "@earendil-works/pi-ai";
import { getModels, getProviders, clampThinkingLevel, streamSimple } from "@earendil-works/pi-ai/compat";
import { openEngine } from "./support/engine.mjs";
import { startProvider } from "./support/provider.mjs";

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

/** Asks as the extension does. Resolves to what pi is asked to send, if the request does not go direct. */
async function ask(model, thinkingLevel, route, auth = { apiKey }) {
  const engine = await openEngine("extension");
  engine.send({ type: "ask", ticket: 1, question: "why?", history: [], mode: "snapshot" });
  await engine.stateFacts({ model, auth, route, thinkingLevel });
  const effect = await engine.next("call", "answered", "failed");
  engine.send({ type: "abort", ticket: 1 });
  assert.equal(effect.failure, undefined);
  return effect.what;
}

/** A side request changes no tools on the way, so Rust declares them plainly even where pi prepares for that. */
const withPlainTools = (model) => ({
  ...model,
  compat: { ...model.compat, supportsMidConvoToolChanges: false, supportsAdditionalTools: false },
});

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
    const route = { isBuiltIn: getProviders().includes(model.provider), identity: getIdentityHeaders(model, identity) };
    // pi-ai believes that it is talking to the real host, so whatever it does for that host is compared too.
    const fetchLocally = (url, init) => fetch(origin + String(url).slice(new URL(url).origin.length), init);
    for (const level of LEVELS) {
      if (await ask(model, level, route, auth)) continue;
      const ours = requests.pop();
      const order = await ask(model, level, { isCustomised: true });
      assert.equal(order.reasoning ?? "off", clampThinkingLevel(model, level));
      const context = {
        systemPrompt: order.system,
        tools: order.tools,
        messages: [{ role: "user", content: order.message[0].text, timestamp: 0 }],
      };
      const options = {
        apiKey,
        identity,
        fetch: fetchLocally,
        cacheRetention: "none",
        maxTokens: order.maxTokens,
        reasoning: order.reasoning ?? undefined,
      };
      const reply = await streamSimple(withPlainTools(model), context, options).result();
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
