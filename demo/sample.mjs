// A sample project and conversation, for trying /btw with no API key.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { startStandIn } from "./stand-in.mjs";

/** The agent has not read it, so a question about it needs a look-up. */
const DOCKERFILE = `# Base image / 基镜像
FROM node:22.11-alpine3.20
WORKDIR /app
COPY . .
RUN npm ci --omit=dev
EXPOSE 8080
CMD ["node", "server.js"]
`;

const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0, cost: { total: 0 } };
const reply = (part, stopReason) => ({
  role: "assistant",
  content: [part],
  provider: "offline",
  model: "stand-in",
  usage,
  stopReason,
});
const toolRun = (name, args, text) => [
  reply({ type: "toolCall", id: name, name, arguments: args }, "toolUse"),
  { role: "toolResult", toolCallId: name, toolName: name, content: [{ type: "text", text }], isError: false },
];

const MESSAGES = [
  { role: "user", content: "Get this service ready to deploy." },
  ...toolRun("bash", { command: "npm test" }, "41 tests passed\n1 test failed: checkout times out after 5000 ms"),
  reply(
    {
      type: "text",
      text: "**This is a sample.** pi has no model configured, so an offline stand-in answers.\n\nTry `/btw which test failed?`, or one that needs a look-up: `/btw which base image does this project use?` or `/btw 这个项目的 Docker 基镜像是哪个？`",
    },
    "stop",
  ),
];

/** pi itself writes the session, so that it is in pi's format. */
function saveSession(project, directory) {
  const session = SessionManager.create(project, directory);
  for (const message of MESSAGES) session.appendMessage({ ...message, timestamp: Date.now() });
  return session.getSessionFile();
}

export async function startSample(directory) {
  const server = await startStandIn();
  const [agent, project] = [join(directory, "agent"), join(directory, "project")];
  mkdirSync(project);
  writeFileSync(join(project, "Dockerfile"), DOCKERFILE);
  const session = saveSession(project, directory);
  const provider = {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    api: "openai-completions",
    apiKey: "none",
    models: [{ id: "stand-in" }],
  };
  mkdirSync(agent);
  writeFileSync(join(agent, "models.json"), JSON.stringify({ providers: { offline: provider } }));
  writeFileSync(join(agent, "settings.json"), JSON.stringify({ quietStartup: true, defaultProjectTrust: "never" }));
  return {
    project,
    args: ["--model", "offline/stand-in", ...(process.argv.includes("--no-session") ? [] : ["--session", session])],
    env: { PI_CODING_AGENT_DIR: agent, PI_OFFLINE: "1", NO_PROXY: "127.0.0.1", no_proxy: "127.0.0.1" },
    stop: () => server.close().closeAllConnections(),
  };
}
