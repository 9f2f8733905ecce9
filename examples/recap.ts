// A pi extension that depends on @piex-dev/btw: /recap sums up the session without adding to it.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { askSideQuestion } from "@piex-dev/btw/pi";

export default function recap(pi: ExtensionAPI): void {
  pi.registerCommand("recap", {
    description: "Sum up the work so far",
    async handler(_args, ctx) {
      const { text, stopReason } = await askSideQuestion(ctx, "In two sentences: what is done, and what is left?");
      ctx.ui.notify(stopReason === "length" ? `${text} [cut off]` : text);
    },
  });
}
