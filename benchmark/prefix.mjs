// node benchmark/prefix.mjs <base URL>: the cached prefix against a snapshot, on a real server that reports
// cache hits, such as llama.cpp with an 8,192-token window.
import assert from "node:assert/strict";
import { join } from "node:path";
import { assistant, tool, user } from "../__test__/support/entries.mjs";
import { seeded } from "../__test__/support/generate.mjs";
import { setUp } from "../__test__/support/pi.mjs";
import { root } from "../__test__/support/system.mjs";
import { until } from "../__test__/support/wait.mjs";
import { HEADING, interleave, print, row, scoped, subject } from "./measure.mjs";

const baseUrl = process.argv[2];
const random = seeded(Date.now());
const NOUNS = "order user cart price stock invoice token page item store mail queue".split(" ");
const line = () => `const ${random.pick(NOUNS)} = await load("${random.pick(NOUNS)}", ${random.below(99)});`;

/** A new conversation each time, so that nothing is cached but what its own main turn left. */
function newPi(t, options) {
  const reads = random.many(4, () =>
    tool("read", { path: `src/${random.pick(NOUNS)}${random.below(999)}.js` }, random.many(40, line).join("\n")),
  );
  return setUp(t, {
    entries: [user("Read the sources."), ...reads.flat(), assistant("I have read them.")],
    extensions: [root, join(root, "benchmark", "extensions", "meter.ts")],
    config: { baseUrl },
    model: { maxTokens: 32 },
    settings: { compaction: { enabled: false } },
    ...options,
  });
}

const ask = (context, kind) => () =>
  scoped(async (t) => {
    const rpc = (await newPi(t)).rpc();
    // The second turn reads the first one's cache, which is the evidence that `auto` needs.
    for (const prompt of ["Say hello.", "Say thanks."]) await rpc.turn(prompt);
    const { kind: used, ...figures } = JSON.parse(
      (await rpc.prompt(`/meter ${context}`, ({ method }) => method === "notify")).message,
    );
    assert.equal(used, kind);
    return figures;
  });

/** A question with one look-up, and a follow-up. The server reads each request, and a script gives the reply. */
const thread = () =>
  scoped(async (t) => {
    const usages = [];
    const measured = (reply) => async (call) => {
      const body = JSON.stringify({ ...call.body, stream: false, stream_options: undefined, max_completion_tokens: 1 });
      const { usage } = await (await fetch(`${baseUrl}/chat/completions`, { method: "POST", body })).json();
      const cached = usage.prompt_tokens_details.cached_tokens;
      call.usage = { input: usage.prompt_tokens - cached, cached, output: 10 };
      reply(call);
      usages.push(call.usage);
    };
    const answer = measured((call) => call.say("The first one in the list.").end());
    const script = [measured((call) => call.callTool("open", { ref: "Dockerfile" })), answer, answer];
    // The model's window is what makes a snapshot smaller than the conversation, as it is in real use.
    const terminal = await (await newPi(t, { config: {}, script, model: { contextWindow: 10_000 } })).terminal();
    terminal.type("/btw Which file did we read first?");
    await until(() => usages[1]);
    terminal.type("And which one loads the invoice?");
    await until(() => usages[2]);
    const [first, round, followUp] = usages.map(({ input }) => input);
    return { first, round, followUp };
  });

const { prefix, snapshot, threads } = await interleave(
  { prefix: ask("auto", "full"), snapshot: ask("snapshot", "snapshot"), threads: thread },
  5,
);
console.log(HEADING);
row("Uncached tokens of a prefix (peer: a snapshot)", prefix.input, snapshot.input, "");
row("Time to the first token", prefix.first, snapshot.first);
row("Uncached tokens of a look-up round (beside its first request)", threads.round, threads.first, "");
row("Uncached tokens of a follow-up (the same)", threads.followUp, threads.first, "");
print(subject.rows);
