// Real pi with one /btw or another, and the means to time it.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { privateTls } from "../__test__/support/network.mjs";
import { setUp } from "../__test__/support/pi.mjs";
import { fixture, root } from "../__test__/support/system.mjs";
import { KEYS } from "../__test__/support/terminal.mjs";
import { PATIENCE_MS, until } from "../__test__/support/wait.mjs";
import { scoped, subject } from "./measure.mjs";
import { event, startServer } from "./server.mjs";

const own = (name) => join(root, "benchmark", "extensions", name);
export const QUESTION = "/btw which file did we edit?";

const contenders = () => ({
  ours: [subject.root],
  throughPi: [subject.root, fixture("through-pi.ts")],
  peer: [join(root, "node_modules", "pi-btw")],
  floor: [own("floor.js")],
  none: [],
});

export async function startPi(t, contender, { entries, env, btw, others = [], roundTrip, cwd } = {}) {
  const secure = roundTrip ? await privateTls(t) : {};
  const server = await startServer(t, { tls: secure.tls, roundTrip });
  const extensions = [...contenders()[contender], ...others, own("probe.js")];
  // The window is large enough that nobody compacts.
  const pi = await setUp(t, {
    entries,
    env: { ...env, ...secure.env },
    btw,
    extensions,
    cwd,
    config: { baseUrl: server.baseUrl },
    model: { contextWindow: 50_000_000 },
  });
  let words = 0;
  /** Makes the next answer start with a word that is on no screen yet, and gives it. */
  const nextWord = (more = () => {}) => {
    const word = `zq${++words}qz`;
    server.reply = (response) => more(response, response.write(event(`${word} `)));
    return word;
  };
  return { ...pi, server, nextWord };
}

export async function openTerminal(pi) {
  const terminal = await pi.terminal({ cols: 120, rows: 40 });
  const probe = async () => {
    const file = join(pi.home, "probe.json");
    terminal.pty.kill("SIGUSR2");
    await until(() => existsSync(file));
    const reading = JSON.parse(readFileSync(file, "utf8"));
    rmSync(file);
    return reading;
  };
  /** Waits until pi has stopped working. */
  const settle = async () => {
    for (let before = -Infinity, now; (now = (await probe()).cpu) - before > 25; before = now) await sleep(200);
  };
  /** Milliseconds from `act` until the terminal is sent `text`. */
  const timeTo = (text, act) =>
    new Promise((resolve, reject) => {
      const patience = setTimeout(() => reject(new Error(`No ${text} on:\n${terminal.screen}`)), PATIENCE_MS);
      const [from, start] = [terminal.output.length, performance.now()];
      const listening = terminal.pty.onData(() => {
        if (!terminal.output.includes(text, from)) return;
        listening.dispose();
        clearTimeout(patience);
        resolve(performance.now() - start);
      });
      act();
    });
  /** Types as a fast person does. */
  const type = async (text) => {
    for (const key of text) await sleep(25, terminal.press(key));
    await sleep(150);
  };
  /** Presses `keys`, and times the request and the answer's first word. */
  const ask = async ({ keys = KEYS.enter, more } = {}) => {
    const start = performance.now();
    const word = await timeTo(pi.nextWord(more), () => terminal.press(keys));
    return { word, request: pi.server.receivedAt - start };
  };
  await settle();
  return { terminal, probe, settle, timeTo, type, ask };
}

/** Contenders for `interleave`, each of which does `work` in a pi of its own. */
export function each(names, options, work) {
  const inPi = (contender) => () =>
    scoped(async (t) => {
      const pi = await startPi(t, contender, options);
      return work(await openTerminal(pi), pi);
    });
  return Object.fromEntries(names.map((name) => [name, inPi(name)]));
}

/** The conversation for a measure that is taken at one size only. */
export const middling = (conversations) => conversations.at(-2) ?? conversations[0];
