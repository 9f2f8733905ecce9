// npm run bench [-- <suite>… <conversation.jsonl>]
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { basename, resolve } from "node:path";
import { conversation } from "../__test__/support/generate.mjs";
import { busy, headless, idle } from "./host.mjs";
import { library } from "./library.mjs";
import { lookups } from "./lookups.mjs";
import { markdown } from "./markdown.mjs";
import { threads } from "./threads.mjs";
import { blocking, cpu, distant, keys, panel, redactor } from "./panel.mjs";

const SUITES = {
  distant,
  panel,
  redactor,
  cpu,
  blocking,
  keys,
  lookups,
  threads,
  headless,
  busy,
  idle,
  markdown,
  library,
};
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

console.log(
  `${cpus().length} × ${cpus()[0].model}, Node ${process.version}\n\n| Measure | /btw | Peer | Ratio |\n|---|--:|--:|--:|`,
);
for (const name of wanted.length > 0 ? wanted : Object.keys(SUITES)) await SUITES[name](conversations);
