// All that /btw uses of pi that is not public: the object that runs other extensions' hooks.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Api, Model } from "@earendil-works/pi-ai";
import {
  type Extension,
  type ExtensionCommandContext,
  type ExtensionContext,
  ExtensionRunner,
  type ExtensionRuntime,
  type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import type { Hook, HookFacts } from "./protocol.ts";
import { mainOf } from "./watch.ts";

const HOOKS: Hook[] = [
  "context",
  "context_with_system",
  "before_provider_request",
  "before_provider_headers",
  "tool_call",
  "tool_result",
];

/** What would change the session or the main agent's next request. */
const RUNTIME_WRITES = [
  "appendEntry",
  "appendUsage",
  "sendMessage",
  "sendUserMessage",
  "setActiveTools",
  "setLabel",
  "setModel",
  "setSessionName",
  "setThinkingLevel",
];
const DIALOGS = ["confirm", "custom", "editor", "input", "select"];

type Runner = Pick<ExtensionRunner, keyof ExtensionRunner> & { extensions: Extension[]; runtime: ExtensionRuntime };

/** What the hooks tried to do while they ran for /btw. */
export interface Attempts {
  /** A sentence, if one threw or tried to stop the run. */
  refusal?: string;
  askedUser: boolean;
}

export class HookRefusal extends Error {}

/** Set for the code that a hook runs for /btw, and not for what the same extension does for the agent meanwhile. */
const attemptsNow = new AsyncLocalStorage<{ attempts: Attempts; isMuted(): boolean }>();
const mutedMethods = new WeakSet<object>();

/** Other extensions' hooks, as one side request runs them. */
export class Hooks {
  private readonly others: Extension[];

  private constructor(
    private readonly runner: Runner,
    private readonly ours: Extension | undefined,
    private readonly model: Model<Api> | undefined,
    private readonly signal: AbortSignal,
    areOn: boolean,
  ) {
    this.others = areOn ? runner.extensions.filter((extension) => extension !== ours) : [];
  }

  /** Undefined on a pi that has changed how it keeps them. */
  static of(
    ctx: ExtensionContext,
    model: Model<Api> | undefined,
    signal: AbortSignal,
    areOn: boolean,
  ): Hooks | undefined {
    const runner = runnerOf(ctx);
    if (!runner || !isAsExpected(runner)) return undefined;
    const handler = mainOf(ctx)?.commandHandler;
    const ours = handler && runner.extensions.find(({ commands }) => commands.get("btw")?.handler === handler);
    return new Hooks(runner, ours, model, signal, areOn);
  }

  facts(): HookFacts {
    const { extensions, runtime } = this.runner;
    const hooked = this.others.map((extension) => ({
      path: extension.path,
      hooks: HOOKS.filter((hook) => extension.handlers.get(hook)?.length),
      isAfterBtw: this.ours !== undefined && extensions.indexOf(extension) > extensions.indexOf(this.ours),
    }));
    const read = this.replacedRead() ? "replaced" : "builtIn";
    return {
      extensions: hooked.filter(({ hooks }) => hooks.length > 0),
      read: runtime.getActiveTools().includes("read") ? read : "none",
    };
  }

  has(...hooks: Hook[]): boolean {
    return this.others.some(({ handlers }) => hooks.some((hook) => handlers.get(hook)?.length));
  }

  replacedRead(): ToolDefinition | undefined {
    return this.runner.getToolDefinition("read");
  }

  /** Rejects with a `HookRefusal` if a hook throws or tries to stop the run. */
  async run<T>(work: (runner: Runner) => Promise<T>): Promise<T> {
    const attempts: Attempts = { askedUser: false };
    const result = await this.watch(attempts, work);
    if (attempts.refusal) throw new HookRefusal(attempts.refusal);
    return result;
  }

  /** Gives `work` a runner of the other extensions alone, whose hooks can change nothing but what they are given. */
  async watch<T>(attempts: Attempts, work: (runner: Runner) => Promise<T>): Promise<T> {
    muteSideEffects(this.runner);
    const runner: Runner = Object.assign(Object.create(this.runner), {
      extensions: this.others,
      getModel: () => this.model,
      getSignalFn: () => this.signal,
      emitError: ({ extensionPath, event, error }: Parameters<Runner["emitError"]>[0]) => {
        attempts.refusal ??= `The ${event} hook of ${extensionPath} failed (${error})`;
      },
    });
    // A hook may put off its write. But a timer that it starts here must not stay muted after the request.
    let isRunning = true;
    try {
      return await attemptsNow.run({ attempts, isMuted: () => isRunning || !this.signal.aborted }, work, runner);
    } finally {
      isRunning = false;
    }
  }
}

/** An input hook is given no way to change the session, as a command is. */
export const commandContextOf = (ctx: ExtensionContext): ExtensionCommandContext | undefined =>
  runnerOf(ctx)?.createCommandContext();

/** Every getter of `ctx` has the runner check that it is still active, which gives the runner away. */
function runnerOf(ctx: ExtensionContext): Runner | undefined {
  const prototype = ExtensionRunner.prototype as unknown as { assertActive(this: Runner): void };
  const { assertActive } = prototype;
  const seen: Runner[] = [];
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

function isAsExpected(runner: Runner): boolean {
  const fields = ["runtime", "getModel", "getSignalFn", "abortFn", "emitContext", "emitToolCall", "emitError"];
  return (
    fields.every((field) => field in runner) &&
    Array.isArray(runner.extensions) &&
    runner.extensions.every(({ handlers }) => handlers instanceof Map)
  );
}

/** Extensions keep `pi`, and often a `ctx`, from their start, so it is pi's own objects that are changed. */
function muteSideEffects(runner: Runner): void {
  const stop = (attempts: Attempts): void => {
    attempts.refusal ??= "Another extension's hook stopped the request";
  };
  mute(runner, "abortFn", stop);
  mute(runner, "shutdownHandler", stop);
  mute(runner, "compactFn", () => {});
  for (const name of RUNTIME_WRITES) mute(runner.runtime, name, () => {});

  const ui = runner.getUIContext();
  const changesScreen = (name: string): boolean => /^(set|notify|paste)/.test(name);
  for (const name of Object.keys(ui).filter(changesScreen)) mute(ui, name, () => {});
  for (const name of DIALOGS) {
    // It is answered as if the user had pressed Esc.
    mute(ui, name, async (attempts) => {
      attempts.askedUser = true;
      return name === "confirm" ? false : undefined;
    });
  }
}

function mute(object: object, name: string, instead: (attempts: Attempts) => unknown): void {
  const method: unknown = Reflect.get(object, name);
  if (typeof method !== "function" || mutedMethods.has(method)) return;
  const muted = (...args: unknown[]): unknown => {
    const now = attemptsNow.getStore();
    return now?.isMuted() ? instead(now.attempts) : method.apply(object, args);
  };
  mutedMethods.add(muted);
  Reflect.set(object, name, muted);
}
