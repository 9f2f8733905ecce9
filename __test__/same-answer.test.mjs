// Wherever pi-ai reads an answer from a stream, the library must read the same one. Good streams are mutated from a
// seed; `ROUNDS=20000` tries more of them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "./support/generate.mjs";
import { startReaders } from "./support/peer.mjs";
import { APIS, protocols } from "./support/protocols.mjs";

const ROUNDS = Number(process.env.ROUNDS ?? 250);
const PIECES = ["One ", "汉😀字 ", 'a "b"\\ ', "🚀 end."];
const LATER_PIECES = ["Two ", "𠮷 more."];
const USAGE = { input: 100, output: 10, cached: 20 };

/**
 * The deliberate differences, by the field that was changed. There our text need not be pi's, but it must hold
 * nothing that the model did not write.
 */
const DIFFERENCES = [
  // Text that is not a string is skipped. pi writes "undefined" or "[object Object]".
  { api: /anthropic|google/, field: /\.text$/ },
  { api: /completions/, field: /\.content$/ },
  // A delta is kept even if its block was not announced or has another index. pi drops it, or repeats the block.
  { api: /anthropic/, field: /^content_block_\w+(\.index|\.type|\.content_block(\.type)?)$/ },
  { api: /responses/, field: /\.output_index$/ },
  // Text that was streamed is never taken back. pi replaces it with that of the finished item.
  {
    api: /responses/,
    field: /^response\.output_(text\.delta\.(type|delta)|item\.\w+\.(type|item\.(type|content.*)))$/,
  },
];

const VALUES = [undefined, null, "", "odd", 0, -1, 10.5, 1e300, true, false, [], [null], {}, { odd: { deep: [1] } }];
const EXTRA_NAMES =
  "odd error usage cost type index delta message reasoning reasoning_content refusal tool_calls promptFeedback thought";
const NOISE = [
  ": keep-alive\n\n",
  "\n",
  "retry: 100\nid: 7\n\n",
  "data: null\n\n",
  "data: 7\n\n",
  "data: []\n\n",
  "data: {}\n\n",
  "data:\n\n",
  "event: ping\n\n",
  "event: ping\ndata: ping\n\n",
  "event: ping\ndata: {ping\n\n",
  'event: odd\ndata: {"type":"odd","delta":{"type":"text_delta","text":"no"}}\n\n',
  'data: {"type":"response.odd.delta","delta":"no","note":"error"}\n\n',
];

const parse = (stream) =>
  Array.from(stream.matchAll(/(?:event: (.*)\n)?data: (.*)\n\n/g), ([raw, name, data]) =>
    data === "[DONE]" ? { raw } : { name, data: JSON.parse(data) },
  );

const print = ({ raw, name, data }) => raw ?? `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(data)}\n\n`;

/** Thinking and two blocks of text. Each piece is cut in two at any UTF-16 unit, so also inside an emoji. */
function goodStream(api, random) {
  const protocol = protocols[api];
  const cut = (piece) => {
    const at = random.below(piece.length);
    return [piece.slice(0, at), piece.slice(at)];
  };
  const texts = (pieces) => pieces.flatMap(cut).map(protocol.text).join("");
  const ending = protocol.end(random.pick(["stop", "stop", "length"]), USAGE, LATER_PIECES.join(""));
  const first = protocol.start(USAGE) + protocol.thinking("hmm") + texts(PIECES);
  return parse(first + protocol.nextBlock(PIECES.join("")) + texts(LATER_PIECES) + ending);
}

/** Every field under `value`, with the object that holds it. */
function fields(value, path) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [
    { holder: value, key, path: `${path}.${key}` },
    ...fields(value[key], `${path}.${key}`),
  ]);
}

/** Changes `events`, and returns the path of the field that it changed, if any. */
function mutate(events, random) {
  if (random.next() < 0.2) {
    events.splice(random.below(events.length + 1), 0, { raw: random.pick(NOISE) });
    return "";
  }
  const { holder, key, path } = random.pick(events.flatMap(({ name, data }) => fields(data, name ?? "")));
  const isExtra = random.next() < 0.3 && !Array.isArray(holder);
  const changed = isExtra ? random.pick(EXTRA_NAMES.split(" ")) : key;
  holder[changed] = structuredClone(random.pick(VALUES));
  return path.slice(0, -key.length) + changed;
}

const textOf = (message) =>
  message.content
    .filter((block) => block.type === "text" && block.text)
    .map((block) => block.text)
    .join("\n\n")
    .toWellFormed();

