// git, earlier sessions, and acting on an answer.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { assistant, sessionFile } from "../__test__/support/entries.mjs";
import { conversation } from "../__test__/support/generate.mjs";
import { fixture, write } from "../__test__/support/system.mjs";
import { KEYS } from "../__test__/support/terminal.mjs";
import { readyRpc, timeEvent } from "./host.mjs";
import { ROUNDS, interleave, median, row, scoped, timed } from "./measure.mjs";
import { QUESTION, each, middling, openTerminal, startPi } from "./pi.mjs";
import { callOnce, fileOf, lookUp, git as runGit, workTree } from "./projects.mjs";
import { startServer, toolCall } from "./server.mjs";

/** Each look-up, and the command that a model with a shell would run for it. */
const COMMANDS = [
  [{ command: "status" }, ["status"]],
  [{ command: "diff" }, ["diff", "HEAD"]],
  [{ command: "log" }, ["log", "-10", "--stat"]],
  [{ command: "show" }, ["show"]],
  [{ command: "blame", path: `${fileOf(0)}:50-65` }, ["blame", "-L50,65", fileOf(0)]],
];
const isAnswer = ({ method }) => method === "notify";

/** The time of one round in the panel, under -p and in RPC. */
async function roundInPi(pi, question, name, args) {
  const { type, timeTo, terminal, probe, settle } = await openTerminal(pi);
  await type(question);
  const before = await probe();
  const word = pi.nextWord();
  const inPanel = callOnce(pi.server, name, args);
  await timeTo(word, () => terminal.press(KEYS.enter));
  const [panel, { block }] = [inPanel(), await probe()];
  await settle();
  const kept = (await probe()).megabytes - before.megabytes;
  await terminal.stop();

  const underPrint = callOnce(pi.server, name, args);
  await pi.run("-p", question);
  const print = underPrint();
  const rpc = await readyRpc(pi);
  const inRpc = callOnce(pi.server, name, args);
  await timeEvent(rpc, question, isAnswer);
  return { panel, print, rpc: inRpc(), block, kept };
}

export const git = () =>
  scoped(async (t) => {
    const server = await startServer(t);
    for (const files of [500, 50_000]) {
      const root = workTree(t, files, 30);
      for (const [args, line] of COMMANDS) {
        const peer = () => ({ time: timed(() => runGit(root, ...line)) });
        const times = await interleave({ ours: lookUp(server, "git", args, { root }), peer });
        row(`Library: \`git\` ${args.command}, ${files} files (peer: git)`, times.ours.time, times.peer.time);
      }
    }
    const cwd = workTree(t, 5000);
    const inPi = () =>
      scoped(async (t) => roundInPi(await startPi(t, "ours", { cwd }), QUESTION, "git", COMMANDS[1][0]));
    const { times } = await interleave({ times: inPi }, Math.min(ROUNDS, 3));
    for (const where of ["panel", "print", "rpc"]) row(`A round of \`git\` diff, 5000 files: ${where}`, times[where]);
  });

export async function past() {
  const earlier = conversation(5e5);
  const inPi = () =>
    scoped(async (t) => {
      const pi = await startPi(t, "ours", { env: { PROBE_BLOCKS: "1", NODE_OPTIONS: "--expose-gc" } });
      for (let number = 0; number < 200; number++) {
        const text = sessionFile([...earlier, assistant(number === 7 ? "We chose the okapi queue." : "Done.")], pi.cwd);
        const id = `${String(number).padStart(12, "0")}"`;
        write(join(pi.home, "sessions", `${number}.jsonl`), text.replace('000000000000"', id));
      }
      const query = "okapi queue return";
      const library = lookUp(pi.server, "search_conversation", { query }, { pastSessions: join(pi.home, "sessions") });
      const times = await roundInPi(pi, "/btw --past which queue did we choose?", "search_conversation", { query });
      const whole = await timeEvent(await readyRpc(pi), "/btw --past which queue did we choose?", isAnswer);
      return { ...times, whole, library: (await library()).time };
    });
  const { times } = await interleave({ times: inPi }, Math.min(ROUNDS, 3));
  row("`--past`, 200 sessions, 100 MB: RPC prompt → answer, with no search", times.whole);
  for (const where of ["panel", "print", "rpc", "library"]) row(`A search of those sessions: ${where}`, times[where]);
  row("Its longest block of the event loop", times.block);
  row("Memory still held after it", times.kept, undefined, "MB");
}

async function atApproval({ terminal, type, ask, timeTo, settle }, pi) {
  pi.server.reply = (response) => response.write(toolCall("bash", { command: "rm -rf build" }));
  await timeTo("Allow rm", () => terminal.type("clean up"));
  await settle();
  const open = await timeTo("needs approval", () => terminal.press(KEYS.altSlash));
  await type("what does this command do?");
  const { word } = await ask();
  await type("/fork");
  const fork = await timeTo("Stay here", () => terminal.press(KEYS.enter));
  terminal.press(KEYS.enter);
  await type("/tell keep it");
  return { open, word, fork, tell: await timeTo("Steering", () => terminal.press(KEYS.enter)) };
}

export async function acting(conversations) {
  const [size, entries] = middling(conversations);
  const options = { entries, others: [fixture("approver.ts")], env: { DIALOG: "confirm" } };
  const streamed = () =>
    scoped(async (t) => {
      const pi = await startPi(t, "ours", { entries });
      const [rpc, times] = [await readyRpc(pi), []];
      while (times.length < 5) {
        pi.nextWord(() => sleep(50));
        times.push(await timeEvent(rpc, QUESTION, ({ widgetLines }) => widgetLines?.length > 1));
        await sleep(100);
      }
      return { word: median(times) };
    });
  const { ours, rpc } = await interleave(
    { ...each(["ours"], options, atApproval), rpc: streamed },
    Math.min(ROUNDS, 5),
  );
  row(`Over a dialog: Alt+/ → the panel, first use, ${size}`, ours.open);
  row(`Over a dialog: Enter → first word, ${size}`, ours.word);
  row(`/fork → saved, ${size}`, ours.fork);
  row("/tell → queued in pi", ours.tell);
  row(`RPC prompt → first word in the widget, later uses, ${size}`, rpc.word);
}
