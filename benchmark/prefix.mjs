// node benchmark/prefix.mjs <base URL>: the cached prefix against a snapshot, on a real server that reports
// cache hits, such as llama.cpp with an 8,192-token window.
import assert from "node:assert/strict";
import { join } from "node:path";
import { assistant, tool, user } from "../__test__/support/entries.mjs";
import { seeded } from "../__test__/support/generate.mjs";
import { setUp } from "../__test__/support/pi.mjs";
import { root } from "../__test__/support/system.mjs";
import { interleave, row, scoped } from "./measure.mjs";

const random = seeded(Date.now());
const NOUNS = "order user cart price stock invoice token page item store mail queue".split(" ");
const line = () => `const ${random.pick(NOUNS)} = await load("${random.pick(NOUNS)}", ${random.below(99)});`;

/** A new conversation each time, so that nothing is cached but what its own main turn left. */
const ask = (context, kind) => () =>
  scoped(async (t) => {
    const reads = random.many(4, () =>
      tool("read", { path: `src/${random.pick(NOUNS)}${random.below(999)}.js` }, random.many(40, line).join("\n")),
    );
    const pi = await setUp(t, {
      entries: [user("Read the sources."), ...reads.flat(), assistant("I have read them.")],
      extensions: [root, join(root, "benchmark", "extensions", "meter.ts")],
      config: { baseUrl: process.argv[2] },
      model: { maxTokens: 32 },
      settings: { compaction: { enabled: false } },
    });
    const rpc = pi.rpc();
    // The second turn reads the first one's cache, which is the evidence that `auto` needs.
    for (const prompt of ["Say hello.", "Say thanks."]) await rpc.turn(prompt);
    const { kind: used, ...figures } = JSON.parse(
      (await rpc.prompt(`/meter ${context}`, ({ method }) => method === "notify")).message,
    );
    assert.equal(used, kind);
    return figures;
  });

const { prefix, snapshot } = await interleave(
  { prefix: ask("auto", "full"), snapshot: ask("snapshot", "snapshot") },
  5,
);
console.log("| Measure | Prefix | Snapshot | Ratio |\n|---|--:|--:|--:|");
row("Uncached tokens", prefix.input, snapshot.input, "");
row("Time to the first token", prefix.first, snapshot.first);
