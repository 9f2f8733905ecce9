// The panel beside pi's own renderer: the same words in the same order.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { Markdown, setCapabilityOverrides } from "@earendil-works/pi-tui";
import spec from "commonmark-spec";
import { seeded, writer } from "./support/generate.mjs";
import { answerLines, openPager } from "./support/pager.mjs";

/** Wide enough that nothing wraps, since the two break words and share out a table's columns differently. */
const WIDTH = 1200;

// Without hyperlinks pi shows each link's address, which the panel always does.
setCapabilityOverrides({ hyperlinks: false });

const unstyled = (text) => text;
const STYLES = "link linkUrl code codeBlock quote quoteBorder hr bold italic strikethrough underline".split(" ");
/** No colours, and the panel's way of marking bullets and headings. */
const theme = {
  ...Object.fromEntries(STYLES.map((name) => [name, unstyled])),
  listBullet: (marker) => marker.replace("-", "•"),
  heading: (text) => text.replace(/^#{3,6} $/, ""),
  codeBlockBorder: unstyled,
};

/** Without rules, borders, fences and the numbers of code blocks. */
const words = (lines) =>
  stripVTControlCharacters(lines.join("\n"))
    .replace(/[─-╿]|```|\/copy \d+/g, " ")
    .split(/\s+/)
    .filter(Boolean)
    .join(" ");

const inPi = (text) => words(new Markdown(text, 0, 0, theme).render(WIDTH));

const random = seeded(14);

/** Streams the text in, split at random points. */
async function inPanel(text) {
  const pager = await openPager();
  const characters = [...text];
  // The first delta of an answer must not be blank, or what could start a <think> tag.
  let length = text.search(/\S/) + "<think>".length;
  while (characters.length > 0) {
    const piece = characters.splice(0, length).join("");
    const shown = pager.say(piece);
    // What could be part of a closing tag is held back.
    if (!"</think>".includes(piece)) await shown;
    pager.render(WIDTH, 24);
    length = 1 + random.below(random.pick([8, 600]));
  }
  await pager.finish();
  return words(answerLines(pager, WIDTH).slice(1));
}

/** The panel shows these as well, and pi hides them. */
const SHOWN_BESIDES = {
  "a link's definition": /\]:/,
  "an image's address": /!\[/,
  "an HTML comment": /<!--/,
};

/** CommonMark's examples, by number, where the panel means to differ in another way. */
const DIFFERENT_EXAMPLES = {
  "pi stops reading Markdown at a formula that is never closed": [14],
  "an entity in an address or after a fence is decoded": [32, 33, 34, 503],
  "pi shows an empty address as ()": [200, 485, 486, 567],
  "pi drops the marker of an item that starts with a list": [298, 299],
  "pi departs from CommonMark on what is a link": [512, 520, 524, 526, 528, 536, 538, 540],
  "pi leaves the markup in an image's text": [574, 575, 577],
};

function hasInOrder(whole, part) {
  const wanted = [...part.replaceAll(" ", "")];
  for (const character of whole) if (character === wanted[0]) wanted.shift();
  return wanted.length === 0;
}

test("CommonMark's examples", async () => {
  const different = [];
  for (const { markdown, number } of spec.tests) {
    const text = markdown.replaceAll("→", "\t");
    const [ours, theirs] = [await inPanel(text), inPi(text)];
    const showsMore = Object.values(SHOWN_BESIDES).some((pattern) => pattern.test(text));
    const agrees = showsMore ? hasInOrder(ours, theirs) : ours === theirs;
    if (!agrees) different.push(number);
  }
  assert.deepEqual(new Set(different), new Set(Object.values(DIFFERENT_EXAMPLES).flat()));
});

test("where pi loses characters of the answer, the panel keeps them", async () => {
  for (const [text, shown] of [
    ["cp $src/$name $(pwd)/${dir}", "cp $src/$name $(pwd)/${dir}"],
    ["花了$5，设$x^2$为", "花了$5，设x²为"],
    ["so\n$$\nA x\n=\nb\n$$", "so A x = b"],
    ["_private_变量", "_private_变量"],
  ]) {
    assert.equal(await inPanel(text), shown);
    assert.notEqual(inPi(text), shown);
  }
});

const { word, sentence, codeLine } = writer(random);
const path = () => random.pick(["~/", "./", "/usr/", "src/"]) + random.many(2, word).join(random.pick(["/", "_"]));
const han = () => random.pick(["警告", "别删", "不", "文件", "これは", "주의"]);
const LATEX = ["a*b*c", "x_1 + y_2", "y^2", "\\frac{a}{b}", "\\{a\\} < b", "\\alpha_i \\le \\beta", "\\unknown{x}_*"];
const latex = () => random.pick(LATEX);
const marked = (text) => random.pick(["*", "**", "***", "~~"]).replace(/.+/, (mark) => mark + text + mark);

const PHRASES = [
  sentence,
  () => `${path()} (${path()} is old)`,
  () => random.pick(["~5 ms", "3~5 个", "HEAD~2", "2 * 3", "a < b", "R&D", "&lt;", "\\*", "Vec<T>"]),
  () => marked(word()),
  () => han() + marked(random.pick([`${han()}：`, `（${han()}）`, `“${word()}”`, `\`${word()}\``, han()])) + han(),
  () => `${han()}${marked(han())}，${marked(`${word()}。`)}${word()}`,
  () => `\`${random.pick([path(), "$a$", "**b**", "\\(c", "https://a.b"])}\``,
  () => random.pick([`$${latex()}$`, `\\(${latex()}\\)`, `${han()}$${latex()}$${han()}`, `so $$${latex()}$$`]),
  () => marked(`so $${random.pick(["y^2", "\\alpha"])}$ holds`),
  () => `[${word()}](https://example.com/${path()})`,
  () => random.pick(["(%)", "%.", "见%，", "<%>"]).replace("%", `https://example.com/__${word()}__/a_b?c=~d&e=1`),
];
const line = () => random.many(1 + random.below(4), () => random.pick(PHRASES)()).join(" ");
const displayFormula = (separators = ["\n- ", "\n\n+ "]) => {
  const [open, close] = random.pick([
    ["$$", "$$"],
    ["\\[", "\\]"],
  ]);
  const body = random.many(1 + random.below(3), latex).join(random.pick(separators));
  return [open, body, close].join(random.pick(["\n", " "]));
};
const fence = () => `\`\`\`ts\n${codeLine()}\n$$ ${line()}\n\`\`\``;
const nested = (marker, indent) => {
  const inner = random.pick([line, displayFormula, fence])();
  return `${marker}${word()} ${line()}\n${inner.replace(/^/gm, indent)}`;
};
const BLOCKS = [
  () => random.many(1 + random.below(3), line).join("\n"),
  () => `${"#".repeat(1 + random.below(4))} ${line()}`,
  () => `${nested("- ", "  ")}\n${nested("- ", "  ")}`,
  () => nested("1. ", "   "),
  () => nested("> ", "> "),
  () => `| ${word()} | ${han()} |\n|---|--:|\n| ${line()} | ${line()} |`,
  () => `${random.pick(["$5 or $10", "$5-$10", "花了$5和$6", "$HOME/$USER and $1"])} ${marked(word())} ${path()}`,
  displayFormula,
  () => displayFormula(["\n=\n"]),
  fence,
];

test("answers that mix Chinese, paths, math and code", async () => {
  for (let round = 0; round < 400; round++) {
    // Some are several windows long.
    const blocks = round % 20 === 0 ? 80 : 4;
    const text = random.many(blocks, () => random.pick(BLOCKS)()).join("\n\n");
    assert.equal(await inPanel(text), inPi(text), `round ${round}`);
  }
});
