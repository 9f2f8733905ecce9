// The library must halve what pi-ai calls an overflow, retry what it would retry, and give up on the rest.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isContextOverflow, isRetryableAssistantError } from "@earendil-works/pi-ai";
import { startReaders } from "./support/peer.mjs";

/** The error comes as an event of a stream that began well. */
const IN_STREAM = 200;

/** A status, a message and the provider's own code. */
const ERRORS = [
  [400, "The prompt is too long by 9,000 tokens"],
  [400, "Prompt exceeds max length", "1261"],
  [400, "131000 tokens exceeds the limit of 128000"],
  [400, "Send less", "request_too_large"],
  [400, "Send less", "context_length_exceeded"],
  [400, "For this model the maximum context length is 8192 tokens"],
  [400, "What you sent exceeds the context window"],
  [400, "The input token count of 2000000 exceeds the maximum"],
  [400, "The range of input length should be 1 to 30720"],
  [400, "The decoded body exceeds 1000 bytes"],
  [400, "You sent too many tokens"],
  [413, "No"],
  [422, "Token limit exceeded"],
  [429, "Prompt too long"],
  [500, "This exceeds the available context size"],
  [IN_STREAM, "Context window exceeded"],

  [400, "The provider returned an error"],
  [403, "Rate limit hit"],
  [429, "Slow down"],
  [429, "Rate limit: too many tokens this minute"],
  [500, "Oops"],
  [502, "Oops"],
  [503, "Oops"],
  [524, "Oops"],
  [529, "Overloaded"],
  [IN_STREAM, "We are overloaded"],
  [IN_STREAM, "Our servers are currently busy"],
  [IN_STREAM, "Sorry, the model is at capacity"],
  [IN_STREAM, "Too many requests"],
  [IN_STREAM, "An internal error occurred"],
  [IN_STREAM, "The service is temporarily unavailable"],
  [IN_STREAM, "The model timed out"],
  [IN_STREAM, "Connection closed by the model's host"],
  [IN_STREAM, "read ECONNRESET"],
  [IN_STREAM, "The upstream request failed"],
  [IN_STREAM, "The stream was interrupted"],
  [IN_STREAM, "The host returned an empty response"],
  [IN_STREAM, "Something broke. Please retry your request"],
  [IN_STREAM, "ResourceExhausted"],
  [IN_STREAM, "The gateway got a 502 from the model"],

  [400, "Unknown field"],
  [401, "Bad key"],
  [402, "Pay first"],
  [403, "Top up", "insufficient_user_quota"],
  [404, "No such model"],
  [429, "Pay first", "insufficient_quota"],
  [429, "Come back at noon", "1308"],
  [429, "Monthly usage limit reached"],
  [429, "This team is out of budget"],
  [429, "Quota exceeded for today"],
  [503, "Billing is not set up"],
  [IN_STREAM, "Something new"],
  [IN_STREAM, "Blocked for safety"],
];

/** The deliberate differences, each with our verdict. */
const DIFFERENCES = [
  // pi knows only the English for it.
  ["overflow", 400, "Prompt 超长", "1261"],
  // Half the context would not help against a limit per minute.
  ["retry", 429, "Too many tokens this minute"],
  // A quota that is back in a second is a rate limit.
  ["retry", 429, "Quota exceeded. Please retry in 1s"],
  // Any status from 500 up is the server's fault. pi has a list.
  ["retry", 507, "Oops"],
  // A word in a complaint about the request does not make it pass.
  ["final", 400, "Unknown field: timeout"],
];

function response(status, message, code) {
  const json = JSON.stringify({ error: { message, code } });
  return { status, body: status === IN_STREAM ? `data: ${json}\n\n` : json };
}

function pisVerdict(message) {
  if (isContextOverflow(message)) return "overflow";
  return isRetryableAssistantError(message) ? "retry" : "final";
}

function ourVerdict({ code }) {
  if (code === "context_overflow") return "overflow";
  return ["rate_limited", "server_error", "network"].includes(code) ? "retry" : "final";
}

async function verdicts(t, error) {
  const { ours, pis } = await startReaders(t, "openai-completions");
  return [ourVerdict(await ours(response(...error))), pisVerdict(await pis(response(...error)))];
}

test("an error gets the verdict that pi-ai gives it", async (t) => {
  for (const error of ERRORS) {
    const [ours, pis] = await verdicts(t, error);
    assert.equal(ours, pis, `${error}: ours is ${ours}, pi's ${pis}`);
  }
});

test("where the verdicts differ, it is on purpose", async (t) => {
  for (const [expected, ...error] of DIFFERENCES) {
    const [ours, pis] = await verdicts(t, error);
    assert.deepEqual([ours, pis !== expected], [expected, true], `${error}`);
  }
});
