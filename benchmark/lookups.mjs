// Look-ups and attachments through each interface. The search is beside ripgrep's, if `rg` is on the PATH.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { branch } from "../__test__/support/entries.mjs";
import { write } from "../__test__/support/system.mjs";
import { KEYS } from "../__test__/support/terminal.mjs";
import { readyRpc, timeEvent } from "./host.mjs";
import { ROUNDS, interleave, median, row, scoped, timed } from "./measure.mjs";
import { QUESTION, middling, openTerminal, startPi } from "./pi.mjs";
import { callOnce, code, lookUp, workTree } from "./projects.mjs";
import { event, startServer } from "./server.mjs";

async function inLibrary(t, conversations) {
  const server = await startServer(t);
  const hasRipgrep = !spawnSync("rg", ["--version"]).error;
  for (const files of [500, 50_000]) {
    const root = workTree(t, files);
    for (const [kind, query] of Object.entries({ "a rare word": "alpine", "a common pattern": "const|await" })) {
      // ripgrep stops at the first match if it sees that its output is thrown away.
      const options = { stdio: ["ignore", "pipe", "ignore"], maxBuffer: Infinity };
      const rg = () => ({ time: timed(() => spawnSync("rg", ["-iC2", query, root], options)) });
      const ours = lookUp(server, "search_project", { query }, { root });
      const times = await interleave({ ours, ...(hasRipgrep && { peer: rg }) });
      row(`Library: \`search_project\`, ${kind}, ${files} files (peer: rg -C2)`, times.ours.time, times.peer?.time);
    }
  }
  for (const [size, entries] of conversations) {
    const search = lookUp(server, "search_conversation", { query: "coba wexlo return" }, { entries: branch(entries) });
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
