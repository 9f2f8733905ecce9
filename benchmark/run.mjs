// npm run bench [-- <suite>… <conversation.jsonl>]
// BENCH_BESIDE names a built checkout of another version, which is measured too.
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { basename, resolve } from "node:path";
import { conversation } from "../__test__/support/generate.mjs";
import { busy, headless, idle } from "./host.mjs";
import { library } from "./library.mjs";
import { lookups } from "./lookups.mjs";
import { markdown } from "./markdown.mjs";
import { HEADING, print, subject } from "./measure.mjs";
import { acting, git, past } from "./reach.mjs";
import { threads } from "./threads.mjs";
import { blocking, cpu, distant, keys, panel, redactor, tree } from "./panel.mjs";

const SUITES = {
  distant,
  panel,
  tree,
  redactor,
  cpu,
  blocking,
  keys,
  lookups,
  git,
  past,
  acting,
  threads,
  headless,
  busy,
  idle,
  markdown,
  library,
};
/** These use what only this version has. */
const OF_THIS_VERSION = ["git", "past", "acting", "markdown"];
const args = process.argv.slice(2);
const file = args.find((arg) => !(arg in SUITES));
const wanted = args.filter((arg) => arg in SUITES);

const saved = () =>
  readFileSync(resolve(process.env.INIT_CWD ?? ".", file), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === "message");
const conversations = file
  ? [[basename(file), saved()]]
  : Object.entries({ "40 KB": 4e4, "2 MB": 2e6, "20 MB": 2e7 }).map(([size, bytes]) => [size, conversation(bytes)]);

async function measured(suite, root) {
  Object.assign(subject, { root, rows: [] });
  await suite(conversations);
  return subject.rows;
}

const [own, other] = [subject.root, process.env.BENCH_BESIDE];
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}\n\n${HEADING}`);
for (const name of wanted.length > 0 ? wanted : Object.keys(SUITES)) {
  const rows = await measured(SUITES[name], own);
  print(rows, other && !OF_THIS_VERSION.includes(name) ? await measured(SUITES[name], resolve(other)) : []);
}
