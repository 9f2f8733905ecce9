// The entry that pi loads. Most code is imported on first use, so that pi's start pays for none of it.
import { type ExtensionAPI, type ExtensionContext, getAgentDir, parseArgs } from "@earendil-works/pi-coding-agent";
import { addon } from "./pi/addon.ts";
import { askInNextSession, takeCarriedQuestions } from "./pi/carried.ts";
import { onFirstSignOfShutdown, takeInputFirst } from "./pi/internals.ts";
import type { Part } from "./pi/protocol.ts";
import type { Session } from "./pi/session.ts";
import { Terminal } from "./pi/terminal.ts";
import { watchMain } from "./pi/watch.ts";

/** Lets pi draw a key before any work is done on its account. */
const AFTER_ECHO_MS = 5;

export default function btw(pi: ExtensionAPI): void {
  const main = watchMain(pi);
  const prompts = parseArgs(process.argv.slice(2)).messages;
  /** Resolved once every extension has started, or the session has ended first. */
  const startUp = Promise.withResolvers<void>();
  /** Set once every extension has started. */
  let context: ExtensionContext | undefined;
  /** Set as soon as the session starts to end, which a slow hook of another extension can drag out. */
  let hasEnded = false;
  let terminal: Terminal | undefined;
  let session: Session | undefined;
  let loading: Promise<Session> | undefined;
  let isFirstInput = true;

  const ready = (ctx: ExtensionContext): Promise<Session> =>
    (loading ??= import("./pi/session.ts").then(async ({ Session }) => {
      const started = ctx.hasUI ? startUp.promise : undefined;
      return (session = await Session.start(context ?? ctx, main, { prompts, started, terminal }));
    }));

  /** Starts `work` at once if it can. Otherwise keys are held until it has started, since they are the panel's. */
  async function use(ctx: ExtensionContext, work: (session: Session) => Promise<void> | void): Promise<void> {
    if (hasEnded) return;
    if (session) return work(session);
    terminal?.hold();
    const loaded = await ready(ctx).catch(({ message }: Error) => {
      if (ctx.hasUI) return ctx.ui.notify(message, "error");
      process.stderr.write(`btw: ${message}\n`);
      process.exitCode = 1;
    });
    const working = loaded ? work(loaded) : undefined;
    terminal?.release();
    return working;
  }

  async function run(args: string, parts: Part[], ctx: ExtensionContext): Promise<void> {
    // Only a terminal has one session at a time.
    if (hasEnded && terminal) return askInNextSession(args, parts);
    if (hasEnded) throw new Error("The session is ending, so the side question was not asked.");
    // With a UI, pi takes input while extensions are starting. One of them may need the keys for a dialog.
    if (!context && ctx.hasUI) await startUp.promise;
    return use(ctx, (session) => session.run(args, parts, ctx));
  }

  main.commandHandler = (args, ctx) => run(args, [], ctx);
  pi.registerCommand("btw", {
    description: "Ask a side question; the agent does not see it",
    getArgumentCompletions: async (typed) => {
      const loaded = context && (await ready(context).catch(() => undefined));
      return loaded?.complete(typed) ?? null;
    },
    handler: main.commandHandler,
  });

  // pi knows one spelling of a command, and takes none for one that follows piped input.
  const onInput: Parameters<typeof takeInputFirst>[1] = async ({ text, images = [] }, ctx) => {
    const firstPrompt = isFirstInput ? prompts[0] : undefined;
    isFirstInput = false;
    if (!/btw|ｂｔｗ/i.test(text) || !hasAddon()) return undefined;
    const [piped, args] = addon().splitPiped(text, firstPrompt ?? "") ?? ["", addon().argumentsOf(text)];
    if (args === null) return undefined;
    const attached = images.map(({ mimeType, data }): Part => ({ type: "image", mimeType, data }));
    const parts: Part[] = [{ type: "text", text: piped }, ...attached];
    // An error that left this hook would send the text on to the agent.
    await run(args, parts, ctx).catch(console.error);
    return { action: "handled" };
  };
  pi.on("input", onInput);

  pi.on("session_start", async (event, ctx) => {
    isFirstInput = event.reason === "startup";
    takeInputFirst(ctx, onInput);
    onFirstSignOfShutdown(ctx, () => (hasEnded = true));
    if (ctx.mode !== "tui" || !hasAddon()) return;
    // While a question is being typed there is time to read the conversation and to connect, so that Enter finds
    // both done.
    const isTyping = (): boolean =>
      !hasEnded && (addon().mayBecomeCommand(ctx.ui.getEditorText()) || Boolean(session?.panel?.isTyping()));
    const prepare = async (): Promise<unknown> =>
      context && isTyping() && (await ready(context)).prepareWhile(isTyping);
    const show = (): Promise<void> => use(ctx, (session) => session.show());
    terminal = new Terminal(ctx, main, {
      show,
      swallows(data) {
        setTimeout(() => prepare().catch(() => {}), AFTER_ECHO_MS).unref();
        return session?.panel?.swallows(data) ?? false;
      },
      takes(text) {
        const args = addon().argumentsOf(text);
        if (args !== null) void run(args, [], ctx);
        return args !== null;
      },
    });
    terminal.shortcut = await addon().readShortcut(getAgentDir());
    if (hasEnded) return;
    pi.registerShortcut(terminal.shortcut as "alt+/", { description: "Show or hide /btw", handler: show });
  });
  // This follows the last extension's `session_start`.
  pi.on("resources_discover", (_event, ctx) => {
    context = ctx;
    startUp.resolve();
    if (terminal)
      takeCarriedQuestions(
        () => !hasEnded,
        (args, parts) => void run(args, parts, ctx),
      );
  });
  pi.on("session_tree", () => session?.readBranch());
  pi.on("session_shutdown", async () => {
    hasEnded = true;
    startUp.resolve();
    await (await loading?.catch(() => undefined))?.end();
  });
}

/** Without it pi still starts, and /btw says what is missing when it is used. */
function hasAddon(): boolean {
  try {
    return Boolean(addon());
  } catch {
    return false;
  }
}
