// Resolves the model and its credentials through pi.
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Settings } from "./addon.ts";
import type { Auth } from "./host.ts";

/** Without `auth`, pi could not resolve any, and its own request will say why. */
export interface Target {
  model: Model<Api>;
  auth?: Auth;
  warning?: string;
}

export const labelOf = ({ provider, id }: { provider?: string; id?: string }): string => `${provider}/${id}`;

export async function resolveModel(ctx: ExtensionContext, wanted: Settings["model"]): Promise<Target> {
  const { modelRegistry: registry, model: fallback } = ctx;
  let problem = "";
  if (wanted) {
    const isWanted = (model: Model<Api>): boolean => labelOf(model).toLowerCase() === labelOf(wanted).toLowerCase();
    const model = registry.find(wanted.provider, wanted.id) ?? registry.getAll().find(isWanted);
    const auth = model && registry.hasConfiguredAuth(model) ? await registry.getApiKeyAndHeaders(model) : undefined;
    if (model && auth?.ok) return { model, auth };
    const why = !model
      ? "is not a model that pi knows"
      : auth
        ? "has credentials that pi could not resolve"
        : "has no credentials";
    problem = `${labelOf(wanted)} in btw.json ${why}. `;
  }
  if (!fallback || fallback.provider === "unknown") {
    throw Object.assign(new Error(`${problem}No model is selected. Use /login, then /model.`), { code: "no_model" });
  }
  const auth = await registry.getApiKeyAndHeaders(fallback);
  const warning = problem ? `${problem}Using the session's model, ${labelOf(fallback)}.` : undefined;
  return { model: fallback, auth: auth.ok ? auth : undefined, warning };
}
