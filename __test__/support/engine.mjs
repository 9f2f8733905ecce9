// The addon's engine, driven as the extension drives it, without pi around it.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { load } from "../../native.js";
import { PATIENCE_MS } from "./wait.mjs";

/** `mode` is one of pi's, or `extension` for the engine of `askSideQuestion`. */
export async function openEngine(mode) {
  const session = { id: randomUUID(), file: null, piFolder: null };
  const front =
    mode === "extension" ? { type: mode } : { type: "command", mode, session, keys: {}, prompts: [], isPiped: false };
  const options = { agentDir: join(import.meta.dirname, "nowhere", "agent"), cwd: import.meta.dirname, front };
  const effects = [];
  let onEffects;
  const send = (input) => {
    const added = engine.send(input, () => {});
    effects.push(...added);
    onEffects?.();
    return added;
  };
  const engine = new (load().Engine)(options, () => send({ type: "wake" }));
  const nextWake = () =>
    new Promise((resolve, reject) => {
      const patience = setTimeout(() => reject(new Error("Gave up waiting for the engine")), PATIENCE_MS);
      onEffects = () => resolve(clearTimeout(patience));
    });
  /** The next effect of one of these types. */
  const next = async (...types) => {
    for (;;) {
      const at = effects.findIndex((effect) => types.includes(effect.effect?.type ?? effect.type));
      if (at >= 0) return effects.splice(0, at + 1).at(-1);
      await nextWake();
    }
  };
  /** Replies to the next call, which asks for pi's facts. */
  const stateFacts = async (given) => {
    const { request, call } = await next("call");
    send({ type: "reply", request, call, reply: { type: "facts", value: facts(given) } });
  };
  if (mode !== "extension") await next("ready");
  return { send, render: (...args) => engine.render(...args), nextWake, next, stateFacts };
}

function facts({ model, auth = null, route, thinkingLevel = "off" }) {
  const plain = {
    isBuiltIn: false,
    isCustomised: false,
    hasOwnStream: false,
    isFetchReplaced: false,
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
    blocksImages: false,
    hasUi: false,
    extensions: [],
    canRead: true,
    piFolder: null,
    sessionsFolder: null,
    sessionFile: null,
    systemPrompt: { text: "", wasSent: false, isReplaced: false },
    lastRequest: null,
    streaming: null,
    runningTools: [],
    activity: { state: { type: "idle" }, turnSeconds: 0, hasQueuedMessages: false, utcOffsetMinutes: 0 },
  };
}
