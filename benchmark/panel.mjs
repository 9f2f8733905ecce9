// The panel in real pi, beside pi-btw.
import { setTimeout as sleep } from "node:timers/promises";
import { fixture } from "../__test__/support/system.mjs";
import { KEYS } from "../__test__/support/terminal.mjs";
import { answerOf } from "./markdown.mjs";
import { ROUNDS, interleave, median, row, scoped } from "./measure.mjs";
import { QUESTION, each, middling } from "./pi.mjs";
import { workTree } from "./projects.mjs";
import { event, toolCall } from "./server.mjs";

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
  await type("/find the needle");
  const search = await timeTo("match 1", () => terminal.press(KEYS.enter));
  terminal.press(KEYS.esc, KEYS.home);
  await settle();
  const resize = await timeTo("esc close", () => terminal.resize(100, 40));
  await type("and then?");
  const followUp = (await ask()).word;
  await settle();
  terminal.press(KEYS.esc);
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
    const { ours, throughPi, peer, floor } = await interleave(
      each(["ours", "throughPi", "peer", "floor"], { entries }, uses),
      rounds,
    );
    row(`Enter → first word, first use, ${size}`, ours.first, peer.first);
    row(`Enter → first word, later uses, ${size}`, ours.later, peer.later);
    row(`Enter → request, later uses, ${size}`, ours.request, peer.request);
    row(`Through pi: Enter → first word, first use, ${size}`, throughPi.first, peer.first);
    row(`Through pi: Enter → first word, later uses, ${size}`, throughPi.later, peer.later);
    row(`A panel that does nothing, ${size}`, floor.first);
    const pasted = await interleave(
      each(["ours", "peer"], { entries }, ({ ask }) => ask({ keys: KEYS.paste(QUESTION) + KEYS.enter })),
      rounds,
    );
    row(`Paste and Enter at once → first word, first use, ${size}`, pasted.ours.word, pasted.peer.word);
  }
}

/** In a work tree, the first request also carries its state and the passages that match. */
export async function tree(conversations) {
  const [size, entries] = middling(conversations);
  for (const files of [5000, 100_000]) {
    const { ours, throughPi, peer } = await scoped((t) =>
      interleave(each(["ours", "throughPi", "peer"], { entries, cwd: workTree(t, files) }, uses), Math.min(ROUNDS, 5)),
    );
    for (const [route, times] of Object.entries({ direct: ours, "through pi": throughPi })) {
      row(`${files} files, ${route}: Enter → first word, first use, ${size}`, times.first, peer.first);
      row(`${files} files, ${route}: later uses`, times.later, peer.later);
    }
  }
}

export async function cpu(conversations) {
  const [size, entries] = middling(conversations);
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
  const [size, entries] = middling(conversations);
  const { ours } = await interleave(each(["ours"], { entries }, interactions), Math.min(ROUNDS, 5));
  row(`Follow-up → first word, ${size}`, ours.followUp);
  row(`Cached prefix → first word, ${size}`, ours.prefix);
  row("/find → screen, 200 KB answer", ours.search);
  row(`Resize → screen, 200 KB answer, ${size}`, ours.resize);
}

export async function redactor(conversations) {
  const [size, entries] = middling(conversations);
  for (const hook of ["context", "before_provider_request"]) {
    const options = { entries, others: [fixture("redactor.ts")], env: { REDACT_IN: hook } };
    const { ours, peer } = await interleave(each(["ours", "peer"], options, uses), Math.min(ROUNDS, 5));
    row(`With a \`${hook}\` redactor, first use, ${size}`, ours.first, peer.first);
    row(`With a \`${hook}\` redactor, later uses, ${size}`, ours.later, peer.later);
  }
  const [largest, all] = conversations.at(-1);
  const options = { entries: all, others: [fixture("redactor.ts")], env: { REDACT_IN: "context" } };
  const { ours } = await interleave(each(["ours"], options, firstUse), Math.min(ROUNDS, 3));
  row(`With a \`context\` redactor, CPU of the first use, ${largest}`, ours.cpu);
  row(`With a \`context\` redactor, memory added by it, ${largest}`, ours.megabytes, undefined, "MB");
}

async function firstUse({ type, ask, probe, settle }) {
  const before = await probe();
  await type(QUESTION);
  await ask();
  const { megabytes } = await probe();
  await settle();
  return { cpu: (await probe()).cpu - before.cpu, megabytes: megabytes - before.megabytes };
}

/** A question, its follow-up, and a follow-up that makes one look-up, each after a pause to read. */
async function thread({ type, ask, timeTo, terminal }, pi) {
  await type(QUESTION);
  const first = (await ask()).word;
  await sleep(6000);
  await type("and what did we change in it?");
  const followUp = (await ask()).word;
  await type("and which base image is it?");
  const word = pi.nextWord();
  const answer = pi.server.reply;
  pi.server.reply = (response) => {
    pi.server.reply = answer;
    response.write(toolCall("open", { ref: "Dockerfile" }));
  };
  return { first, followUp, round: (await timeTo(word, () => terminal.press(KEYS.enter))) - followUp };
}

export async function distant(conversations) {
  const [size, entries] = middling(conversations);
  const once = async ({ type, ask }) => (await type(QUESTION), ask());
  const { ours, throughPi, peer } = await scoped((t) => {
    const options = { entries, roundTrip: 150, cwd: workTree(t, 5000) };
    const contenders = { ...each(["ours", "throughPi"], options, thread), ...each(["peer"], options, once) };
    return interleave(contenders, Math.min(ROUNDS, 5));
  });
  for (const [route, times] of Object.entries({ direct: ours, "through pi": throughPi })) {
    row(`TLS, 150 ms away, ${route}: Enter → first word, first use, ${size}`, times.first, peer.word);
    row(`TLS, 150 ms away, ${route}: a follow-up`, times.followUp);
    row(`TLS, 150 ms away, ${route}: added by a look-up`, times.round);
  }
}
