// Writes what Rust's reporter asks for when there is no panel.
import {
  type ExtensionCommandContext,
  type ExtensionContext,
  buildSessionContext,
  parseArgs,
} from "@earendil-works/pi-coding-agent";
import type { Addon, Send } from "./addon.ts";

export function reporterFor(addon: Addon, { mode, ui }: ExtensionContext): Send {
  const reporter = new addon.Reporter(mode);
  return (news) => {
    for (const { type, text } of reporter.report(news)) {
      // pi points `process.stdout.write` at stderr in these modes. The stream's own method still writes to stdout.
      if (type === "stdout") Object.getPrototypeOf(process.stdout).write.call(process.stdout, text);
      else if (type === "stderr") process.stderr.write(text);
      else if (type === "fail") process.exitCode = 1;
      else ui.notify(text, type);
    }
  };
}

/**
 * After its last prompt, `pi -p` prints the session's last reply, however old. Moving to an empty session, which
 * makes no file, prevents that; so it is done only when `asked` ends with the command line's last prompt.
 */
export async function dropOldReply(ctx: ExtensionCommandContext, asked: string[]): Promise<void> {
  const prompts = parseArgs(process.argv.slice(2)).messages.map((prompt) => prompt.replace(/^\/btw\s*/, "").trim());
  const times = (list: string[]): number => list.filter((text) => text === asked.at(-1)).length;
  const isLast = asked.at(-1)?.endsWith(prompts.at(-1) ?? "") && times(asked) >= times(prompts);
  if (isLast && buildSessionContext(ctx.sessionManager.getBranch()).messages.at(-1)?.role === "assistant")
    await ctx.newSession();
}
