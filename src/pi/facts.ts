// Gathers what pi knows at the moment of a question. Rust decides what follows from it.
import * as ai from "@earendil-works/pi-ai";
import type { Api, AssistantMessage, Model } from "@earendil-works/pi-ai";
import { type ExtensionContext, VERSION } from "@earendil-works/pi-coding-agent";
import { activityOf, runningTools, subagentStatus } from "./activity.ts";
import { type Prefix, prefixFrom } from "./prefix.ts";
import type { Catalogue, Facts, FoundModel, HostCall, LastRequest, ModelName, Usage } from "./protocol.ts";
import { Hooks } from "./hooks.ts";
import { Extensions, type Run, isFetchReplaced } from "./internals.ts";
import { HOOKS } from "./protocol.ts";
import {
  type PiAuth,
  type PiSettings,
  builtInProviders,
  identity,
  piFolder,
  piSettings,
  sessionLevel,
} from "./versions.ts";
import { type Main, mainOf } from "./watch.ts";

/** The model that a request goes to, as pi knows it. */
export interface Target {
  model: Model<Api>;
  auth?: PiAuth;
  settings: PiSettings;
}

export interface Gathered {
  facts: Facts;
  target?: Target;
  hooks?: Hooks;
  /** The main conversation's messages as they were at that moment. */
  prefix: Prefix;
}

type Resolved = Awaited<ReturnType<ExtensionContext["modelRegistry"]["getApiKeyAndHeaders"]>>;

const lastResolved = new WeakMap<Model<Api>, Resolved>();

export const labelOf = ({ provider, id }: ModelName): string => `${provider}/${id}`;

export async function gather(
  ctx: ExtensionContext,
  { model: wanted, isPreparing }: HostCall & { type: "facts" },
  signal: AbortSignal,
  readConversation: () => Promise<void>,
  showDialog: NonNullable<Run["showDialog"]>,
): Promise<Gathered> {
  const model = wanted ? findModel(ctx, wanted) : ctx.model;
  const resolved = model && (await credentials(ctx, model, isPreparing));
  const main = mainOf(ctx);
  const subagents = main && !isPreparing ? await subagentStatus(main) : null;
  await readConversation();

  const settings = piSettings(ctx);
  const target = model && { model, auth: resolved?.ok ? resolved : undefined, settings };
  const extensions = Extensions.of(ctx, model, signal);
  const hooks = extensions && new Hooks(ctx, extensions, showDialog);
  const idle = settings.httpIdleTimeoutMs;
  const facts: Facts = {
    found: target ? describeModel(ctx, target) : null,
    piVersion: VERSION,
    thinkingLevel: sessionLevel(ctx),
    idleTimeoutMs: idle === undefined ? null : Math.round(Number(idle)) || 0,
    blocksImages: Boolean(settings.images?.blockImages),
    hasUi: ctx.hasUI,
    extensions: extensions?.describe(HOOKS) ?? null,
    canRead: extensions?.activeTools().includes("read") ?? true,
    piFolder,
    sessionsFolder: ctx.sessionManager.getSessionDir() || null,
    sessionFile: ctx.sessionManager.getSessionFile() ?? null,
    systemPrompt: {
      text: main?.sentPrompt ?? ctx.getSystemPrompt(),
      wasSent: main?.sentPrompt !== undefined,
      isReplaced: main?.promptOptions?.forceSystemPrompt !== undefined,
    },
    lastRequest: main ? lastRequest(ctx, main) : null,
    streaming: main?.streaming ?? null,
    runningTools: main ? runningTools(main) : [],
    activity: activityOf(ctx, main, subagents),
  };
  return { facts, target, hooks, prefix: prefixFrom(ctx, settings, hooks) };
}

/** A key may come from a command, which is not to be run again and again while a question is typed. */
async function credentials(ctx: ExtensionContext, model: Model<Api>, mayBeOld: boolean): Promise<Resolved> {
  const resolved = (mayBeOld && lastResolved.get(model)) || (await ctx.modelRegistry.getApiKeyAndHeaders(model));
  lastResolved.set(model, resolved);
  return resolved;
}

function findModel({ modelRegistry: registry }: ExtensionContext, wanted: ModelName): Model<Api> | undefined {
  const isWanted = (model: Model<Api>): boolean => labelOf(model).toLowerCase() === labelOf(wanted).toLowerCase();
  return registry.find(wanted.provider, wanted.id) ?? registry.getAll().find(isWanted);
}

function describeModel({ modelRegistry: registry }: ExtensionContext, { model, auth, settings }: Target): FoundModel {
  return {
    model,
    hasCredentials: registry.hasConfiguredAuth(model),
    auth: auth ? { apiKey: auth.apiKey, headers: auth.headers, baseUrl: auth.baseUrl } : null,
    route: {
      isBuiltIn: builtInProviders().includes(model.provider),
      isCustomised: registry.getRegisteredProviderIds?.().includes(model.provider) ?? true,
      hasOwnStream: hasOwnStream(registry, model),
      isFetchReplaced: isFetchReplaced(),
      isLogin: registry.isUsingOAuth(model),
      hasOwnVariables: Object.keys(auth?.env ?? {}).length > 0,
      hasThinkingBudgets: settings.thinkingBudgets !== undefined,
      variables: Object.keys(process.env).filter((name) => process.env[name]),
      identity: ai.getIdentityHeaders?.(model, identity) ?? {},
    },
  };
}

function hasOwnStream(registry: ExtensionContext["modelRegistry"], { provider }: Model<Api>): boolean {
  const isRegistered = registry.getRegisteredProviderIds?.().includes(provider) ?? true;
  const config = registry.getRegisteredProviderConfig?.(provider);
  return isRegistered && (!config || config.streamSimple !== undefined);
}

export function usageOf({ usage }: Partial<AssistantMessage> = {}): Usage {
  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0, cost } = usage ?? {};
  return { input, output, cacheRead, cacheWrite, cost: cost?.total ?? 0 };
}

function lastRequest(ctx: ExtensionContext, { request, streaming }: Main): LastRequest | null {
  const reply = request?.reply ?? streaming;
  const model = reply ? { provider: reply.provider, id: reply.model } : ctx.model;
  if (!request || !model) return null;
  return {
    model: labelOf(model),
    thinkingLevel: request.thinkingLevel,
    ageSeconds: (Date.now() - request.sentAt) / 1000,
    leafId: request.leafId,
    usage: usageOf(reply),
    answered: request.reply?.stopReason === "stop",
    isLongRetention: process.env.PI_CACHE_RETENTION === "long",
  };
}

export function catalogueOf(ctx: ExtensionContext): Catalogue {
  const scoped = new Set((ctx.scopedModels ?? []).map(({ model }) => labelOf(model)));
  const models = ctx.modelRegistry.getAvailable().map((model) => ({
    name: labelOf(model),
    inputPrice: Number(model.cost?.input),
    outputPrice: Number(model.cost?.output),
    isScoped: scoped.has(labelOf(model)),
    levels: ai.getSupportedThinkingLevels(model),
  }));
  return { models, sessionModel: ctx.model ? labelOf(ctx.model) : null, sessionLevel: sessionLevel(ctx) };
}
