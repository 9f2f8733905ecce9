// All that /btw uses of pi that is not public. A scheduled job tests it against the newest pi.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Api, Model } from "@earendil-works/pi-ai";
import {
  type Extension,
  type ExtensionCommandContext,
  type ExtensionContext,
  ExtensionRunner,
  type ExtensionRuntime,
  type InputEvent,
  type InputEventResult,
} from "@earendil-works/pi-coding-agent";
import type { Component, EditorComponent, TUI } from "@earendil-works/pi-tui";
import type { Enabled, Extension as LoadedExtension, Hook } from "./protocol.ts";
import { mainOf } from "./watch.ts";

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

/** The object that runs extensions' hooks. */
export type Runner = Pick<ExtensionRunner, keyof ExtensionRunner> & {
  extensions: Extension[];
  runtime: ExtensionRuntime;
};

/** One run of hooks for /btw, and what they tried to do in it. */
export interface Run {
  /** Without this, a dialog throws. It is never answered, since the extension may remember the answer. */
  showDialog?: (show: () => Promise<unknown>) => Promise<unknown>;
  /** A sentence, if a hook threw or tried to stop the agent. */
  refusal?: string;
  wouldAsk?: boolean;
  isOver?: boolean;
}

/** Set for the code that a hook runs for /btw, and not for what the same extension does for the agent meanwhile. */
const currentRun = new AsyncLocalStorage<Run>();
const mutedMethods = new WeakSet<object>();

/** The other extensions, as one side request sees them. */
export class Extensions {
  private enabled: Extension[] = [];

  private constructor(
    private readonly runner: Runner,
    private readonly ours: Extension | undefined,
    private readonly model: Model<Api> | undefined,
    private readonly signal: AbortSignal,
  ) {}

  /** Undefined on a pi that has changed how it keeps them. */
  static of(ctx: ExtensionContext, model: Model<Api> | undefined, signal: AbortSignal): Extensions | undefined {
    const runner = runnerOf(ctx);
    if (!runner || !isAsExpected(runner)) return undefined;
    const handler = mainOf(ctx)?.commandHandler;
    const ours = handler && runner.extensions.find(({ commands }) => commands.get("btw")?.handler === handler);
    return new Extensions(runner, ours, model, signal);
  }

  /** Those that have any of these hooks, or replace `read`. */
  describe(hooks: Hook[]): LoadedExtension[] {
    const { extensions } = this.runner;
    const reader = extensions.find(({ tools }) => tools.has("read"));
    const described = extensions
      .filter((extension) => extension !== this.ours)
      .map((extension) => ({
        path: pathOf(extension),
        packageFolder: extension.sourceInfo?.origin === "package" ? (extension.sourceInfo.baseDir ?? null) : null,
        hooks: hooks.filter((hook) => extension.handlers.get(hook)?.length),
        isAfterBtw: this.ours !== undefined && extensions.indexOf(extension) > extensions.indexOf(this.ours),
        replacesRead: extension === reader,
      }));
    return described.filter(({ hooks, replacesRead }) => hooks.length > 0 || replacesRead);
  }

  activeTools(): string[] {
    return this.runner.runtime.getActiveTools();
  }

  /** Until this is called, no hook is run. */
  enable(enabled: Enabled[]): void {
    this.enabled = this.runner.extensions.flatMap((extension) => {
      const hooks: string[] = enabled.find(({ path }) => path === pathOf(extension))?.hooks ?? [];
      const handlers = new Map([...extension.handlers].filter(([hook]) => hooks.includes(hook)));
      return hooks.length > 0 ? [{ ...extension, handlers }] : [];
    });
  }

  has(...hooks: Hook[]): boolean {
    return this.enabled.some(({ handlers }) => hooks.some((hook) => handlers.get(hook)?.length));
  }

  /**
   * Gives `work` a runner of the enabled hooks, or of those in the file `only`. While they run they can change
   * nothing of pi's. What they put off for later is not muted, since the agent's own work may ride on it.
   */
  async run<T>(run: Run, work: (runner: Runner) => Promise<T>, only?: string): Promise<T> {
    muteSideEffects(this.runner);
    const runner: Runner = Object.assign(Object.create(this.runner), {
      extensions: this.enabled.filter((extension) => only === undefined || pathOf(extension) === only),
      getModel: () => this.model,
      getSignalFn: () => this.signal,
      getToolDefinition: (name: string) => this.runner.getToolDefinition(name),
      emitError: ({ extensionPath, event, error }: Parameters<Runner["emitError"]>[0]) => {
        run.refusal ??= `The ${event} hook of ${extensionPath} failed (${error})`;
      },
    });
    try {
      return await currentRun.run(run, work, runner);
    } finally {
      run.isOver = true;
    }
  }
}

