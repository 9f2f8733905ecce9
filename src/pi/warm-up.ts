// While a question is typed, gets ready for a request through pi.
import { setTimeout as sleep } from "node:timers/promises";
import type { Api, Model } from "@earendil-works/pi-ai";
import { streamWithoutLogin } from "./versions.ts";

/** A connection that has been opening for this long is ready sooner than a second one would be. */
const HEAD_START_MS = 100;
const MAX_WAIT_MS = 1000;
const GIVE_UP_MS = 10_000;
/** What an SDK adds to it becomes a fragment. */
const EMPTY_STREAM = "data:text/event-stream,data:{}%0A%0A#";

const loadedApis = new Set<string>();
let opening: { origin: string; since: number; done: Promise<unknown> } | undefined;

export function warmUp(model: Model<Api>, origin: string | null): void {
  if (origin && !opening) opening = { origin, since: Date.now(), done: connect(origin) };
  if (!loadedApis.has(model.api)) void loadCodeFor(model).catch(() => {});
}

/** pi's pool speaks HTTP/1.1, so a request cannot share a connection with a warm-up that is under way. */
export async function warmedUp(baseUrl: string): Promise<void> {
  if (!opening || !baseUrl.startsWith(opening.origin) || Date.now() - opening.since < HEAD_START_MS) return;
  await Promise.race([opening.done, sleep(MAX_WAIT_MS, undefined, { ref: false })]);
}

/** With OPTIONS, because the pool closes a connection after HEAD, and GET may fetch a whole home page. */
async function connect(origin: string): Promise<void> {
  try {
    const response = await fetch(origin, {
      method: "OPTIONS",
      redirect: "manual",
      signal: AbortSignal.timeout(GIVE_UP_MS),
    });
    await response.arrayBuffer();
    // The pool takes the connection back in a later turn of the event loop.
    await sleep(0);
  } catch {
    // The question's own request will say what is wrong.
  } finally {
    opening = undefined;
  }
}

/**
 * pi imports a provider's SDK, and V8 compiles it, at the first request. This one has no key and no text, and a
 * `data:` URL answers it without any network.
 */
async function loadCodeFor(model: Model<Api>): Promise<void> {
  loadedApis.add(model.api);
  // An older pi ignores `fetch`, and some providers take their address from the environment, so both are replaced.
  const nowhere = { ...model, headers: undefined, baseUrl: EMPTY_STREAM };
  const options = {
    apiKey: "none",
    maxRetries: 0,
    fetch: (_url: unknown, init?: RequestInit) => fetch(EMPTY_STREAM, init),
  };
  await streamWithoutLogin(nowhere, { messages: [] }, options).result();
}
