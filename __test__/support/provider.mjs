// A scripted model server on loopback that speaks all four protocols.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";
import { createZstdDecompress } from "node:zlib";
import { protocols } from "./protocols.mjs";
import { until } from "./wait.mjs";

/** The words of messages, their parts or tool results, in any of the protocols. */
function textIn(value = "") {
  if (Array.isArray(value)) return value.map(textIn).join("");
  if (typeof value !== "object") return value;
  return textIn(value.text ?? value.content ?? value.parts ?? value.output ?? value.functionResponse?.response);
}

/** One request, and the means to answer it. */
class Exchange {
  closed = false;
  usage = { input: 100, output: 10, cached: 0 };
  #text = "";

  constructor(request, response, body) {
    Object.assign(this, { url: request.url, headers: request.headers, body, response, at: performance.now() });
    this.socket = request.socket;
    this.protocol = Object.values(protocols).find(({ path }) => path.test(request.url));
    response.on("close", () => (this.closed = true));
  }

  get raw() {
    return JSON.stringify(this.body);
  }

  /** pi's SDKs name themselves in headers that Rust does not send. */
  get route() {
    return this.headers["x-stainless-lang"] || this.headers["x-goog-api-client"] ? "pi" : "direct";
  }

  /** Which context a side request has. Only a prefix declares pi's own tools. */
  get context() {
    if (/"name":"read"/.test(JSON.stringify(this.body.tools))) return "full";
    return this.transcript.includes("<conversation>") ? "snapshot" : "fresh";
  }

  get messages() {
    return this.body.messages ?? this.body.input ?? this.body.contents;
  }

  /** The text of the last message. */
  get prompt() {
    return textIn(this.messages.at(-1));
  }

  /** The text of every message but the instructions. */
  get transcript() {
    return textIn(this.messages.filter(({ role }) => role !== "system" && role !== "developer"));
  }

  /** Says that this much of the prompt came from the cache. */
  fromCache(cached) {
    this.usage = { input: 10, output: 10, cached };
    return this;
  }

  write(bytes) {
    if (!this.response.headersSent)
      this.response.writeHead(200, { "content-type": "text/event-stream" }).write(this.protocol.start(this.usage));
    this.response.write(bytes);
    return this;
  }

  think(text) {
    return this.write(this.protocol.thinking(text));
  }

  say(text) {
    this.#text += text;
    return this.write(this.protocol.text(text));
  }

  end(stop = "stop") {
    this.write(this.protocol.end(stop, this.usage, this.#text)).response.end();
  }

  callTool(name, args) {
    this.write(this.protocol.tool({ id: `call_${this.messages.length}`, name, args })).end("tool");
  }

  fail(status, message, headers = {}) {
    this.response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error: { message } }));
  }

  /** Drops the connection once what was written has gone out. */
  cut() {
    setImmediate(() => this.response.socket.end());
  }
}

/**
 * Each request takes the next of `script`: text to answer with, a function of the exchange, or `HOLD`.
 * When the script has run out, `fallback` is used. Any but a POST takes nothing, and is listed in `warmUps`.
 */
export async function startProvider(t, { script = [], fallback = "ok", tls } = {}) {
  const requests = [];
  const warmUps = [];
  const connections = [];
  const handle = async (request, response) => {
    if (request.method !== "POST") {
      warmUps.push(request);
      return response.writeHead(404).end();
    }
    const bytes = request.headers["content-encoding"] === "zstd" ? request.pipe(createZstdDecompress()) : request;
    const body = await json(bytes).catch(() => undefined);
    if (!body) return response.destroy();
    const exchange = new Exchange(request, response, body);
    requests.push(exchange);
    const step = script.shift() ?? fallback;
    return typeof step === "string" ? exchange.say(step).end() : step(exchange);
  };
  const server = (tls ? https.createServer(tls, handle) : http.createServer(handle)).listen(0, "127.0.0.1");
  await once(
    server.on("connection", (socket) => connections.push(socket)),
    "listening",
  );
  t.after(() => server.close().closeAllConnections());
  const origin = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  const baseUrl = (api) => (api === "anthropic-messages" ? origin : `${origin}/v1`);
  return {
    server,
    origin,
    requests,
    warmUps,
    connections,
    script,
    baseUrl,
    model: (api = "openai-completions", rest = {}) => ({
      id: "m1",
      provider: "mock",
      api,
      baseUrl: baseUrl(api),
      ...rest,
    }),
    request: (index) => until(() => requests[index], `request ${index}`),
  };
}

/** Leaves the request for the test to answer. */
export const HOLD = () => {};
