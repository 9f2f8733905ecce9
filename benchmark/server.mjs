// A model with no delay. It does not parse requests, so that a large one costs its sender no time here.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { protocols } from "../__test__/support/protocols.mjs";

const protocol = protocols["openai-completions"];
export const event = protocol.text;
export const toolCall = (name, args) => protocol.tool({ id: "call", name, args });

/**
 * Set `reply` to a function that writes an answer's events; `receivedAt` is when the last request had arrived.
 * With `tls` and `roundTrip`, in milliseconds, it is as if far away.
 */
export async function startServer(t, { tls, roundTrip } = {}) {
  const model = { reply: (response) => response.write(event("ok")), cached: 0 };
  const handle = async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    // A request that was aborted on its way gets no answer.
    if (await finished(request.resume()).catch((error) => error)) return;
    model.receivedAt = performance.now();
    await model.reply(response.writeHead(200, { "content-type": "text/event-stream" }));
    response.end(protocol.end("stop", { input: 10, output: 10, cached: model.cached }));
  };
  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  // Providers keep an idle connection far longer than Node's five seconds, and do not say how long.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const port = roundTrip ? await startDelay(t, server.address().port, roundTrip) : server.address().port;
  return Object.assign(model, { baseUrl: `${tls ? "https" : "http"}://127.0.0.1:${port}/v1` });
}

/** Holds bytes back for half a round trip each way, and a new connection for one more, as TCP's handshake would. */
async function startDelay(t, port, roundTrip) {
  const relay = net.createServer({ noDelay: true }, (client) => {
    const openAt = performance.now() + roundTrip;
    const upstream = net.connect({ port, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      let queue = Promise.resolve();
      const later = (act) => {
        const due = Math.max(performance.now(), openAt) + roundTrip / 2;
        queue = queue.then(() => (due > performance.now() ? sleep(due - performance.now()) : undefined)).then(act);
      };
      from.on("data", (bytes) => later(() => to.write(bytes)));
      from.on("close", () => later(() => to.destroy())).on("error", () => {});
    }
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  t.after(() => relay.close());
  return relay.address().port;
}
