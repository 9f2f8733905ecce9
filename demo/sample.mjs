// A sample conversation and a stand-in for a model, for trying /btw with no API key.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { SessionManager } from "@earendil-works/pi-coding-agent";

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
  ...toolRun("read", { path: "Dockerfile" }, DOCKERFILE),
  ...toolRun("bash", { command: "npm test" }, "41 tests passed\n1 test failed: checkout times out after 5000 ms"),
  reply(
    {
      type: "text",
      text: "**This is a sample.** pi has no model configured, so an offline stand-in answers.\n\nTry `/btw which test failed?` or `/btw 这个项目的 Docker 基镜像是哪个？`",
    },
    "stop",
  ),
];

/** pi itself writes the session, so that it is in pi's format. */
function saveSession(directory) {
  const session = SessionManager.create(directory, directory);
  for (const message of MESSAGES) session.appendMessage({ ...message, timestamp: Date.now() });
  return session.getSessionFile();
}

const event = (delta, finish_reason = null) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;

/** The starts of words, so that "exposed" finds EXPOSE. */
const termsOf = (text) => new Set(text.toLowerCase().match(/\b[a-z0-9]{3,4}|\p{Script=Han}/gu));

function standInReply(prompt) {
  const notice = "**This is an offline stand-in, not a model.**";
  const question = /<question>\n([^]*)\n<\/question>$/.exec(prompt)?.[1];
  if (!question) return `${notice} It only answers \`/btw\` questions, from a snapshot.`;
  const lines = /<conversation>\n([^]*)\n<\/conversation>/.exec(prompt)?.[1].split("\n") ?? [];
  const score = (line) => (/^§|\/btw/.test(line) ? 0 : termsOf(line).intersection(termsOf(question)).size);
  const best = [...lines.keys()]
    .filter((at) => score(lines[at]) > 0)
    .toSorted((a, b) => score(lines[b]) - score(lines[a]));
  if (best.length === 0) return `${notice} No line of the snapshot that it received matches the question.`;
  const quoted = lines.filter(
    (line, at) => !line.startsWith("§") && best.slice(0, 2).some((hit) => at === hit || at === hit + 1),
  );
  return `${notice} These lines of the snapshot that it received best match the question:\n\n\`\`\`\`\n${quoted.join("\n")}\n\`\`\`\``;
}

export async function startSample(directory) {
  const server = createServer(async (request, response) => {
    const { content } = (await json(request)).messages.at(-1);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const word of standInReply(String(content)).split(/(?<= )/))
      await sleep(15, response.write(event({ content: word })));
    response.end(`${event({}, "stop")}data: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const agent = join(directory, "agent");
  const session = saveSession(directory);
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
    args: ["--model", "offline/stand-in", ...(process.argv.includes("--no-session") ? [] : ["--session", session])],
    env: { PI_CODING_AGENT_DIR: agent, PI_OFFLINE: "1", NO_PROXY: "127.0.0.1", no_proxy: "127.0.0.1" },
    stop: () => server.close().closeAllConnections(),
  };
}
