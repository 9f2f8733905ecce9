// The entry that pi loads. All else is imported on first use, so that pi's start pays for none of it.
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { load } from "../native.js";
import type { Session } from "./pi/session.ts";
import { watchMain } from "./pi/watch.ts";

/** Lets pi draw a key before any work is done on its account. */
const AFTER_ECHO_MS = 5;

export default function btw(pi: ExtensionAPI): void {
  const main = watchMain(pi);
  let context: ExtensionContext;
  let loading: Promise<Session> | undefined;
  let session: Session | undefined;
  let shortcut = "";
  const ready = async (): Promise<Session> =>
    (session = await (loading ??= import("./pi/session.ts").then(
      ({ Session }) => new Session(context, main, shortcut),
    )));

  pi.registerCommand("btw", {
    description: "Ask a side question; the agent does not see it",
    getArgumentCompletions: (typed) =>
      ready().then(
        (session) => session.complete(typed),
        () => null,
      ),
    async handler(args, ctx) {
      const loaded = await ready().catch(({ message }: Error) => {
        if (ctx.hasUI) return ctx.ui.notify(message, "error");
        process.stderr.write(`btw: ${message}\n`);
        process.exitCode = 1;
      });
      await loaded?.run(args, ctx);
    },
  });

  pi.on("session_start", (_event, ctx) => {
    context = ctx;
    if (ctx.mode !== "tui") return;
    try {
      shortcut = load().readShortcut(getAgentDir());
    } catch {
      return; // /btw says what is missing when it is used.
    }
    pi.registerShortcut(shortcut as "alt+/", {
      description: "Show or hide /btw",
      handler: async () => void (await ready()).panel.send({ type: "open" }),
    });
    // While a question is being typed there is time to read the conversation, so that Enter finds it done.
    const prepare = async (): Promise<unknown> => ctx.ui.getEditorText().startsWith("/bt") && (await ready()).prepare();
    ctx.ui.onTerminalInput((data) => {
      setTimeout(() => prepare().catch(() => {}), AFTER_ECHO_MS).unref();
      return session?.panel.swallows(data) ? { consume: true } : undefined;
    });
  });
  pi.on("session_shutdown", () => session?.end());
}
