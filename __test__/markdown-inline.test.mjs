// Tildes, formulas, emphasis and links, as the terminal gets them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { answerLines, openPager, rendered } from "./support/pager.mjs";

const ESC = "\x1b";
const LINK = new RegExp(`${ESC}]8;;([!-~]+)${ESC}\\\\(.*?)${ESC}]8;;${ESC}\\\\`, "g");

async function painted(markdown, { width = 60, hyperlinks = true } = {}) {
  const pager = await openPager();
  if (hyperlinks) pager.showHyperlinks();
  pager.say(markdown);
  await pager.finish();
  return answerLines(pager, width).slice(1).join("\n");
}

/** The address and the text of each row of each link. */
const links = (lines) =>
  [...lines.matchAll(LINK)].map(([, address, text]) => [address, stripVTControlCharacters(text)]);

test("tildes stay, and formulas are typeset or left as written", async () => {
  for (const [markdown, shown] of [
    ["Use ~/a (~/b is old)", "Use ~/a (~/b is old)"],
    ["$a*b*c$ and \\(y^2\\)", "a*b*c and y²"],
    ["$$\nA x\n=\nb\n$$", "A x = b"],
    ["- so\n  \\[\\frac{a}{b}\\]", "• so\n  a\n  ─\n  b"],
    ["$\\unknown{a}_*b*$", "$\\unknown{a}_*b*$"],
    ["$$\nA x\n=", "$$\nA x\n="],
    ["| $a\\|b$ |\n|-|", "┌─────┐\n│ a|b │\n└─────┘"],
  ])
    assert.equal(await rendered(markdown), shown);
});

test("a display formula that is too wide is shown as written", async () => {
  assert.equal(await rendered("$$ \\frac{a + b + c + d + e}{2} $$", 16), "$$ \\frac{a + b\n+ c + d + e}\n{2} $$");
});

test("emphasis and strikethrough beside Chinese punctuation are styled", async () => {
  assert.equal(await painted("***警告：***别删"), ` ${ESC}[1m${ESC}[3m警告：${ESC}[0m别删`);
  assert.equal(await painted("旧~~（废弃）~~法"), ` 旧${ESC}[9m（废弃）${ESC}[0m法`);
});

test("every row of a wrapped link opens the whole address", async () => {
  const address = `https://example.com/${"a_b/".repeat(20)}?c=1&d=2`;
  for (const markdown of [`See ${address}.`, `> - <${address}>`, `| a | b |\n|-|-|\n| ${address} | c |`]) {
    const rows = links(await painted(markdown, { width: 30 }));
    assert.ok(rows.length > 2, markdown);
    assert.deepEqual(new Set(rows.map(([opened]) => opened)), new Set([address]));
    assert.equal(rows.map(([, text]) => text).join(""), address);
  }
});

test("a link shows its address, and only a web address can be opened", async () => {
  const markdown = "[https://good.example](https://other.example) [a](file:///a) [b](src/b.rs) `https://c.example`";
  const lines = await painted(markdown, { width: 120 });
  assert.deepEqual(links(lines), [["https://other.example", "https://good.example (https://other.example)"]]);
  assert.match(stripVTControlCharacters(lines), /a \(file:\/\/\/a\) b \(src\/b\.rs\)/);
  assert.ok(!(await painted(markdown, { hyperlinks: false })).includes(`${ESC}]`));
});

test("an address cannot carry an escape sequence", async () => {
  for (const control of [`${ESC}]0;title\x07`, "&#27;]0;title&#7;", "\x9c", "&#x9c;", "&#10;"]) {
    const lines = await painted(`[a](https://a.example/${control}) https://b.example/${control}`, { width: 200 });
    assert.equal(links(lines).length, 2);
    assert.doesNotMatch(lines.replace(LINK, "$2").replace(/\p{Cc}\[\dm/gu, ""), /\p{Cc}/u);
  }
});
