// Generated projects, and a model that looks into them.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { seeded, writer } from "../__test__/support/generate.mjs";
import { scratch, write } from "../__test__/support/system.mjs";
import { subject } from "./measure.mjs";
import { toolCall } from "./server.mjs";

const random = seeded(9);
const { codeLine } = writer(random);
export const code = (lines) => random.many(lines, codeLine).join("\n");

const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"];
export const git = (cwd, ...args) => execFileSync("git", [...IDENTITY, ...args], { cwd, stdio: "ignore" });

export const fileOf = (number) => `d${number % 40}/e${number % 53}/f${number}.ts`;

/** A work tree with some commits, and three files changed since. */
export function workTree(t, files, commits = 3) {
  const root = scratch(t);
  const texts = random.many(500, () => code(60));
  for (let file = 0; file < files; file++) write(join(root, fileOf(file)), texts[file % 500]);
  write(join(root, "deploy", "notes.md"), "The base image is alpine.\n");
  write(join(root, "Dockerfile"), "FROM node:22.11-alpine3.20\nCOPY . /app\n");
  git(root, "init");
  git(root, "add", ".");
  for (let commit = 0; commit < commits; commit++) {
    git(root, "commit", "-am", `Change number ${commit}`);
    for (const file of [0, 1, 2 + commit]) write(join(root, fileOf(file)), `${texts[file]}\n${code(5)}`);
  }
  return root;
}

/** Has the model make one call and then answer. Gives a function for the milliseconds between the two requests. */
export function callOnce(server, name, args) {
  const answer = server.reply;
  let calledAt;
  server.reply = (response) => {
    server.reply = answer;
    response.write(toolCall(name, args));
    calledAt = performance.now();
  };
  return () => server.receivedAt - calledAt;
}

/** A contender for `interleave`, which times one look-up through the library. */
export const lookUp = (server, name, args, request) => async () => {
  const model = { id: "m", provider: "mock", api: "openai-completions", baseUrl: server.baseUrl };
  const { completeSideQuestion } = createRequire(import.meta.url)(subject.root);
  const time = callOnce(server, name, args);
  await completeSideQuestion({ model, question: "why?", entries: [], ...request });
  return { time: time() };
};
