// Markdown, beside pi-tui's. Neither highlights code here: both leave that to pi.
import { Markdown, visibleWidth } from "@earendil-works/pi-tui";
import { seeded, writer } from "../__test__/support/generate.mjs";
import { openPager } from "../__test__/support/pager.mjs";
import { interleave, median, row, timed } from "./measure.mjs";

const [WIDTH, ROWS] = [100, 40];
const theme = new Proxy(
  {},
  {
    get: (_, name) =>
      ["highlightCode", "codeBlockIndent"].includes(name) ? undefined : (text) => `\x1b[36m${text}\x1b[39m`,
  },
);
// New text every time, so that no cache of either side helps.
const random = seeded(7);
const { word, sentence, codeLine } = writer(random);

const PIECES = {
  "code fence": ["```ts\n", () => `${codeLine()}\n`],
  table: ["| a | b | c |\n|---|---|--:|\n", () => `| ${word()} | ${word()} \`${word()}\` | ${random.below(999)} |\n`],
  list: ["", () => `- **${word()}** ${sentence()}\n`],
  paragraph: ["", () => `${sentence()} *${word()}* `],
};

function grown(text, piece, length) {
  while (text.length < length) text += piece();
  return text;
}

/** An answer with every kind of block. */
export function answerOf(length) {
  const block = ([opening, piece]) => grown(opening, piece, 300) + (opening.startsWith("```") ? "```" : "");
  return grown("", () => `## ${word()}\n\n${Object.values(PIECES).map(block).join("\n\n")}\n\n`, length);
}

/** Each gives a function that adds a delta and resolves to the time taken to lay it out and draw it. */
const renderers = {
  async ours() {
    const pager = await openPager();
    // The view follows the stream, so that every delta changes the screen. The panel measures each line it shows.
    pager.press("end");
    return async (delta) => {
      await pager.say(delta);
      return timed(() => pager.render(WIDTH, ROWS).forEach(visibleWidth));
    };
  },
  peer() {
    let text = "";
    const markdown = new Markdown("", 1, 0, theme);
    return (delta) => timed(() => (markdown.setText((text += delta)), markdown.render(WIDTH)));
  },
};
const both = (measure, rounds) =>
  interleave({ ours: () => measure(renderers.ours), peer: () => measure(renderers.peer) }, rounds);

export async function markdown() {
  for (const kilobytes of [2, 20, 200]) {
    const { ours, peer } = await both(async (open) => {
      const [text, add] = [answerOf(kilobytes * 1000), await open()];
      return { time: await add(text) };
    }, 15);
    row(`Markdown, first screen of ${kilobytes} KB`, ours.time, peer.time);
  }
  for (const [name, [opening, piece]] of Object.entries(PIECES)) {
    for (const kilobytes of [20, 200]) {
      const { ours, peer } = await both(async (open) => {
        const [add, times] = [await open(), []];
        await add(opening + piece());
        await add(grown("", piece, kilobytes * 1000));
        // The panel lays out so large a delta over several frames, and those are not what is timed here.
        for (const delta of random.many(5, piece)) await add(delta);
        for (const delta of random.many(5, piece)) times.push(await add(delta));
        return { time: median(times) };
      }, 3);
      row(`Markdown, one delta in a ${kilobytes} KB ${name}`, ours.time, peer.time);
    }
  }
}