const pathOf = ({ path, resolvedPath }: Extension): string => (/^(builtin:|<)/.test(path) ? path : resolvedPath);

/** pi's own method for this event differs by version, and would also build a system prompt. */
export async function emitAgentStart(runner: Runner, prompt: string): Promise<void> {
  const ctx = runner.createCommandContext();
  const systemPromptOptions = structuredClone(ctx.getSystemPromptOptions?.());
  const event = { type: "before_agent_start", prompt, systemPrompt: ctx.getSystemPrompt(), systemPromptOptions };
  for (const handler of runner.extensions.flatMap(({ handlers }) => handlers.get(event.type) ?? [])) {
    await handler(event, runner.createContext());
  }
}

/** Shows `hook` each prompt ahead of all other extensions, so that none of them sees a side question. */
export function takeInputFirst(
  ctx: ExtensionContext,
  hook: (event: Pick<InputEvent, "text" | "images">, ctx: ExtensionContext) => Promise<InputEventResult | undefined>,
): void {
  const runner = runnerOf(ctx);
  const emitInput = runner?.emitInput;
  if (!runner || !emitInput) return;
  runner.emitInput = async function (text, images, ...rest) {
    const taken = this === runner ? await hook({ text, images }, runner.createContext()) : undefined;
    return taken ?? emitInput.call(this, text, images, ...rest);
  };
}

/** Calls `listener` as the session starts to end, ahead of every extension's own hook for that. */
export function onFirstSignOfShutdown(ctx: ExtensionContext, listener: () => void): void {
  const runner = runnerOf(ctx);
  const emit = runner?.emit;
  if (!runner || !emit) return;
  runner.emit = function (this: Runner, event) {
    if (event.type === "session_shutdown") listener();
    return emit.call(this, event) as never;
  };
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
  const stop = (run: Run): void => {
    run.refusal ??= "Another extension's hook stopped the request";
  };
  mute(runner, "abortFn", stop);
  mute(runner, "shutdownHandler", stop);
  mute(runner, "compactFn", () => {});
  for (const name of RUNTIME_WRITES) mute(runner.runtime, name, () => {});

  const ui = runner.getUIContext();
  const changesScreen = (name: string): boolean => /^(set|notify|paste)/.test(name);
  for (const name of Object.keys(ui).filter(changesScreen)) mute(ui, name, () => {});
  for (const name of DIALOGS) {
    mute(ui, name, (run, show) => {
      // pi tells every extension of a dialog, and those handlers are not ours to mute.
      if (run.showDialog) return run.showDialog(async () => currentRun.exit(show));
      run.wouldAsk = true;
      throw new Error("/btw shows no dialog for this.");
    });
  }
}

function mute(object: object, name: string, instead: (run: Run, original: () => unknown) => unknown): void {
  const method: unknown = Reflect.get(object, name);
  if (typeof method !== "function" || mutedMethods.has(method)) return;
  const muted = (...args: unknown[]): unknown => {
    const run = currentRun.getStore();
    const original = (): unknown => method.apply(object, args);
    return run && !run.isOver ? instead(run, original) : original();
  };
  mutedMethods.add(muted);
  Reflect.set(object, name, muted);
}

/** pi installs undici's `fetch` and its proxy agent. An extension may have replaced either before this one loaded. */
export function isFetchReplaced(): boolean {
  const dispatcher: object | undefined = Reflect.get(globalThis, Symbol.for("undici.globalDispatcher.2"));
  const isPisAgent = dispatcher?.constructor.name.startsWith("EnvHttpProxyAgent");
  return !isPisAgent || !Function.prototype.toString.call(fetch).includes("appendFetchStackTrace");
}

/** pi points `process.stdout.write` at stderr where there is no terminal. The stream's own method still works. */
export function writeToStdout(text: string): void {
  Object.getPrototypeOf(process.stdout).write.call(process.stdout, text);
}

/** Gives the function that puts the member back, unless it has been replaced again. */
function replace<T extends object, K extends keyof T>(object: T, name: K, value: T[K]): () => void {
  const own = Object.getOwnPropertyDescriptor(object, name);
  Reflect.defineProperty(object, name, { value, writable: true, configurable: true });
  return () => {
    if (object[name] !== value) return;
    if (own) Reflect.defineProperty(object, name, own);
    else Reflect.deleteProperty(object, name);
  };
}

