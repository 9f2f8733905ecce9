// The standard streams, and what Rust's reporter asks to have written.
import { fstatSync } from "node:fs";
import {
  type ExtensionCommandContext,
  type ExtensionContext,
  buildSessionContext,
} from "@earendil-works/pi-coding-agent";
import { commandContextOf, writeToStdout } from "./internals.ts";
import type { Output } from "./protocol.ts";

export function write({ ui }: ExtensionContext, output: Output): void {
  switch (output.type) {
    case "stdout":
      return writeToStdout(output.text);
    case "stderr":
      return void process.stderr.write(output.text);
    case "status":
      return ui.setStatus("btw", output.text || undefined);
    case "widget":
      return ui.setWidget("btw", output.text.length > 0 ? output.text : undefined);
    case "fail":
      process.exitCode = 1;
      return;
    default:
      return ui.notify(output.text, output.type);
  }
}

/** Windows cannot say this of every kind of handle. */
export function isStdinAPipe(): boolean {
  try {
    return fstatSync(0).isFIFO();
  } catch {
    return false;
  }
}

/** Moves to an empty session, which makes no file, so that `pi -p` finds no old reply to print. */
export async function dropOldReply(ctx: ExtensionContext | ExtensionCommandContext): Promise<void> {
  const { messages } = buildSessionContext(ctx.sessionManager.getBranch());
  if (messages.at(-1)?.role !== "assistant") return;
  await ("newSession" in ctx ? ctx : commandContextOf(ctx))?.newSession();
}
