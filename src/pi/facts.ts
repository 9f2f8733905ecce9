// Gathers what pi knows at the moment of a question. Rust decides what follows from it.
import * as ai from "@earendil-works/pi-ai";
import type { Api, AssistantMessage, Message, Model } from "@earendil-works/pi-ai";
import { type ExtensionContext, VERSION } from "@earendil-works/pi-coding-agent";
import { prefixFrom } from "./prefix.ts";
import type { Facts, FoundModel, LastRequest, ModelName, RunningTool, Transcript, Usage } from "./protocol.ts";
import { type PiAuth, type PiSettings, builtInProviders, identity, piSettings, sessionLevel } from "./versions.ts";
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
  /** The main conversation's messages as they were at that moment. */
  prefix(which: Transcript): Message[];
}

export const labelOf = ({ provider, id }: ModelName): string => `${provider}/${id}`;

export async function gather(
  ctx: ExtensionContext,
  wanted: ModelName | null,
  readConversation: () => Promise<void>,
): Promise<Gathered> {
  const model = wanted ? findModel(ctx, wanted) : ctx.model;
  const resolved = model && (await ctx.modelRegistry.getApiKeyAndHeaders(model));
  await readConversation();

  const settings = piSettings(ctx);
  const target = model && { model, auth: resolved?.ok ? resolved : undefined, settings };
  const main = mainOf(ctx);
  const idle = settings.httpIdleTimeoutMs;
  const facts: Facts = {
    found: target ? describeModel(ctx, target) : null,
    piVersion: VERSION,
    thinkingLevel: sessionLevel(ctx),
    idleTimeoutMs: idle === undefined ? null : Math.round(Number(idle)) || 0,
    systemPrompt: ctx.getSystemPrompt(),
    lastRequest: main ? lastRequest(ctx, main) : null,
    streaming: main?.streaming ?? null,
    runningTools: main ? runningTools(main) : [],
  };
  return { facts, target, prefix: prefixFrom(ctx, settings) };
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
      isLogin: registry.isUsingOAuth(model),
      hasOwnVariables: Object.keys(auth?.env ?? {}).length > 0,
      hasThinkingBudgets: settings.thinkingBudgets !== undefined,
      variables: Object.keys(process.env).filter((name) => process.env[name]),
      identity: ai.getIdentityHeaders?.(model, identity) ?? {},
    },
  };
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
  };
}

function runningTools({ tools }: Main): RunningTool[] {
  return [...tools].map(([callId, { name, startedAt, output }]) => ({
    callId,
    name,
    output: (output?.content ?? []).map((part) => (part.type === "text" ? part.text : "[image]")).join("\n"),
    runningSeconds: (Date.now() - startedAt) / 1000,
  }));
}
