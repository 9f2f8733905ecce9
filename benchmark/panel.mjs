// The panel in real pi, beside pi-btw.
import { setTimeout as sleep } from "node:timers/promises";
import { KEYS } from "../__test__/support/terminal.mjs";
import { answerOf } from "./markdown.mjs";
import { ROUNDS, interleave, median, row, scoped } from "./measure.mjs";
import { openTerminal, startPi } from "./pi.mjs";
import { event } from "./server.mjs";

const QUESTION = "/btw which file did we edit?";
const inPi = (contender, options, work) => () =>
  scoped(async (t) => work(await openTerminal((t.pi = await startPi(t, contender, options))), t.pi));
const each = (contenders, options, work) =>
  Object.fromEntries(contenders.map((name) => [name, inPi(name, options, work)]));

async function uses({ terminal, type, ask, settle }) {
  const times = [];
  for (let use = 0; use < 4; use++) {
    await type(QUESTION);
    times.push(await ask());
    await settle();
    terminal.press(KEYS.esc);
    await settle();
  }
  const later = (key) => median(times.slice(1).map((time) => time[key]));
  return { first: times[0].word, later: later("word"), request: later("request") };
}

/** 500 deltas over five seconds. */
async function stream(response) {
  const [text, start] = [answerOf(6000), performance.now()];
  for (let delta = 0; delta < 500; delta++) {
    response.write(event(text.slice(delta * 12, delta * 12 + 12)));
    await sleep(Math.max(0, start + delta * 10 - performance.now()));
  }
}

async function streaming({ type, ask, probe, settle }) {
  await type(QUESTION);
  const before = await probe();
  await ask({ more: stream });
  await sleep(5100);
  const cpu = (await probe()).cpu - before.cpu;
  await settle();
  return { cpu };
}

async function blocks({ type, ask, probe }) {
  await type(QUESTION);
  const typing = (await probe()).block;
  await ask({ more: (response) => response.write(event(answerOf(20_000))) });
  await sleep(500);
  return { typing, asking: (await probe()).block };
}

async function interactions({ terminal, type, ask, timeTo, settle }, pi) {
  await type(QUESTION);
  await ask({ more: (response) => response.write(event(`\n\n${answerOf(200_000)}\n\nthe needle`)) });
  await settle();
  await type("/needl");
  const search = await timeTo("no match", () => terminal.press("x"));
  terminal.press(KEYS.esc, "g");
  await settle();
  const resize = await timeTo("q close", () => terminal.resize(100, 40));
  await type("iand then?");
  const followUp = (await ask()).word;
  terminal.press("q");
  pi.server.cached = 1000;
  await type("go on");
  await ask();
  await settle();
  await type(QUESTION);
  return { search, resize, followUp, prefix: (await ask()).word };
}

export async function panel(conversations) {
  for (const [size, entries] of conversations) {
    const rounds = size === "20 MB" ? Math.min(ROUNDS, 3) : ROUNDS;
    const { ours, peer, floor } = await interleave(each(["ours", "peer", "floor"], { entries }, uses), rounds);
    row(`Enter → first word, first use, ${size}`, ours.first, peer.first);
    row(`Enter → first word, later uses, ${size}`, ours.later, peer.later);
    row(`Enter → request, later uses, ${size}`, ours.request, peer.request);
    row(`A panel that does nothing, ${size}`, floor.first);
    const pasted = await interleave(
      each(["ours", "peer"], { entries }, ({ ask }) => ask({ keys: KEYS.paste(QUESTION) + KEYS.enter })),
      rounds,
    );
    row(`Paste and Enter at once → first word, first use, ${size}`, pasted.ours.word, pasted.peer.word);
  }
}

export async function cpu(conversations) {
  const [size, entries] = conversations.at(-2) ?? conversations[0];
  const { ours, peer } = await interleave(each(["ours", "peer"], { entries }, streaming), Math.min(ROUNDS, 5));
  row(`pi's CPU over a 5 s answer, ${size}`, ours.cpu, peer.cpu);
}

export async function blocking(conversations) {
  for (const [size, entries] of conversations) {
    const { ours, floor } = await interleave(
      each(["ours", "floor"], { entries, env: { PROBE_BLOCKS: "1" } }, blocks),
      Math.min(ROUNDS, 3),
    );
    row(`Longest block while typing the first question, ${size} (peer: the empty panel)`, ours.typing, floor.typing);
    row(`Longest block from Enter on, ${size} (peer: the empty panel)`, ours.asking, floor.asking);
  }
}

export async function keys(conversations) {
  const [size, entries] = conversations.at(-2) ?? conversations[0];
  const { ours } = await interleave(each(["ours"], { entries }, interactions), Math.min(ROUNDS, 5));
  row(`Follow-up → first word, ${size}`, ours.followUp);
  row(`Cached prefix → first word, ${size}`, ours.prefix);
  row("Search key → screen, 200 KB answer", ours.search);
  row(`Resize → screen, 200 KB answer, ${size}`, ours.resize);
}
