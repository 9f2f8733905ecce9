// Runs real pi, offline, in a scratch home.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { sessionFile } from "./entries.mjs";
import { startProvider } from "./provider.mjs";
import { piCommand, root, run, scratch, write } from "./system.mjs";
import { Terminal } from "./terminal.mjs";
import { until } from "./wait.mjs";

/**
 * A home, a project and a provider called `mock` with models m1 and m2. `model` and `config` extend that
 * provider's entry in models.json; `entries` is a conversation to resume.
 */
export async function setUp(t, options = {}) {
  const { api = "openai-completions", entries, extensions = [root], command = piCommand() } = options;
  const children = [];
  t.after(() => Promise.all(children.map((stop) => stop())));
  const provider = await startProvider(t, options);
  const home = scratch(t);
  const [agent, cwd] = [join(home, ".pi", "agent"), options.cwd ?? (options.inHome ? home : join(home, "project"))];
  const btwJson = join(home, ".pi", "piex-dev", "btw", "btw.json");
  const models = ["m1", "m2"].map((id) => ({ id, ...options.model }));
  const mock = { baseUrl: provider.baseUrl(api), api, apiKey: "sk-mock-0123456789", models, ...options.config };
  write(join(agent, "models.json"), { providers: { mock, ...options.providers?.(provider) } });
  const defaults = {
    defaultProvider: "mock",
    defaultModel: "m1",
    quietStartup: true,
    theme: "dark",
    defaultProjectTrust: "never",
  };
  write(join(agent, "settings.json"), { ...defaults, ...options.settings });
  write(join(cwd, "Dockerfile"), "FROM node:22.11-alpine3.20\nCOPY . /app\n");
  // A test's own extensions count as chosen, unless it says otherwise.
  const isChosen = extensions.length > 1 && typeof options.btw !== "string";
  const btw = isChosen ? { hooks: true, ...options.btw } : options.btw;
  if (btw !== undefined) write(btwJson, btw);
  const sessions = join(home, "sessions");
  mkdirSync(sessions);
  if (entries) write(join(sessions, "saved.jsonl"), sessionFile(entries, cwd));

  const env = {
    PATH: process.env.PATH,
    HOME: home,
    USERPROFILE: home,
    PI_OFFLINE: "1",
    TERM: "xterm-256color",
    COLORTERM: "truecolor",
    ...options.env,
  };
  const line = (args) => [
    ...command,
    ...extensions.flatMap((path) => ["-e", path]),
    "--session-dir",
    sessions,
    ...(entries ? ["-c"] : []),
    ...args,
  ];
  return {
    provider,
    home,
    agent,
    cwd,
    env,
    btwJson,
    /** Every session file's content, by name. */
    sessions: () =>
      Object.fromEntries(readdirSync(sessions).map((name) => [name, readFileSync(join(sessions, name), "utf8")])),
    run: (...args) => run(line(args), { cwd, env }),

    async terminal({ args = [], whileStarting = false, ...size } = {}) {
      const terminal = new Terminal(line(args), { cwd, env, ...size });
      children.push(() => terminal.stop());
      if (!whileStarting) await terminal.ready();
      return terminal;
    },

    rpc(...args) {
      const [program, ...rest] = line(["--mode", "rpc", ...args]);
      const child = spawn(program, rest, { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
      const closed = once(child, "close");
      children.push(() => (child.kill(), closed));
      const events = [];
      const lines = createInterface(child.stdout).on("line", (json) => events.push(JSON.parse(json)));
      const send = (command) => child.stdin.write(`${JSON.stringify(command)}\n`);
      let prompts = 0;
      /** Sends a prompt, and resolves to the first event after it that `wanted` accepts. */
      const prompt = (message, wanted) => {
        const from = events.length;
        const id = `prompt-${++prompts}`;
        send({ type: "prompt", message, id });
        // An earlier prompt's response may still be on its way.
        const isOwn = (event) => event.type !== "response" || event.id === id;
        return until(
          () => events.slice(from).filter(isOwn).find(wanted),
          () => `${wanted} among ${JSON.stringify(events.slice(from))}`,
        );
      };
      return {
        events,
        lines,
        send,
        /** Answers each dialog with what `answer` gives for it, and collects them. */
        onDialog(answer) {
          const dialogs = [];
          lines.on("line", (json) => {
            const request = JSON.parse(json);
            if (!["confirm", "select"].includes(request.method)) return;
            dialogs.push(request);
            send({ type: "extension_ui_response", id: request.id, ...answer(request) });
          });
          return dialogs;
        },
        prompt,
        turn: (message) => prompt(message, (event) => event.type === "agent_settled"),
        btw: async (args) => {
          const from = events.length;
          await prompt(`/btw ${args}`, (event) => event.type === "response");
          return events
            .slice(from)
            .filter((event) => event.method === "notify")
            .map(({ notifyType, message }) => `${notifyType}: ${message}`);
        },
      };
    },
  };
}
