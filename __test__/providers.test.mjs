// Wherever pi's own chat works, /btw works. Each case checks both.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { privateTls, startHttpProxy } from "./support/network.mjs";
import { setUp } from "./support/pi.mjs";
import { fixture, root, scratch, write } from "./support/system.mjs";
import { KEYS } from "./support/terminal.mjs";
import { until } from "./support/wait.mjs";

async function withProviders(t, options) {
  const pi = await setUp(t, { extensions: [root, fixture("providers.ts")], ...options });
  pi.env.MOCK_URL = `${pi.provider.origin}/v1`;
  return pi;
}

/** Runs /btw and then pi's own chat, and gives the side request. */
async function both(pi, args = [], answer = "ok") {
  for (const prompt of ["/btw why?", "hello"]) {
    assert.deepEqual(
      await pi.run(...args, "--no-session", "-p", prompt),
      { stdout: `${answer}\n`, stderr: "", code: 0 },
      prompt,
    );
  }
  return pi.provider.requests.at(-2);
}

describe("providers", { concurrency: 3 }, () => {
  test("an extension's provider with its own API gets pi's transport setting", async (t) => {
    await both(
      await withProviders(t, { settings: { transport: "websocket" } }),
      ["--model", "own-api/x"],
      "own API over websocket",
    );
  });

  for (const [model, check] of Object.entries({
    "wrapper/x": (side) => assert.equal(side.body.model, "wrapped"),
    "router/x": (side) => assert.equal(side.body.model, "m2"),
    "keyless/x": (side) => assert.equal(side.route, "pi"),
    "header-only/x": (side) => assert.equal(side.headers.authorization, "Custom header-token"),
    "moved/x": (side) => assert.equal(side.url, "/v1/moved/chat/completions"),
  })) {
    test(`an extension's ${model}`, async (t) => check(await both(await withProviders(t), ["--model", model])));
  }

  test("a virtual model's key is masked too", async (t) => {
    const pi = await withProviders(t, { fallback: (call) => call.fail(401, `Bad ${call.headers.authorization}`) });
    assert.match((await pi.run("--model", "router/x", "-p", "/btw why?")).stderr, /Bad Bearer \[redacted\]/);
  });

  test("a login whose token needs refreshing", async (t) => {
    const pi = await withProviders(t);
    const auth = write(join(pi.agent, "auth.json"), {
      login: { type: "oauth", access: "stale", refresh: "r", expires: 1 },
    });
    assert.equal((await pi.run("--model", "login/x", "-p", "/btw why?")).stdout, "ok\n");
    assert.equal(pi.provider.requests[0].headers.authorization, "Bearer fresh-token-0123456789");
    assert.match(readFileSync(auth, "utf8"), /fresh-token/);
  });

  test("Esc cancels while credentials are being resolved", async (t) => {
    const terminal = await (await withProviders(t, { btw: { model: "slow-auth/x" } })).terminal();
    await terminal.submit("/btw why?");
    await terminal.sees("asking");
    terminal.press(KEYS.esc, KEYS.altSlash);
    await terminal.sees("cancelled");
  });

  test("Esc closes the socket of a request through pi", async (t) => {
    const pi = await withProviders(t, { btw: { model: "keyless/x" }, script: [(call) => call.say("some text")] });
    const terminal = await pi.terminal();
    await terminal.submit("/btw why?");
    await terminal.sees("some text");
    terminal.press(KEYS.esc);
    await until(() => pi.provider.requests[0].closed);
  });

  test("--api-key", async (t) => {
    const side = await both(await setUp(t, { config: { apiKey: undefined } }), [
      "--model",
      "mock/m1",
      "--api-key",
      "from-the-flag",
    ]);
    assert.deepEqual([side.route, side.headers.authorization], ["direct", "Bearer from-the-flag"]);
  });

  test("a vendor's key in the environment goes direct, unless its SDK would read more there", async (t) => {
    const providers = ({ origin }) => ({ openai: { baseUrl: `${origin}/v1` } });
    const pi = await setUp(t, { providers, env: { OPENAI_API_KEY: "sk-from-env" } });
    const args = ["--model", "openai/gpt-4.1"];
    assert.equal((await both(pi, args)).route, "direct");
    pi.env.OPENAI_PROJECT_ID = "mine";
    assert.equal((await both(pi, args)).headers["openai-project"], "mine");
  });

  test("a gateway that needs the session header", async (t) => {
    const providers = ({ origin }) => ({
      opencode: { baseUrl: `${origin}/v1`, api: "openai-completions", apiKey: "k", models: [{ id: "x" }] },
    });
    const fallback = (call) =>
      call.headers["x-opencode-session"] ? call.say("ok").end() : call.fail(400, "No session");
    await both(await setUp(t, { providers, fallback }), ["--model", "opencode/x"]);
  });

  test("a direct request that is refused as malformed is sent once through pi", async (t) => {
    const pi = await setUp(t, { fallback: (call) => call.fail(400, "Unknown field") });
    assert.match((await pi.run("-p", "/btw why?")).stderr, /rejected the request \(HTTP 400\): Unknown field/);
    assert.deepEqual(
      pi.provider.requests.map((call) => call.route),
      ["direct", "pi"],
    );
  });

  test("a private CA through NODE_EXTRA_CA_CERTS", async (t) => {
    const pi = await setUp(t, await privateTls(t));
    assert.equal((await both(pi)).route, "direct");
  });

  test("plain HTTP on a machine with no root certificates", async (t) => {
    const nowhere = join(scratch(t), "none");
    assert.equal(
      (await both(await setUp(t, { env: { SSL_CERT_FILE: nowhere, SSL_CERT_DIR: nowhere } }))).route,
      "direct",
    );
  });

  test("HTTPS_PROXY, NO_PROXY and pi's httpProxy", async (t) => {
    const pi = await setUp(t, await privateTls(t));
    const proxy = await startHttpProxy(t, pi.provider.origin);
    pi.env.HTTPS_PROXY = proxy.url;
    await both(pi);
    assert.equal(proxy.hosts.length, 2);

    pi.env.NO_PROXY = "127.0.0.1";
    await both(pi);
    assert.equal(proxy.hosts.length, 2);

    pi.env.HTTPS_PROXY = pi.env.NO_PROXY = undefined;
    const settings = join(pi.agent, "settings.json");
    write(settings, { ...JSON.parse(readFileSync(settings, "utf8")), httpProxy: proxy.url });
    await both(pi);
    assert.equal(proxy.hosts.length, 4);
  });
});
