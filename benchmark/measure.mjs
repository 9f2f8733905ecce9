// Interleaved medians, and the table that they go in.

import { root } from "../scripts/cargo.mjs";

/** The checkout whose /btw is measured, and the rows that have been measured of it. */
export const subject = { root, rows: [] };

export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs each contender in turn, `rounds` times. Each gives named numbers; the result has their medians. */
export async function interleave(contenders, rounds = ROUNDS) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) samples[name].push(await run());
  }
  const medians = (runs) =>
    Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]));
  return Object.fromEntries(Object.entries(samples).map(([name, runs]) => [name, medians(runs)]));
}

export function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const shown = (value) => (Math.abs(value) >= 100 ? value.toFixed(0) : Number(value.toPrecision(2)));

export function row(measure, ours, peer, unit = "ms") {
  subject.rows.push({ measure, ours, peer, unit });
}

/** Prints the rows. `earlier` are those of another version. */
export function print(rows, earlier = []) {
  for (const { measure, ours, peer, unit } of rows) {
    const cell = (value) => (value === undefined ? "" : `${shown(value)} ${unit}`);
    const before = earlier.find((row) => row.measure === measure)?.ours;
    const ratio = ours > 0 && peer > 0 ? `${shown(peer / ours)}x` : "";
    console.log(`| ${measure} | ${cell(ours)} | ${cell(peer)} | ${ratio} | ${cell(before)} |`);
  }
}

export const HEADING = "| Measure | /btw | Peer | Ratio | Other version |\n|---|--:|--:|--:|--:|";

/** Stands in for a test's context, so that the tests' helpers can be used. */
export async function scoped(work) {
  const cleanups = [];
  try {
    return await work({ after: (cleanup) => cleanups.push(cleanup) });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
