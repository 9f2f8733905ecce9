// The panel of the addon's engine, with the test in the place of pi and its model.
import { stripVTControlCharacters } from "node:util";
import { renderLatex, visibleWidth } from "@earendil-works/pi-tui";
import { openEngine } from "./engine.mjs";

const typeset = (latex, display) => renderLatex(latex, { display });

const line = { text: "", isCompleting: false };
const viewport = { hostRows: 2, dialog: [], isAsking: false, line, drawnLine: [], drawnCompletions: [] };

export async function openPager(question = "q", modelId = "m1") {
  const engine = await openEngine("tui");
  const model = { id: modelId, provider: "mock", api: "through-pi", baseUrl: "" };
  engine.send({ type: "command", ticket: 1, arguments: `--fresh -- ${question}`, attached: [] });
  await engine.stateFacts({ model });
  const { request, call } = await engine.next("call");
  const reply = (value) => engine.send({ type: "reply", request, call, reply: { type: "stream", value } });
  let lines = [];
  return {
    /** A character, or a key by pi's name for it. */
    press(name) {
      const key = { data: name.length === 1 ? name : "", name, typed: null, binding: null };
      engine.send({ type: "panel", input: { type: "key", key, line, hasDialog: false } });
    },
    submit: (text) => engine.send({ type: "panel", input: { type: "submit", text } }),
    showHyperlinks: () => engine.send({ type: "panel", input: { type: "theme", colors: {}, hyperlinks: true } }),
    /** Resolves once the text has reached the thread. It must not be blank at the start of an answer. */
    say(text) {
      reply({ type: "text", text, startsBlock: false });
      return engine.nextWake();
    },
    finish(errorMessage = "") {
      const stopReason = errorMessage ? "error" : "stop";
      reply({
        type: "end",
        ending: {
          stopReason,
          rawStopReason: "",
          errorMessage,
          toolCalls: [],
          usage: {},
          message: {},
          isOverflow: false,
          isRetryable: false,
        },
      });
      return engine.next("release");
    },
    render: (width, rows) =>
      (lines = engine.render({ ...viewport, width, rows }, visibleWidth, typeset).lines ?? lines),
  };
}

/** The question and every line of the answer, with their styles, in a terminal tall enough to show them all. */
export const answerLines = (pager, width) => {
  const lines = pager.render(width, 1_000_000).slice(1, -4);
  return lines.toSpliced(
    lines.findIndex((line) => !line.trim()),
    1,
  );
};

export async function rendered(markdown, width = 60) {
  const pager = await openPager();
  pager.say(markdown);
  await pager.finish();
  return answerLines(pager, width)
    .slice(1)
    .map((line) => stripVTControlCharacters(line).slice(1).trimEnd())
    .join("\n");
}
