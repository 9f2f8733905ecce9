// What threads cost in memory, and in time to list, save and load.
import { conversation } from "../__test__/support/generate.mjs";
import { KEYS } from "../__test__/support/terminal.mjs";
import { readyRpc, timeEvent } from "./host.mjs";
import { answerOf } from "./markdown.mjs";
import { row, scoped } from "./measure.mjs";
import { QUESTION, openTerminal, startPi } from "./pi.mjs";
import { event } from "./server.mjs";

const env = { NODE_OPTIONS: "--expose-gc" };

/** Asks `count` times, each in a new thread, and gives the megabytes that this added. */
async function fill({ ask, settle, probe }, count, question, more) {
  const before = (await probe()).megabytes;
  for (let asked = 0; asked < count; asked++) {
    await ask({ keys: question + KEYS.enter, more });
    await settle();
  }
  return (await probe()).megabytes - before;
}

async function largeAnswers(t) {
  const panel = await openTerminal(await startPi(t, "ours", { env }));
  const { terminal, type, timeTo, settle, probe } = panel;
  await fill(panel, 1, QUESTION);
  const answer = event(`\n\n${answerOf(1_650_000)}`);
  const start = (await probe()).megabytes;
  const added = await fill(panel, 50, QUESTION, (response) => response.write(answer));
  row("Memory for 50 threads of 2 MB answers (peer: their text)", added, (50 * Buffer.byteLength(answer)) / 1e6, "MB");
  await type("/threads");
  row("/threads → screen, with those", await timeTo("filter", () => terminal.press(KEYS.enter)));
  terminal.press(KEYS.altSlash);
  await type("/btw clear\r");
  await settle();
  row("Memory still held after /btw clear", (await probe()).megabytes - start, undefined, "MB");
}

async function fullTurns(t) {
  const panel = await openTerminal(await startPi(t, "ours", { env, entries: conversation(3e6) }));
  await fill(panel, 10, "/btw --full why?");
  row("Memory for each `full` turn, 3 MB", (await fill(panel, 30, "/btw --full why?")) / 30, undefined, "MB");
}

async function history(t, kilobytes) {
  const pi = await startPi(t, "ours", { entries: conversation(4e4), btw: { history: true } });
  const answer = event(answerOf(kilobytes * 1000));
  pi.server.reply = (response) => response.write(answer);
  const rpc = await readyRpc(pi);
  let last;
  for (let asked = 0; asked < 50; asked++) last = await timeEvent(rpc, QUESTION, ({ method }) => method === "notify");
  row(`History: RPC prompt → answer, saved as the 50th of ${kilobytes} KB`, last);
  const { terminal, timeTo } = await openTerminal(pi);
  row(
    "History: Alt+/ → those threads on screen, after a restart",
    await timeTo("50/50", () => terminal.press(KEYS.altSlash)),
  );
}

export async function threads() {
  await scoped(largeAnswers);
  await scoped(fullTurns);
  for (const kilobytes of [1, 60]) await scoped((t) => history(t, kilobytes));
}
