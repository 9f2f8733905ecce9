// A model with no delay. It does not parse requests, so that a large one costs its sender no time here.
import { once } from "node:events";
import { createServer } from "node:http";
import { finished } from "node:stream/promises";
import { protocols } from "../__test__/support/protocols.mjs";

const protocol = protocols["openai-completions"];
export const event = protocol.text;

/** Set `reply` to a function that writes an answer's events; `receivedAt` is when the last request had arrived. */
export async function startServer(t) {
  const model = { reply: (response) => response.write(event("ok")), cached: 0 };
  const server = createServer(async (request, response) => {
    // A request that was aborted on its way gets no answer.
    if (await finished(request.resume()).catch((error) => error)) return;
    model.receivedAt = performance.now();
    await model.reply(response.writeHead(200, { "content-type": "text/event-stream" }));
    response.end(protocol.end("stop", { input: 10, output: 10, cached: model.cached }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(model, { baseUrl: `http://127.0.0.1:${server.address().port}/v1` });
}
