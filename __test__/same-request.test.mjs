// Wherever /btw goes direct, it must send what pi-ai would. Both are pointed at one server on loopback.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { getIdentityHeaders } from "@earendil-works/pi-ai";
import { getModels, getProviders, clampThinkingLevel, streamSimple } from "@earendil-works/pi-ai/compat";
import { openEngine } from "./support/engine.mjs";
import { startProvider } from "./support/provider.mjs";
import { signedReply } from "./support/signed.mjs";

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

const search = (id, query) => ({ id, name: "search_conversation", args: { query } });
/** Two rounds, the answer, and the answer to a follow-up. */
const THREAD = [
  { text: "I will look.", calls: [search("call_a", "基镜像"), search("call_b", "port")] },
  { text: "", calls: [{ id: "call_c", name: "open", args: { ref: "§1" } }] },
  { text: "Because.", calls: [] },
  { text: "That is all.", calls: [] },
];

/**
 * Asks in the panel until the provider has given all of `turns`, and resolves to its requests. Those that the engine
 * orders from pi are made with `throughPi`. Without that, it resolves to nothing at the first of them.
 */
async function converse(provider, turns, facts, throughPi) {
  provider.script.splice(0, Infinity, ...turns.map((turn) => signedReply(facts.model, turn)));
  const engine = await openEngine("tui");
  engine.send({ type: "command", ticket: 1, arguments: "--snapshot why?", attached: [] });
  while (provider.script.length > 0) {
    await engine.stateFacts(facts);
    for (let effect; (effect = await engine.next("call", "release")).type === "call";) {
      if (!throughPi) return void engine.send({ type: "end" });
      const { request, call } = effect;
      const reply = (value) => engine.send({ type: "reply", request, call, reply: { type: "stream", value } });
      const message = await throughPi(effect.what);
      assert.equal(message.errorMessage, undefined);
      for (const { text } of message.content) if (text) reply({ type: "text", text, startsBlock: true });
      const toolCalls = message.content
        .filter(({ type }) => type === "toolCall")
        .map((call) => ({ id: call.id, name: call.name, arguments: JSON.stringify(call.arguments) }));
      const ending = { rawStopReason: "", errorMessage: "", usage: {}, isOverflow: false, isRetryable: false };
      reply({ type: "end", ending: { ...ending, stopReason: message.stopReason, toolCalls, message } });
    }
    if (provider.script.length > 0) engine.send({ type: "panel", input: { type: "submit", text: "and then?" } });
  }
  return provider.requests.splice(0);
}

/** A side request changes no tools and keeps no thread on the server, so Rust does not prepare for either. */
const plain = (model) => ({
  ...model,
  compat: {
    ...model.compat,
    supportsMidConvoToolChanges: false,
    supportsAdditionalTools: false,
    supportsMessageThreads: false,
  },
});

function meaning({ url, headers, body }) {
  const kept = Object.entries(headers).filter(([name]) => !IGNORED_HEADERS.some((ignored) => ignored.test(name)));
  const request = JSON.stringify({ url, body, headers: Object.fromEntries(kept) });
  // Each thread has its own session id, and each question its own time.
  return JSON.parse(request.replaceAll(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|It is [\dT:-]+Z/g, "varies"));
}

test("every model that is routed direct sends what pi-ai would, in rounds and follow-ups too", async (t) => {
  const provider = await startProvider(t);
  const { origin } = provider;
  const catalogue = getProviders().flatMap((name) => getModels(name));
  const [direct, kinds] = [new Set(), new Set()];
  for (const model of [...catalogue, ...OWN_SERVERS]) {
    const path = URL.parse(model.baseUrl)?.pathname ?? "";
    const auth = { apiKey, baseUrl: origin + path };
    const route = { isBuiltIn: getProviders().includes(model.provider), identity: getIdentityHeaders(model, identity) };
    // A whole thread is compared for one model of each family and set of flags.
    const kind = JSON.stringify([model.provider, model.api, model.compat, model.reasoning, model.id.split("-", 2)]);
    const isNewKind = !kinds.has(kind) && kinds.add(kind);
    for (const thinkingLevel of LEVELS) {
      const throughPi = ({ system, tools, messages, sessionId, maxTokens, reasoning }) => {
        assert.equal(reasoning ?? "off", clampThinkingLevel(model, thinkingLevel));
        const options = {
          apiKey,
          identity,
          // pi-ai believes that it is talking to the real host, so whatever it does for that host is compared too.
          fetch: (url, init) => fetch(origin + String(url).slice(new URL(url).origin.length), init),
          sessionId: sessionId ?? randomUUID(),
          cacheRetention: sessionId ? "short" : "none",
          disableContinuation: true,
          maxTokens,
          reasoning: reasoning ?? undefined,
        };
        return streamSimple(plain(model), { systemPrompt: system, tools, messages }, options).result();
      };
      const turns = isNewKind && ["off", "high"].includes(thinkingLevel) ? THREAD : THREAD.slice(-1);
      const ours = await converse(provider, turns, { model, auth, route, thinkingLevel });
      if (!ours) continue;
      const facts = { model, auth, route: { isCustomised: true }, thinkingLevel };
      const theirs = await converse(provider, turns, facts, throughPi);
      assert.equal(ours.length, turns.length);
      for (const [index, request] of ours.entries()) {
        const name = `${model.provider}/${model.id} at ${thinkingLevel}, request ${index + 1}`;
        assert.deepEqual({ name, ...meaning(request) }, { name, ...meaning(theirs[index]) });
      }
      if (turns === THREAD) assert.match(ours[3].raw, /c2ln|ZW5j|Let me think/);
      direct.add(model);
    }
  }
  t.diagnostic(`${direct.size - OWN_SERVERS.length} of ${catalogue.length} catalogue models go direct`);
  const providers = new Set([...direct].filter((model) => catalogue.includes(model)).map((model) => model.provider));
  assert.deepEqual([...providers].toSorted(), ["anthropic", "deepseek", "google", "openai", "openrouter"]);
  assert.ok(OWN_SERVERS.every((model) => direct.has(model)));
});
