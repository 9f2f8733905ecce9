import assert from "node:assert/strict";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { visibleWidth } from "@earendil-works/pi-tui";
import spec from "commonmark-spec";
import { seeded } from "./support/generate.mjs";
import { answerLines, openPager, rendered } from "./support/pager.mjs";

const TEXT = [
  "word",
  "汉字，",
  "\t",
  "😀",
  "👨‍👩‍👧‍👦",
  "🇨",
  "🇨🇳",
  "☺︎",
  "❤️",
  "1️⃣",
  "বাংলা",
  "ខ្មែរ",
  "မြန်မာ",
  "لا",
  "कि",
  "น้ำ",
  "é",
  "ｶﾞ",
  "㉈",
  " ",
  " ",
  `https://example.com/${"path/".repeat(12)}`,
];
const MARKUP = [
  "\n",
  "\n\n",
  "\n- ",
  "\n  - ",
  "\n1. ",
  "\n> ",
  "\n> > - > 1. > - ",
  "\n# ",
  "\n```js\n",
  "\n```\n",
  "**",
  "*",
  "`",
  "~~",
  "$",
  "\\(",
  "\\)",
  "\n$$\n",
  "\\frac{a}{b}",
  "[a](b)",
  "|",
  "\n| a | b | c | d |\n|-|:-:|-:|-|\n",
  "\n---\n",
  "\r\n",
  "&#27;",
  "\x1b",
  "[2J",
  "\x9b",
  "&#x9d;",
  "\x07",
];
const document = (random, size) => random.many(size, () => random.pick(random.next() < 0.7 ? TEXT : MARKUP)).join("");

test("headings, lists, tasks, quotes, links, tables and code", async () => {
  const source =
    "# Title\nSome *text* and [a link](https://a.b).\n\n1. one\n   - [x] done\n   - [ ] open\n1. two\n\n> quoted\n> twice\n\n| Name | 数量 |\n|---|--:|\n| `a|b` | 7 |\n\n```sh\nls\t-l\n```";
  const expected = [
    "Title",
    "",
    "Some text and a link (https://a.b).",
    "",
    "1. one",
    "   • [x] done",
    "   • [ ] open",
    "2. two",
    "",
    "│ quoted",
    "│ twice",
    "",
    "┌──────┬────────┐",
    "│ Name │   数量 │",
    "├──────┼────────┤",
    "│ `a   │ b`| 7  │",
    "└──────┴────────┘",
    "",
    "```sh  /copy 1",
    "  ls    -l",
    "```",
  ];
  assert.deepEqual((await rendered(source)).split("\n"), expected);
});

test("code breaks between words, and a block that was cut off is not shown as closed", async () => {
  const shown = await rendered("```\nconst total = first + second;\nfunction(alpha,bravo,charlie", 24);
  assert.equal(shown, "```  /copy 1\n  const total = first\n  + second;\n  function(alpha,\n  bravo,charlie");
});

test("Chinese wraps between characters but not before its punctuation, and its bold needs no spaces", async () => {
  assert.equal(await rendered("一二三四五，六七八九十。", 12), "一二三四\n五，六七八\n九十。");
  assert.equal(
    await rendered("**注意：**内容，用**“引号”**也行。2 ** 3，3~5 和 7~9"),
    "注意：内容，用“引号”也行。2 ** 3，3~5 和 7~9",
  );
});

test("a table too wide for its columns becomes records", async () => {
  assert.equal(
    await rendered("| first | second | third |\n|-|-|-|\n| alpha | bravo | charlie |", 18),
    "first: alpha\nsecond: bravo\nthird: charlie\n─",
  );
});

