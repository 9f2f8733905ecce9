// Opens pi with /btw loaded, passing on any arguments. With no model configured, it opens a sample instead.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { root } from "../scripts/cargo.mjs";
import { piCommand } from "../scripts/pi.mjs";

const [node, cli] = piCommand();
const args = process.argv.slice(2);
const pi = (args, options) => spawn(node, [cli, ...args], { cwd: process.env.INIT_CWD, stdio: "inherit", ...options });

async function open(args, options) {
  // Ctrl+C is pi's to handle.
  process.on("SIGINT", () => {});
  const [code] = await once(pi(["-e", root, ...args], options), "exit");
  process.exitCode = code ?? 1;
}

const namesModel = args.some((arg) => /^--(model|provider|api-key)\b/.test(arg));
if (
  namesModel ||
  /^provider\s+model/m.test(await text(pi(["--list-models"], { stdio: ["ignore", "pipe", "ignore"] }).stdout))
) {
  await open(args, {});
} else {
  console.error("pi has no model configured, so this is a sample conversation with an offline stand-in.");
  const directory = mkdtempSync(join(tmpdir(), "btw-sample-"));
  const { startSample } = await import("./sample.mjs");
  const sample = await startSample(directory);
  try {
    await open([...sample.args, ...args], { cwd: sample.project, env: { ...process.env, ...sample.env } });
  } finally {
    sample.stop();
    rmSync(directory, { recursive: true });
  }
}
