// The only file that knows how pi's versions differ.
import * as ai from "@earendil-works/pi-ai";
import type { Api, AssistantMessageEventStream, Context, Model, SimpleStreamOptions } from "@earendil-works/pi-ai";
import {
  type ExtensionAPI,
  type ExtensionContext,
  SettingsManager,
  VERSION,
  getAgentDir,
} from "@earendil-works/pi-coding-agent";
import type { SideAuth, ThinkingLevel } from "../../index.js";
import { mainOf } from "./watch.ts";

type Stream = (model: Model<Api>, context: Context, options: SimpleStreamOptions) => AssistantMessageEventStream;
export type Auth = SideAuth & { env?: Record<string, string> };
export type PiSettings = ReturnType<ExtensionAPI["getSettings"]>;

// For extensions, pi-ai's root is its own export in 0.79 and stands for `pi-ai/compat` from 0.80 on.
const compat = ai as typeof ai & { streamSimple: Stream; getProviders(): string[] };
const isAtLeast = (version: string): boolean => VERSION.localeCompare(version, "en", { numeric: true }) >= 0;

/** Proxies, and what the vendors' SDKs read by themselves. */
const SHAPING_ENV = /^((https?|all)_proxy|openai_(org|project)_id|(openai|anthropic)_custom_headers)$/i;

/** `context_with_system` hands over each main request. */
export const canReplay = isAtLeast("0.87");

export const identity = { client: "pi-coding-agent", version: VERSION, attribution: ai.PI_ATTRIBUTION };

/** What decides, besides the model, whether Rust would send what pi does. */
export function routeFacts(
  ctx: ExtensionContext,
  model: Model<Api>,
  auth: Auth | undefined,
  settings: PiSettings,
): object {
  // Rust's requests are checked against pi 1.11's.
  if (!isAtLeast("1.11") || !auth) return { customised: true };
  const registry = ctx.modelRegistry;
  const isShapedByEnv = Object.keys(process.env).some((name) => SHAPING_ENV.test(name) && process.env[name]);
  const isExtended = registry.getRegisteredProviderIds().includes(model.provider);
  const hasOwnEnv = Object.keys(auth.env ?? {}).length > 0;
  return {
    builtIn: compat.getProviders().includes(model.provider),
    customised:
      isShapedByEnv ||
      isExtended ||
      hasOwnEnv ||
      registry.isUsingOAuth(model) ||
      settings.thinkingBudgets !== undefined,
    identity: ai.getIdentityHeaders(model, identity),
  };
}

export function streamThroughPi(ctx: ExtensionContext, auth: Auth | undefined): Stream {
  const registry = ctx.modelRegistry;
  if (isAtLeast("0.86")) return (model, context, options) => registry.streamSimple(model, context, options);
  return (model, context, options) => {
    const stream =
      (registry.getRegisteredProviderConfig?.(model.provider)?.streamSimple as Stream | undefined) ??
      compat.streamSimple;
    const session = model.provider.startsWith("opencode")
      ? { "x-opencode-session": options.sessionId ?? null }
      : undefined;
    return stream({ ...model, baseUrl: auth?.baseUrl ?? model.baseUrl }, context, {
      ...options,
      ...auth,
      headers: { ...session, ...auth?.headers },
    });
  };
}

export function piSettings(ctx: ExtensionContext): PiSettings {
  const current = mainOf(ctx)?.pi.getSettings?.();
  if (current) return current;
  const files = SettingsManager.create(ctx.cwd, getAgentDir(), { projectTrusted: ctx.isProjectTrusted() });
  return { ...files.getGlobalSettings(), ...files.getProjectSettings() };
}

export const sessionLevel = (ctx: ExtensionContext): ThinkingLevel =>
  ctx.thinkingLevel ?? mainOf(ctx)?.pi.getThinkingLevel() ?? "off";
