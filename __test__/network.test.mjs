// The library's connections, proxies and certificates. Each call is made in a new process, with its own environment.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { FAR_HOST, certificate, pemFile, privateTls, startHttpProxy, startSocksProxy } from "./support/network.mjs";
import { startProvider } from "./support/provider.mjs";
import { root, run } from "./support/system.mjs";

/** Runs `body` with `ask()`, which resolves to the answer or the error's message, and gives what it returns. */
async function inNode(model, env, body = "return ask()", flags = []) {
  const request = JSON.stringify({ model, question: "why?", conversationContext: "" });
  const code = `
    const { completeSideQuestion } = require(${JSON.stringify(root)});
    const ask = () => completeSideQuestion(${request}).then((answer) => answer.text, (error) => error.message);
    (async () => { ${body} })().then((outcome) => console.log(JSON.stringify(outcome)));`;
  const { stdout } = await run([process.execPath, ...flags, "-e", code], { env });
  return JSON.parse(stdout);
}

describe("the library's network", { concurrency: 4 }, () => {
  test("calls share one connection, which keeps no process alive", async (t) => {
    const { tls, env } = await privateTls(t);
    const provider = await startProvider(t, { tls });
    provider.server.keepAliveTimeout = 0;
    const answers = await inNode(provider.model(), env, "return [await ask(), await ask(), await ask()]");
    assert.deepEqual([answers, provider.connections.length], [["ok", "ok", "ok"], 1]);
  });

  test("a proxy that is set between two calls is used by the second", async (t) => {
    const { tls, env } = await privateTls(t);
    const provider = await startProvider(t, { tls });
    const first = await startHttpProxy(t, provider.origin);
    const second = await startHttpProxy(t, provider.origin);
    const model = provider.model(undefined, { baseUrl: `https://${FAR_HOST}/v1` });
    const body = `await ask(); process.env.HTTPS_PROXY = "${second.url}"; return ask()`;
    assert.equal(await inNode(model, { ...env, HTTPS_PROXY: first.url }, body), "ok");
    assert.deepEqual([first.hosts, second.hosts], [[`${FAR_HOST}:443`], [`${FAR_HOST}:443`]]);
  });

  test("a SOCKS proxy, by name and by address", async (t) => {
    const provider = await startProvider(t);
    const proxy = await startSocksProxy(t, provider.origin);
    // The address is one of those reserved for documentation.
    const hosts = { socks5h: FAR_HOST, socks5: "192.0.2.1" };
    for (const [scheme, host] of Object.entries(hosts)) {
      const model = provider.model(undefined, { baseUrl: `http://${host}/v1` });
      assert.equal(await inNode(model, { ALL_PROXY: `${scheme}://${proxy.address}` }), "ok");
    }
    assert.deepEqual(proxy.hosts, Object.values(hosts));
  });

  test("loopback is never proxied", async (t) => {
    const provider = await startProvider(t);
    const proxy = await startHttpProxy(t, provider.origin);
    assert.equal(await inNode(provider.model(), { ALL_PROXY: proxy.url, HTTP_PROXY: proxy.url }), "ok");
    assert.deepEqual(proxy.hosts, []);
  });

  const extra = (file) => ({ NODE_EXTRA_CA_CERTS: file });
  const expired = { notBeforeDate: new Date("2020-01-01"), notAfterDate: new Date("2020-02-01") };
  const otherName = { name: "subjectAltName", altNames: [{ type: 2, value: "other.test" }] };

  /** `issued` options make a certificate under an authority, which is the one in the file; `own` a self-signed one. */
  const trust = {
    "an unknown authority": { issued: {}, env: () => ({}), isTrusted: false },
    "an extra authority": { issued: {}, env: extra, isTrusted: true },
    "a server that claims to be an authority": { issued: { isAuthority: true }, env: () => ({}), isTrusted: false },
    "SSL_CERT_FILE alone": { issued: {}, env: (file) => ({ SSL_CERT_FILE: file }), isTrusted: false },
    "SSL_CERT_FILE with --use-openssl-ca": {
      issued: {},
      env: (file) => ({ SSL_CERT_FILE: file, NODE_OPTIONS: "--use-openssl-ca" }),
      isTrusted: true,
    },
    "a self-signed certificate": { own: {}, env: extra, isTrusted: true },
    "a self-signed authority": { own: { isAuthority: true }, env: extra, isTrusted: true },
    "a self-signed authority that is not listed": { own: { isAuthority: true }, env: () => ({}), isTrusted: false },
    "an expired self-signed authority": { own: { isAuthority: true, ...expired }, env: extra, isTrusted: false },
    "a self-signed authority of another name": {
      own: { isAuthority: true, names: otherName },
      env: extra,
      isTrusted: false,
    },
  };
  // Elsewhere Node takes the system's roots from a store that a test cannot add to.
  if (process.platform === "linux") {
    const file = (path) => ({ SSL_CERT_FILE: path });
    trust.NODE_USE_SYSTEM_CA = {
      issued: {},
      env: (path) => ({ ...file(path), NODE_USE_SYSTEM_CA: "1" }),
      isTrusted: true,
    };
    trust["node --use-system-ca"] = { issued: {}, env: file, flags: ["--use-system-ca"], isTrusted: true };
  }

  for (const [name, { issued, own, env, flags, isTrusted }] of Object.entries(trust)) {
    test(`${name} is ${isTrusted ? "trusted" : "refused"}, as by Node`, async (t) => {
      const listed = await certificate(own ?? { isAuthority: true });
      const provider = await startProvider(t, { tls: issued ? await certificate({ ...issued, ca: listed }) : listed });
      const body = `
        const isTrusted = await fetch("${provider.origin}", { method: "HEAD" }).then(() => true, () => false);
        return [isTrusted, await ask()]`;
      const [byNode, answer] = await inNode(provider.model(), env(pemFile(t, listed)), body, flags);
      assert.equal(byNode, isTrusted);
      assert.match(answer, isTrusted ? /^ok$/ : /could not be reached: invalid peer certificate/);
    });
  }
});
