// -p, RPC, and what /btw adds to pi when it is not used.
import { once } from "node:events";
import { scratch } from "../__test__/support/system.mjs";
import { ROUNDS, interleave, median, row, scoped } from "./measure.mjs";
import { QUESTION, middling, openTerminal, startPi } from "./pi.mjs";
import { event, toolCall } from "./server.mjs";

/** Milliseconds from a prompt to the first event that `wanted` accepts. */
export async function timeEvent(rpc, message, wanted) {
  const start = performance.now();
  const seen = new Promise((resolve) => {
    const check = () => wanted(rpc.events.at(-1)) && (rpc.lines.off("line", check), resolve(performance.now() - start));
    rpc.lines.on("line", check);
  });
  rpc.send({ type: "prompt", message });
  return seen;
}

export async function readyRpc(pi) {
  const rpc = pi.rpc();
  rpc.send({ type: "get_session_stats" });
  await once(rpc.lines, "line");
  return rpc;
}

export async function headless(conversations) {
  for (const [size, entries] of conversations) {
    const print = (prompt) => () =>
      scoped(async (t) => {
        const pi = await startPi(t, "ours", { entries });
        const start = performance.now();
        await pi.run("-p", prompt);
        return { time: performance.now() - start };
      });
    const rpc = () =>
      scoped(async (t) => {
        const client = await readyRpc(await startPi(t, "ours", { entries }));
        const ask = () => timeEvent(client, QUESTION, ({ method }) => method === "notify");
        return { first: await ask(), later: median([await ask(), await ask(), await ask()]) };
      });
    const times = await interleave(
      { side: print(QUESTION), main: print("which file did we edit?"), rpc },
      Math.min(ROUNDS, 5),
    );
    row(
      `\`pi -c -p "/btw …"\`, start to exit, ${size} (peer: the same as a main prompt)`,
      times.side.time,
      times.main.time,
    );
    row(`RPC prompt → answer, first use, ${size}`, times.rpc.first);
    row(`RPC prompt → answer, later uses, ${size}`, times.rpc.later);
  }
}

export async function idle(conversations) {
  // jiti caches what it compiles in the temporary directory, so a new one makes a start cold.
  const start = (contender, isCold) => () =>
    scoped(async (t) =>
      (await openTerminal(await startPi(t, contender, { env: isCold ? { TMPDIR: scratch(t) } : {} }))).probe(),
    );
  for (const isCold of [true, false]) {
    const { ours, peer, none } = await interleave({
      ours: start("ours", isCold),
      peer: start("peer", isCold),
      none: start("none", isCold),
    });
    const when = isCold ? "cold" : "warm";
    row(`CPU of pi's own start, ${when}`, none.cpu);
    row(`CPU added to pi's start, ${when}`, ours.cpu - none.cpu, peer.cpu - none.cpu);
  }

  const [size, entries] = middling(conversations);
  const turns = (contender) => () =>
    scoped(async (t) => {
      const pi = await startPi(t, contender, { entries });
      pi.server.reply = (response) => response.write(event("word ").repeat(500));
      const [rpc, times] = [await readyRpc(pi), []];
      while (times.length < 9) times.push(await timeEvent(rpc, "go on", ({ type }) => type === "agent_settled"));
      return { time: median(times) };
    });
  const { ours, none } = await interleave({ ours: turns("ours"), none: turns("none") });
  row(`A main turn of 500 deltas, ${size} (peer: pi without /btw)`, ours.time, none.time);
}

export async function busy(conversations) {
  const [size, entries] = conversations.at(-1);
  const run = () =>
    scoped(async (t) => {
      const pi = await startPi(t, "ours", { entries, btw: { context: "snapshot" } });
      const rpc = await readyRpc(pi);
      const ask = async () => {
        const times = [];
        while (times.length < 15) times.push(await timeEvent(rpc, QUESTION, ({ method }) => method === "notify"));
        return median(times);
      };
      const idle = await ask();
      pi.server.reply = (response) => response.write(toolCall("bash", { command: "seq 500; sleep 20" }));
      await timeEvent(rpc, "build it", ({ partialResult }) => partialResult?.content.length > 0);
      pi.nextWord();
      return { idle, running: await ask() };
    });
  const { times } = await interleave({ times: run }, Math.min(ROUNDS, 3));
  row(`RPC prompt → answer while a tool runs, ${size} (peer: while idle)`, times.running, times.idle);
}
