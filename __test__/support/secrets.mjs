// A session with made-up secrets wherever one can be, and a redactor.
import assert from "node:assert/strict";
import { join } from "node:path";
import { assistant, shell, thinking, tool, user } from "./entries.mjs";
import { setUp } from "./pi.mjs";
import { fixture, root, write } from "./system.mjs";

export const SECRETS = /made-up-key|KEYLINE/;
/** Longer than any excerpt, so that only a redactor that sees it whole can recognise it. */
const PRIVATE_KEY = `-----BEGIN KEY-----\n${"KEYLINE deploy token abcdefgh\n".repeat(2000)}-----END KEY-----`;

const entries = [
  user("the old deploy token is made-up-key-old"),
  user("chatter"),
  { type: "compaction", summary: "Talked about made-up-key-summary.", firstKeptEntryId: "e3", tokensBefore: 9 },
  tool("bash", { command: "login made-up-key-argument" }, `the deploy key:\n${PRIVATE_KEY}\nport 7431`),
  shell("cat token", "made-up-key-shell"),
  thinking("the deploy token made-up-key-thinking"),
  assistant("Done."),
].flat();

export async function withSecrets(t, { hook, redactorFirst, ...options }) {
  const extensions = [root, fixture("redactor.ts"), fixture("asker.ts")];
  if (redactorFirst) extensions.reverse();
  const pi = await setUp(t, { entries, extensions, ...options, env: { ...options.env, REDACT_IN: hook } });
  if (hook !== "context") write(join(pi.cwd, "AGENTS.md"), "Deploy with made-up-key-agents.");
  write(join(pi.cwd, "deploy.txt"), `deploy token:\n${PRIVATE_KEY}\ndeploy region: north`);
  return pi;
}

/** Asks in a resumed session, with every kind of look-up and an attachment. */
export async function assertNothingLeaks(t, options) {
  const script = [
    (call) => call.callTool("search_conversation", { query: "deploy token" }),
    (call) => call.callTool("search_project", { query: "deploy token" }),
    (call) => call.callTool("open", { ref: "deploy.txt" }),
    "It is made-up-key-answer.",
  ];
  const pi = await withSecrets(t, { script, ...options });
  const rpc = pi.rpc();
  await rpc.prompt("/btw help", ({ type }) => type === "response");
  const before = pi.sessions();
  await rpc.btw("is the deploy token made-up-key-question?");
  await rpc.btw("--full and in @deploy.txt:1-3 ?");
  const { requests } = pi.provider;
  assert.equal(requests.length, 5);
  assert.match(
    requests[3].transcript,
    /old deploy token is \[REDACTED][^]*7431[^]*token \[REDACTED]\?[^]*region: north/,
  );
  assert.match(requests[4].prompt, /2: \[REDACTED]\n3: deploy region/);
  for (const request of requests) assert.doesNotMatch(request.raw, SECRETS);
  assert.deepEqual(pi.sessions(), before);
}