type Focused = Component & Partial<EditorComponent> & { onPasteImage?: () => void };
type Container = Component & { children?: Component[] };
type Tui = TUI & { focusedComponent?: Focused | null; requestImmediateRender?(): void };

/** The containers of queued messages, the spinner and widgets, which stand above pi's editor. */
const CONTAINERS_ABOVE_EDITOR = 3;

/**
 * The bottom of pi's screen, as a widget under the editor finds it. The panel is drawn in the editor's place and never
 * takes the focus, so a dialog can come, go and keep its choice behind it.
 */
export class Dock {
  /** pi's editor, once it has been seen to have the focus. */
  editor?: Focused;
  /** The focused component, while it is kept from drawing itself. */
  private silenced?: { component: Focused; render: Component["render"]; undo: (() => void)[] };
  private uncoverSlot: (() => void)[] = [];
  private undoPaste?: () => void;
  private isWatchingSubmit = false;

  constructor(
    readonly tui: Tui,
    private readonly widget: Component,
  ) {}

  /** Whatever has the focus, unless that is pi's editor. */
  dialog(): Component | undefined {
    const focused = this.tui.focusedComponent ?? undefined;
    if (!focused?.setText || !focused.onSubmit) return focused;
    this.editor = focused;
    return undefined;
  }

  drawDialog(width: number): string[] {
    const dialog = this.dialog();
    const drawer = dialog && dialog === this.silenced?.component ? this.silenced : dialog;
    return [...(drawer?.render(width) ?? [])];
  }

  /** Draws `view` in the place of the editor or a dialog. False where that is not found, and the widget must draw it. */
  cover(view: Required<Pick<Component, "render" | "handleMouse">>): boolean {
    const slot = this.containers()[CONTAINERS_ABOVE_EDITOR];
    this.silenceFocused();
    if (!slot) return false;
    this.uncoverSlot = [
      replace(slot, "render", (width) => (this.silenceFocused(), view.render(width))),
      replace(slot, "handleMouse", (event) => view.handleMouse(event)),
    ];
    return true;
  }

  uncover(): void {
    for (const undo of [...this.uncoverSlot, ...(this.silenced?.undo ?? []), this.undoPaste]) undo?.();
    this.uncoverSlot = [];
    this.silenced = undefined;
    this.tui.requestRender();
  }

  /** The rows of all else that is in the dock. */
  otherRows(width: number): number {
    const others = this.containers().toSpliced(CONTAINERS_ABOVE_EDITOR, 1);
    return others.reduce((rows, container) => rows + container.render(width).length, 0);
  }

  /** As pi draws after a key that it has handled itself. */
  drawAfterKey(): void {
    (this.tui.requestImmediateRender ?? this.tui.requestRender).call(this.tui);
  }

  /** pi's own paste reads the clipboard, saves an image, and types its path. This gives the text to `take`. */
  paste(take: (text: string) => void): void {
    this.undoPaste?.();
    this.undoPaste = this.editor && replace(this.editor, "insertTextAtCursor", take);
    this.editor?.onPasteImage?.();
  }

  /** For the keys of this one read, `takes` is offered what the editor sends, and says whether it has taken it. */
  watchSubmit(takes: (text: string) => boolean): void {
    const editor = this.dialog() ? undefined : this.editor;
    const submit = editor?.onSubmit;
    if (!editor?.addToHistory || !submit || this.isWatchingSubmit) return;
    this.isWatchingSubmit = true;
    const undo = replace(editor, "onSubmit", (text) => (takes(text) ? editor.addToHistory?.(text) : submit(text)));
    queueMicrotask(() => {
      undo();
      this.isWatchingSubmit = false;
    });
  }

  /** An overlay draws itself over the panel, and pi keeps the page keys unless the focused component asks for them. */
  private silenceFocused(): void {
    const component = this.dialog() ?? this.editor;
    if (!component || component === this.silenced?.component) return;
    for (const undo of this.silenced?.undo ?? []) undo();
    const render = component.render.bind(component);
    const undo = [replace(component, "render", () => []), replace(component, "capturesViewportInput", true)];
    this.silenced = { component, render, undo };
  }

  /** From the queued messages down to the footer. */
  private containers(): Container[] {
    const all: Container[] = this.tui.children;
    const first = all.findIndex(({ children }) => children?.includes(this.widget)) - 1 - CONTAINERS_ABOVE_EDITOR;
    return first < 0 ? [] : all.slice(first);
  }
}
