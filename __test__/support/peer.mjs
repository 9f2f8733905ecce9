// One scripted response, read by the library and by pi-ai.
import { streamSimple } from "@earendil-works/pi-ai/compat";
import { completeSideQuestion } from "../../index.js";
import { startProvider } from "./provider.mjs";

/** `ours(response)` and `pis(response)` take `{ status, body }`. The body is given to every request. */
export async function startReaders(t, api, modelFields) {
  const headers = { "content-type": "text/event-stream", "retry-after": "0" };
  let current;
  const fallback = (call) => call.response.writeHead(current.status ?? 200, headers).end(current.body);
  const provider = await startProvider(t, { fallback });
  const cost = { input: 1, output: 2, cacheRead: 0.5, cacheWrite: 4 };
  const model = provider.model(api, { input: ["text"], cost, contextWindow: 100_000, maxTokens: 1000, ...modelFields });
  return {
    /** The answer, or the error. */
    ours(response) {
      current = response;
      return completeSideQuestion({ model, question: "why?", conversationContext: "" }).catch((error) => error);
    },
    /** pi-ai's assistant message. */
    pis({ status, body }) {
      const context = { messages: [{ role: "user", content: "why?", timestamp: 0 }] };
      const fetch = async () => new Response(body, { status, headers });
      return streamSimple(model, context, { apiKey: "k", fetch, maxRetries: 0 }).result();
    },
  };
}
