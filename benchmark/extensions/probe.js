// On SIGUSR2, writes pi's CPU time, its memory, and the longest block of its event loop since the last time.
import { renameSync, writeFileSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";

function cpuMillis() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export default () => {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  if (process.env.PROBE_BLOCKS) delays.enable();
  let spentCollecting = 0;
  process.on("SIGUSR2", () => {
    const before = cpuMillis();
    const cpu = before - spentCollecting;
    globalThis.gc?.();
    spentCollecting += cpuMillis() - before;
    const megabytes = process.memoryUsage.rss() / 1e6;
    const file = `${process.env.HOME}/probe`;
    writeFileSync(`${file}.new`, JSON.stringify({ cpu, block: delays.max / 1e6, megabytes }));
    renameSync(`${file}.new`, `${file}.json`);
    delays.reset();
  });
};
