// Look-ups and attachments through each interface. The search is beside ripgrep's, if `rg` is on the PATH.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { completeSideQuestion } from "../index.js";
import { branch } from "../__test__/support/entries.mjs";
import { seeded, writer } from "../__test__/support/generate.mjs";
import { scratch, write } from "../__test__/support/system.mjs";
import { KEYS } from "../__test__/support/terminal.mjs";
import { readyRpc, timeEvent } from "./host.mjs";
import { ROUNDS, interleave, median, row, scoped, timed } from "./measure.mjs";
import { QUESTION, middling, openTerminal, startPi } from "./pi.mjs";
import { event, startServer, toolCall } from "./server.mjs";

const random = seeded(9);
const { codeLine } = writer(random);
const code = (lines) => random.many(lines, codeLine).join("\n");

function tree(t, files) {
  const root = scratch(t);
  const texts = random.many(500, () => code(60));
  for (let file = 0; file < files; file++)
    write(join(root, `d${file % 40}`, `e${file % 53}`, `f${file}.ts`), texts[file % 500]);
  write(join(root, "deploy", "notes.md"), "The base image is alpine.\n");
  return root;
}

/** Has the model make one call and then answer. Gives a function for the milliseconds between the two requests. */
function callOnce(server, name, args) {
  const answer = server.reply;
  let calledAt;
  server.reply = (response) => {
    server.reply = answer;
    response.write(toolCall(name, args));
    calledAt = performance.now();
  };
  return () => server.receivedAt - calledAt;
}

async function inLibrary(t, conversations) {
  const server = await startServer(t);
  const model = { id: "m", provider: "mock", api: "openai-completions", baseUrl: server.baseUrl };
  const lookUp = (name, query, rest) => async () => {
    const time = callOnce(server, name, { query });
    await completeSideQuestion({ model, question: "why?", entries: [], ...rest });
    return { time: time() };
  };
  const hasRipgrep = !spawnSync("rg", ["--version"]).error;
  for (const files of [500, 50_000]) {
    const root = tree(t, files);
    for (const [kind, query] of Object.entries({ rare: "alpine", common: "const await" })) {
      const patterns = query.split(" ").flatMap((word) => ["-e", word]);
      const rg = () => ({ time: timed(() => spawnSync("rg", ["-iF", ...patterns, root], { stdio: "ignore" })) });
      const { ours, peer } = await interleave({
        ours: lookUp("search_project", query, { root }),
        ...(hasRipgrep && { peer: rg }),
      });
      row(`Library: \`search_project\`, ${kind} words, ${files} files (peer: rg)`, ours.time, peer?.time);
    }
  }
  for (const [size, entries] of conversations) {
    const search = lookUp("search_conversation", "coba wexlo return", { entries: branch(entries) });
    row(`Library: \`search_conversation\`, ${size}`, (await interleave({ search })).search.time);
  }
}

async function inPi(t, entries) {
  const pi = await startPi(t, "ours", { entries });
  write(join(pi.cwd, "big.ts"), code(6000));
  const round = () => callOnce(pi.server, "search_project", { query: "alpine" });
  const { type, ask, timeTo, terminal, settle } = await openTerminal(pi);
  const panel = [];
  const attached = [];
  while (panel.length < 3) {
    await type(QUESTION);
    const word = pi.nextWord();
    const time = round();
    await timeTo(word, () => terminal.press(KEYS.enter));
    panel.push(time());
    await type("/new what is @big.ts for?");
    attached.push((await ask()).word);
    await settle();
    terminal.press(KEYS.esc);
  }
  await terminal.stop();

  pi.server.reply = (response) => response.write(event("ok"));
  const print = round();
  await pi.run("-p", QUESTION);
  const times = { panel: median(panel), attached: median(attached), print: print() };
  const rpc = await readyRpc(pi);
  const answer = (prompt) => timeEvent(rpc, prompt, ({ method }) => method === "notify");
  await answer(QUESTION);
  const inRpc = round();
  await answer(QUESTION);
  return { ...times, rpc: inRpc(), rpcAttached: await answer("/btw what is @big.ts for?") };
}

export async function lookups(conversations) {
  await scoped((t) => inLibrary(t, conversations));
  const [size, entries] = middling(conversations);
  const { times } = await interleave({ times: () => scoped((t) => inPi(t, entries)) }, Math.min(ROUNDS, 3));
  row(`A round of \`search_project\` in the panel, ${size}`, times.panel);
  row(`A round of \`search_project\` under -p, ${size}`, times.print);
  row(`A round of \`search_project\` in RPC, ${size}`, times.rpc);
  row(`A 300 KB attachment: Enter → first word, ${size}`, times.attached);
  row(`A 300 KB attachment: RPC prompt → answer, ${size}`, times.rpcAttached);
}
