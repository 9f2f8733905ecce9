// `/meter <context>` asks once, and reports the time to the first token and the usage.
import { askSideQuestion } from "../../src/pi/ask.ts";

export default (pi) =>
  pi.registerCommand("meter", {
    async handler(context, ctx) {
      const start = performance.now();
      let first;
      const onDelta = () => (first ??= performance.now() - start);
      const answer = await askSideQuestion(ctx, "Which file did we read first?", { context, onDelta });
      ctx.ui.notify(JSON.stringify({ first, kind: answer.context.kind, ...answer.usage }));
    },
  });
