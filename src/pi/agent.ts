// Takes the user's words to the main agent. pi drops a message that it cannot take, so each is followed until it has.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Main } from "./watch.ts";

const POLL_MS = 25;
/** An idle agent that has not started on a message by then will not. */
const START_PATIENCE_MS = 5000;

export class Messenger {
  /** Those that the agent does not have yet. */
  private readonly undelivered = new Set<{ text: string }>();
  private lastSending = Promise.resolve();
  private hasEnded = false;

  constructor(
    private readonly ctx: ExtensionContext,
    private readonly main: Main,
    private readonly putInDraft: (text: string) => void,
  ) {}

  tell(text: string, stops: boolean): void {
    const { ctx, main } = this;
    if (stops) ctx.abort();
    if (!text) return;
    const message = { text };
    this.undelivered.add(message);
    // Outside a run, pi is busy only with a compaction or a summary, and takes no message then.
    const canTake = (): boolean => main.state.type !== "compacting" && (ctx.isIdle() || (main.isRunning && !stops));
    this.lastSending = this.lastSending.then(async () => {
      if (!(await this.until(canTake))) return;
      void this.follow(message);
      main.pi.sendUserMessage(text, { deliverAs: "steer" });
    });
  }

  /** The session is ending, and pi's editor outlives it. */
  end(): void {
    for (const message of this.undelivered) this.giveBack(message);
    this.hasEnded = true;
  }

  private async follow(message: { text: string }): Promise<void> {
    const { ctx, main } = this;
    const [before, deadline] = [main.userMessages, Date.now() + START_PATIENCE_MS];
    const isTaken = (): boolean => main.userMessages > before && !ctx.hasPendingMessages();
    if (!(await this.until(() => isTaken() || (ctx.isIdle() && Date.now() > deadline)))) return;
    if (main.userMessages === before) this.giveBack(message);
    this.undelivered.delete(message);
  }

  private giveBack({ text }: { text: string }): void {
    // Esc has pi itself move queued messages there.
    if (this.ctx.ui.getEditorText().includes(text)) return;
    this.putInDraft(text);
    this.ctx.ui.notify("The agent did not get your message, so it is in the editor.", "warning");
  }

  /** False if the session ends first. */
  private async until(isSo: () => boolean): Promise<boolean> {
    while (!this.hasEnded && !isSo()) await sleep(POLL_MS, undefined, { ref: false });
    return !this.hasEnded;
  }
}
