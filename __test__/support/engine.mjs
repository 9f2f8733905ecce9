// The addon's engine, driven as the extension drives it, without pi around it.
import { join } from "node:path";
import { load } from "../../native.js";

export function openEngine(mode) {
  const options = { mode, agentDir: join(import.meta.dirname, "nowhere", "agent"), shortcut: "alt+/", prompts: [] };
  const effects = [];
  let onEffects;
  const send = (input) => {
    const added = engine.send(input);
    effects.push(...added);
    onEffects?.();
    return added;
  };
  const engine = new (load().Engine)(options, () => send({ type: "wake" }));
  return {
    send,
    render: (...args) => engine.render(...args),
    nextWake: () => new Promise((resolve) => (onEffects = resolve)),
    /** The next effect of one of these types. */
    async next(...types) {
      const keepAlive = setInterval(() => {}, 1000);
      for (;;) {
        while (effects.length > 0) {
          const effect = effects.shift();
          if (types.includes(effect.effect?.type ?? effect.type)) return (clearInterval(keepAlive), effect);
        }
        await new Promise((resolve) => (onEffects = resolve));
      }
    },
  };
}

export function facts({ model, auth = null, route, thinkingLevel = "off" }) {
  const plain = {
    isBuiltIn: false,
    isCustomised: false,
    isLogin: false,
    hasOwnVariables: false,
    hasThinkingBudgets: false,
    variables: [],
    identity: {},
  };
  return {
    found: { model, auth, hasCredentials: true, route: { ...plain, ...route } },
    piVersion: "1.11.0",
    thinkingLevel,
    idleTimeoutMs: null,
    systemPrompt: "",
    lastRequest: null,
    streaming: null,
    runningTools: [],
  };
}
