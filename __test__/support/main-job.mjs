import assert from "node:assert/strict";
import { setUp } from "./pi.mjs";
import { HOLD } from "./provider.mjs";
import { ANSWERED } from "./terminal.mjs";

export const QUESTION = "这个项目的 Docker 基镜像是哪个？";

/** The agent reads a Dockerfile, /btw answers from it in the panel, and nothing of that is left behind. */
export async function mainJob(t, options) {
  const script = [(call) => call.callTool("read", { path: "Dockerfile" }), "I have read it.", HOLD, "Next turn done."];
  const pi = await setUp(t, { script, ...options });
  await options?.install?.(pi);
  const terminal = await pi.terminal();
  await terminal.submit("read the Dockerfile");
  await terminal.sees("I have read it.");
  await terminal.loses("Working");
  const before = pi.sessions();

  await terminal.submit(`/btw ${QUESTION}`);
  const side = await pi.provider.request(2);
  assert.match(side.prompt, /FROM node:22\.11-alpine3\.20[^]*基镜像/);
  assert.doesNotMatch(side.raw, /"name":"(bash|edit|write)"/);
  side.say("基镜像是 `node:22.11");
  await terminal.sees("基镜像是");
  side.say("-alpine3.20`，见第一行。").end();
  await terminal.sees("基镜像是 node:22.11-alpine3.20，见第一行。");
  await terminal.sees(ANSWERED);
  terminal.press("q");
  await terminal.loses("基镜像");
  assert.equal(Object.keys(before).length, 1);
  assert.deepEqual(pi.sessions(), before);

  await terminal.submit("carry on");
  await terminal.sees("Next turn done.");
  assert.doesNotMatch(pi.provider.requests[3].raw, /基镜像|见第一行/);
  return { ...pi, terminal, side };
}
