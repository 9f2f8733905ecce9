// The addon's pager, driven as the panel drives it, without pi around it.
import { stripVTControlCharacters } from "node:util";
import { visibleWidth } from "@earendil-works/pi-tui";
import { load } from "../../native.js";

const { Pager } = load();

export function openPager(question = "q") {
  const pager = new Pager("alt+/");
  const { turn } = pager.handle({ type: "ask", question }).find((effect) => effect.type === "ask");
  let lines = [];
  return {
    send: (input) => pager.handle({ turn, ...input }),
    press: (data) => pager.handle({ type: "key", data }),
    say: (text) => pager.handle({ type: "progress", turn, event: { type: "delta", text } }),
    finish: () => pager.handle({ type: "answered", turn, answer: { stopReason: "stop", usage: {} } }),
    render: (width, rows) => (lines = pager.render({ width, rows, draft: [], query: "" }, visibleWidth).lines ?? lines),
  };
}

/** Every line of the answer, with its styles, in a terminal tall enough to show them all. */
export const answerLines = (pager, width) => pager.render(width, 1_000_000).slice(1, -4);

export function rendered(markdown, width = 60) {
  const pager = openPager();
  pager.say(markdown);
  pager.finish();
  return answerLines(pager, width)
    .slice(1)
    .map((line) => stripVTControlCharacters(line).slice(1).trimEnd())
    .join("\n");
}