function isLeftOf(text, whole) {
  let at = 0;
  return Array.from(text.replaceAll(/odd|hmm|[\n�]/g, "")).every((char) => (at = whole.indexOf(char, at) + 1) > 0);
}

for (const api of APIS) {
  test(`${api}: a mutated stream gives the text that pi-ai reads`, async (t) => {
    const { ours, pis } = await startReaders(t, api);
    let compared = 0;
    for (let seed = 0; seed < ROUNDS; seed++) {
      const random = seeded(seed * 7919);
      const events = goodStream(api, random);
      const changed = random.many(1 + random.below(3), () => mutate(events, random));
      const body = events
        .map(print)
        .join("")
        .replaceAll("\n", random.pick(["\n", "\n", "\r\n"]));
      const message = await pis({ body });
      if (message.stopReason !== "stop" && message.stopReason !== "length") continue;
      const answer = await ours({ body });
      const detail = `seed ${seed} changed ${changed}: ${JSON.stringify(answer.text ?? answer.message)}\n${body}`;
      if (DIFFERENCES.some((known) => known.api.test(api) && changed.some((path) => known.field.test(path)))) {
        assert.ok(answer.text && isLeftOf(answer.text, [...PIECES, ...LATER_PIECES].join("")), detail);
      } else {
        assert.equal(answer.text, textOf(message), detail);
        compared++;
      }
    }
    t.diagnostic(`${compared} of ${ROUNDS} streams were compared exactly`);
    assert.ok(compared > ROUNDS / 4);
  });
}

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const counts = { prompt_tokens: 1000, completion_tokens: 50 };

test("streams that real servers send", async (t) => {
  const completion = (fields) => data({ choices: [{ delta: { content: "hi" }, finish_reason: "stop" }], ...fields });
  const anthropic = protocols["anthropic-messages"];
  const claude = (text, stop = "stop") => anthropic.start(USAGE) + text + anthropic.end(stop, USAGE);
  const responses = protocols["openai-responses"];
  const gemini = protocols["google-generative-ai"];
  for (const [api, body] of [
    ["openai-completions", `data: null\n\n${completion({ error: "" })}`],
    ["openai-completions", data({ choices: [{ delta: { reasoning: { text: "hmm" } } }] }) + completion()],
    ["anthropic-messages", claude(`event: ping\ndata: ping\n\n${anthropic.text("hi")}`, "pause_turn")],
    [
      "anthropic-messages",
      claude(anthropic.text("a TAB in C:BACKSLASHdir").replace("TAB", "\t").replace("BACKSLASH", "\\")),
    ],
    ["openai-responses", responses.start() + responses.end("stop", USAGE, "only in the item")],
    [
      "google-generative-ai",
      gemini.text("hi") + data({ candidates: [{ content: { parts: null }, finishReason: "STOP" }] }),
    ],
    [
      "google-generative-ai",
      data({ candidates: [{ content: { parts: [{ text: "hi" }] }, finishReason: "CONTINUATION" }] }),
    ],
  ]) {
    const { ours, pis } = await startReaders(t, api);
    const [answer, message] = [await ours({ body }), await pis({ body })];
    assert.deepEqual([answer.text, answer.stopReason], [textOf(message), message.stopReason], body);
  }
});

test("tokens and dollars are counted as pi-ai counts them", async (t) => {
  const byok = (cost_details) => ({ usage: { ...counts, cost: 0.0016, is_byok: true, cost_details } });
  const parts = { upstream_inference_prompt_cost: 0.03, upstream_inference_completions_cost: 0.0015 };
  for (const provider of ["openrouter", "mock"]) {
    const { ours, pis } = await startReaders(t, "openai-completions", { provider });
    for (const last of [
      { usage: { ...counts, cost: 0.0016, is_byok: false } },
      { usage: { ...counts, cost: 0.0016 } },
      byok({ upstream_inference_cost: 0.0315 }),
      byok({ upstream_inference_cost: null, ...parts }),
      byok(null),
      { usage: { ...counts, prompt_cache_hit_tokens: 900 } },
      { usage: { ...counts, prompt_tokens_details: { cached_tokens: 600, cache_write_tokens: 300 } } },
      { choices: [{ usage: { ...counts, cached_tokens: 900 } }] },
    ]) {
      const body = data({ choices: [{ delta: { content: "hi" }, finish_reason: "stop" }] }) + data(last);
      const { cost, ...tokens } = (await ours({ body })).usage;
      const { usage } = await pis({ body });
      assert.partialDeepStrictEqual(usage, tokens);
      assert.equal(cost.toFixed(9), usage.cost.total.toFixed(9), `${provider}: ${JSON.stringify(last)}`);
    }
  }
});
