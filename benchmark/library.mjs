// The library in a fresh process, beside pi-ai's streamSimple.
import { join } from "node:path";
import { branch } from "../__test__/support/entries.mjs";
import { root, run, scratch, write } from "../__test__/support/system.mjs";
import { interleave, row, scoped, subject } from "./measure.mjs";
import { event, startServer } from "./server.mjs";

const child = async (...args) =>
  JSON.parse(
    (await run([process.execPath, "--expose-gc", join(root, "benchmark", "library-child.mjs"), subject.root, ...args]))
      .stdout,
  );

export const library = (conversations) =>
  scoped(async (t) => {
    const [short, long] = [await startServer(t), await startServer(t)];
    long.reply = (response) => Array.from({ length: 10_000 }, () => response.write(event("word ")));
    const ask = (name) => () => child(name, short.baseUrl, long.baseUrl);
    const { ours, peer } = await interleave({ ours: ask("ours"), peer: ask("peer") });
    row("Library: load and first call", ours.first, peer.first);
    row("Library: CPU for 10,000 events", ours.cpu, peer.cpu);

    for (const [size, entries] of conversations) {
      const file = write(join(scratch(t), "entries.json"), branch(entries));
      const { snapshot } = await interleave({ snapshot: () => child("snapshot", file) });
      row(`\`buildConversationContext\`, ${size}`, snapshot.time);
      row(`\`buildConversationContext\`, longest block, ${size}`, snapshot.block);
      row(`\`buildConversationContext\`, memory added, ${size}`, snapshot.memory, undefined, "MB");
    }
  });
