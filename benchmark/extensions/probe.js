// On SIGUSR2, writes pi's CPU time, its memory, and the longest block of its event loop since the last time.
import { renameSync, writeFileSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";

export default () => {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  if (process.env.PROBE_BLOCKS) delays.enable();
  process.on("SIGUSR2", () => {
    globalThis.gc?.();
    const { user, system } = process.cpuUsage();
    writeFileSync(
      "probe.new",
      JSON.stringify({
        cpu: (user + system) / 1000,
        block: delays.max / 1e6,
        megabytes: process.memoryUsage.rss() / 1e6,
      }),
    );
    renameSync("probe.new", "probe.json");
    delays.reset();
  });
};
