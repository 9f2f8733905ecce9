// What pi's versions do in different ways.
import * as ai from "@earendil-works/pi-ai";
import type {
  Api,
  AssistantMessageEventStream,
  Context,
  Model,
  ModelsSimpleStreamOptions,
  SimpleStreamOptions,
} from "@earendil-works/pi-ai";
import {
  type ExtensionAPI,
  type ExtensionContext,
  SettingsManager,
  VERSION,
  getAgentDir,
  getPackageDir,
} from "@earendil-works/pi-coding-agent";
import type { SideAuth, ThinkingLevel } from "../../index.js";
import { isPiAtLeast, mainOf } from "./watch.ts";

type Stream = (model: Model<Api>, context: Context, options: SimpleStreamOptions) => AssistantMessageEventStream;
export type PiAuth = SideAuth & { env?: Record<string, string> };
export type PiSettings = ReturnType<ExtensionAPI["getSettings"]>;

// For extensions, pi-ai's root is its own export in 0.79 and stands for `pi-ai/compat` from 0.80 on.
const compat = ai as typeof ai & { streamSimple: Stream; getProviders(): string[] };

export const identity = { client: "pi-coding-agent", version: VERSION, attribution: ai.PI_ATTRIBUTION };

export const piFolder: string | null = getPackageDir?.() ?? null;

export const builtInProviders = (): string[] => compat.getProviders();

export const streamWithoutLogin: Stream = (model, context, options) => compat.streamSimple(model, context, options);

export async function streamThroughPi(
  { modelRegistry: registry }: ExtensionContext,
  { model, auth }: { model: Model<Api>; auth?: PiAuth },
  context: Context,
  { transformHeaders, ...options }: ModelsSimpleStreamOptions,
): Promise<AssistantMessageEventStream> {
  if (isPiAtLeast("0.86")) return registry.streamSimple(model, context, { ...options, transformHeaders });
  const stream =
    (registry.getRegisteredProviderConfig?.(model.provider)?.streamSimple as Stream | undefined) ?? compat.streamSimple;
  const session = model.provider.startsWith("opencode")
    ? { "x-opencode-session": options.sessionId ?? null }
    : undefined;
  const headers = { ...session, ...auth?.headers };
  return stream({ ...model, baseUrl: auth?.baseUrl ?? model.baseUrl }, context, {
    ...options,
    ...auth,
    headers: (await transformHeaders?.(headers)) ?? headers,
  });
}

export function piSettings(ctx: ExtensionContext): PiSettings {
  const current = mainOf(ctx)?.pi.getSettings?.();
  if (current) return current;
  const files = SettingsManager.create(ctx.cwd, getAgentDir(), { projectTrusted: ctx.isProjectTrusted() });
  return { ...files.getGlobalSettings(), ...files.getProjectSettings() };
}

export const sessionLevel = (ctx: ExtensionContext): ThinkingLevel =>
  ctx.thinkingLevel ?? mainOf(ctx)?.pi.getThinkingLevel() ?? "off";
