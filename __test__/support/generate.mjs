// Seeded text and conversations, for property tests and benchmarks.
import { assistant, tool, user } from "./entries.mjs";

export function seeded(seed) {
  const next = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const below = (limit) => Math.floor(next() * limit);
  return {
    next,
    below,
    pick: (items) => items[below(items.length)],
    many: (count, make) => Array.from({ length: count }, make),
  };
}

const SYLLABLES = "ba co di fen gro hul jin ka lo mer nu pol qua ri sto tam ul vor wex zy".split(" ");
const HAN = [
  ..."的一是在不了有和人这中大为上个我以要他时来用们生到作地于出就分对成会可主发动同工也能下过子说产种面而方后多定行学法所",
];

/** Words with a long tail, as in real text: a few are very common and most are rare. */
export function writer(random) {
  const word = () =>
    Math.floor(20_000 ** random.next())
      .toString(20)
      .replace(/./g, (digit) => SYLLABLES[parseInt(digit, 20)]);
  const name = () => word() + word().replace(/./, (letter) => letter.toUpperCase());
  const chinese = () => `${random.many(8 + random.below(20), () => random.pick(HAN)).join("")}。`;
  const sentence = () => (random.next() < 0.15 ? chinese() : `${random.many(6 + random.below(12), word).join(" ")}.`);
  const codeLine = () =>
    "  ".repeat(random.below(4)) +
    random.pick([
      () => `const ${name()} = await ${word()}.${name()}(${word()}, ${random.below(500)});`,
      () => `if (${word()}.${word()} !== "${word()}") return ${name()};`,
      () => `// ${sentence()}`,
      () => "}",
    ])();
  return { word, name, sentence, codeLine };
}

/** About `bytes` of a coding session, mostly tool results, some of it Chinese. */
export function conversation(bytes, seed = 1) {
  const random = seeded(seed);
  const { word, sentence, codeLine } = writer(random);
  const entries = [];
  for (let size = 0; size < bytes;) {
    const steps = random.many(1 + random.below(5), () => {
      const path = `src/${word()}/${word()}.ts`;
      const code = (lines) => random.many(1 + random.below(lines), codeLine).join("\n");
      return random.pick([
        () => tool("read", { path }, code(200)),
        () => tool("bash", { command: `grep -rn ${word()} src` }, code(40)),
        () => tool("edit", { path, edits: [{ oldText: code(6), newText: code(10) }] }, `Edited ${path}`),
      ])();
    });
    const turn = [user(sentence()), ...steps.flat(), assistant(random.many(3, sentence).join(" "))];
    size += Buffer.byteLength(JSON.stringify(turn));
    entries.push(...turn);
  }
  return entries;
}
