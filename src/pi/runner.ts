// All that /btw uses of pi that is not public: the object that runs other extensions' hooks.
import { type ExtensionCommandContext, type ExtensionContext, ExtensionRunner } from "@earendil-works/pi-coding-agent";

/** Every getter of `ctx` has the runner check that it is still active, which gives the runner away. */
function runnerOf(ctx: ExtensionContext): ExtensionRunner | undefined {
  const prototype = ExtensionRunner.prototype as unknown as { assertActive(this: ExtensionRunner): void };
  const { assertActive } = prototype;
  const seen: ExtensionRunner[] = [];
  prototype.assertActive = function () {
    seen.push(this);
    assertActive.call(this);
  };
  try {
    void ctx.cwd;
  } finally {
    prototype.assertActive = assertActive;
  }
  return seen[0];
}

/** An input hook is given no way to change the session, as a command is. */
export const commandContextOf = (ctx: ExtensionContext): ExtensionCommandContext | undefined =>
  runnerOf(ctx)?.createCommandContext();
