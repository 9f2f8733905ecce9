// The usage pages, `/btw help` and the schema name the same commands and settings.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openEngine } from "./support/engine.mjs";
import { root } from "./support/system.mjs";

const read = (path) => readFileSync(join(root, path), "utf8");
const unique = (text, pattern) => [...new Set(text.match(pattern))].toSorted();

/** From the left-hand cell of each row. */
function namesIn(cells) {
  const text = cells.join("\n");
  return {
    commands: unique(text, /(?<=\/btw )[a-z]+/g),
    flags: unique(text, /--[a-z]+/g),
    actions: unique(text, /^\/(?!btw)[a-z]+/gm),
    settings: unique(text, /^[a-z][A-Za-z]+$/gm),
  };
}

const engine = await openEngine("rpc");
engine.send({ type: "command", ticket: 1, arguments: "help", attached: [] });
const helpRows = (await engine.next("output")).output.text.match(/(?<=^ {2})\S.*?(?= {2})/gm);
const inHelp = namesIn(helpRows);

for (const page of ["docs/usage.md", "docs/usage.zh-CN.md"]) {
  test(page, () => {
    const cells = read(page).match(/(?<=^\| )`(\/|\w+`).*?(?= \| )/gm);
    assert.deepEqual(namesIn(cells.map((cell) => cell.replaceAll("`", ""))), inHelp);
  });
}

test("btw.schema.json", () => {
  assert.deepEqual(Object.keys(JSON.parse(read("btw.schema.json")).properties).toSorted(), inHelp.settings);
});