test("no line is wider than pi measures, no control sequence gets out, and the panel fits the terminal", async () => {
  const random = seeded(1);
  for (let round = 0; round < 600; round++) {
    const pager = await openPager(`q${document(random, 4)}`, document(random, 4));
    pager.say(`a${document(random, 60)}`);
    await pager.finish(`e${document(random, 9)}`);
    const [width, rows] = [1 + random.below(random.pick([12, 100])), 5 + random.below(random.pick([8, 200]))];
    for (const key of ["home", " ", "end", "?", "/sent"]) {
      if (key.startsWith("/")) pager.submit(key);
      else pager.press(key);
      const lines = pager.render(width, rows);
      assert.ok(lines.length <= rows - 2);
      for (const line of lines) {
        assert.ok(visibleWidth(line) <= width, `round ${round}: ${JSON.stringify(line)} at ${width}`);
        assert.doesNotMatch(line.replace(/\p{Cc}\[\dm/gu, ""), /\p{Cc}/u);
      }
    }
  }
});

test("what the addon measures without asking pi is as wide as pi finds it", async () => {
  const span = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => String.fromCodePoint(first + n));
  const accented = span(0x300, 0x36f).flatMap((accent) => [`e${accent}`, `字${accent}${accent}`]);
  const ends = ["\u3400", "\u4dbf", "\u{20000}", "\u{2fffd}", "\u{30000}", "\u{3fffd}"];
  const cells = [...span(0xc0, 0x24f), ...span(0x2030, 0x205e), ...span(0x2190, 0x2193), ...ends, ...accented];
  for (let start = 0; start < cells.length; start += 100) {
    const rows = cells.slice(start, start + 100).map((cell) => `| ${cell} | x |`);
    const lines = (await rendered(`| head | x |\n|-|-|\n${rows.join("\n")}`)).split("\n");
    const dividers = lines.map((line) => visibleWidth(line.slice(1).split(/[│┼┬┴]/)[0]));
    assert.equal(new Set(dividers).size, 1, lines.join("\n"));
  }
});

test("every character can be scrolled to, at any width and height", async () => {
  const random = seeded(2);
  const ink = (text) =>
    text.replace(/U\+([0-9A-F]+);/g, (_, hex) => String.fromCodePoint(parseInt(hex, 16))).replace(/\s|│/g, "");
  for (let round = 0; round < 150; round++) {
    const text = `start${random.many(12, () => random.pick(TEXT)).join("")}end`;
    const pager = await openPager();
    pager.say(random.pick(["", "> > > > > > ", "- - - - - ", "```\n"]) + text);
    await pager.finish();
    const width = 1 + random.below(20);
    const total = answerLines(pager, width).length;
    let seen = "";
    for (let line = 0; line < total; line++) {
      pager.press(line === 0 ? "home" : "j");
      // Five rows leave the body one line.
      seen += stripVTControlCharacters(pager.render(width, 5)[0]);
    }
    assert.ok(ink(seen.replace(/\s|│/g, "")).includes(ink(text)), `round ${round} at ${width}: ${seen}`);
  }
});

test("streaming any split of a text ends in the same lines as rendering it whole", async () => {
  const random = seeded(3);
  for (let round = 0; round < 40; round++) {
    const [text, width] = [[...`a${document(random, 3000)}`], 10 + random.below(80)];
    const [whole, streamed] = [await openPager(), await openPager()];
    await whole.say(text.join(""));
    while (text.length > 0) {
      await streamed.say(text.splice(0, 1 + random.below(random.pick([4, 900]))).join(""));
      streamed.render(width, 24);
    }
    assert.deepEqual(answerLines(streamed, width), answerLines(whole, width), `round ${round}`);
  }
});

test("the CommonMark examples lose no text", async () => {
  const entities = { "&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">" };
  for (const { markdown, html, number } of spec.tests) {
    // Entities stay as written and `\[…\]` is a formula, both as in pi.
    if (/&#?\w+;|\\\[|\\\(/.test(markdown)) continue;
    const shown = (await rendered(markdown.replaceAll("→", "\t"), 200)).replace(/\s/g, "");
    const words = html.replace(/<[^>]*>/g, " ").split(/[\s→]+/);
    for (const word of words) {
      const decoded = word.replace(/&\w+;/g, (entity) => entities[entity] ?? entity);
      assert.ok(shown.includes(decoded), `example ${number} lost ${word}: ${shown}`);
    }
  }
});

test("very deep nesting is shown", async () => {
  for (const opener of ["> ", "- ", "*a **b ", "["]) {
    const pager = await openPager();
    pager.say(`${opener.repeat(20_000)}deep`);
    await pager.finish();
    // So much markup is laid out over several frames.
    for (let frame = 0; frame < 20; frame++) pager.render(60, 24);
    assert.match(answerLines(pager, 60).join("\n"), /deep/);
  }
});
