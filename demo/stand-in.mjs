// Stands in for a model by matching words. It quotes the conversation, or else searches the project and opens a file.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const NOTICE = "**This is an offline stand-in, not a model.**";
/** One shared word, such as "the", says nothing. */
const MIN_SHARED_TERMS = 2;

/** The starts of words, so that "exposed" finds EXPOSE. */
const termsOf = (text) => new Set(text.toLowerCase().match(/\b[a-z0-9]{3,4}|\p{Script=Han}/gu));
const fenced = (text) => `\`\`\`\`\n${text}\n\`\`\`\``;
const lastIn = (tag, text) => [...text.matchAll(new RegExp(`<${tag}\\b.*>\\n([^]*?)\\n</${tag}>`, "g"))].at(-1)?.[1];

function bestLine(conversation, question) {
  const score = (line) => (/^§|\/btw/.test(line) ? 0 : termsOf(line).intersection(termsOf(question)).size);
  const [best = ""] = conversation.split("\n").toSorted((a, b) => score(b) - score(a));
  return score(best) >= MIN_SHARED_TERMS ? best : undefined;
}

const textOf = ({ content }) => (Array.isArray(content) ? content.map((part) => part.text).join("") : (content ?? ""));

/** Text, or a tool to call. */
function replyTo(messages, hasTools) {
  const prompt = messages
    .filter(({ role }) => role === "user")
    .map(textOf)
    .join("\n");
  const question = lastIn("question", prompt);
  if (!question) return `${NOTICE} It only answers \`/btw\` questions, from a snapshot.`;
  const call = messages.at(-2)?.tool_calls?.[0].function;
  const result = call && textOf(messages.at(-1)).split("\n\nLook-up results are")[0];
  if (call?.name === "open") {
    return `${NOTICE} \`${JSON.parse(call.arguments).ref}\` best matches the question:\n\n${fenced(result)}`;
  }
  const file = /^([^\s:]+)(:\d+|$)/m.exec(result ?? "")?.[1];
  if (file) return { name: "open", arguments: JSON.stringify({ ref: file }) };

  const line = bestLine(lastIn("conversation", prompt) ?? "", question);
  if (line) return `${NOTICE} This line of the conversation best matches the question:\n\n${fenced(line)}`;
  if (result || !hasTools) return `${NOTICE} Nothing that it saw matches the question.`;
  const query = (question.match(/\w{4,}|\p{Script=Han}{2,}/gu) ?? [question]).join(" ");
  return { name: "search_project", arguments: JSON.stringify({ query }) };
}

const event = (delta, finish_reason = null) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;

export async function startStandIn() {
  const server = createServer(async (request, response) => {
    const { messages, tools } = await json(request);
    const reply = replyTo(messages, Boolean(tools));
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (typeof reply !== "string") {
      return response.end(event({ tool_calls: [{ index: 0, id: "call", function: reply }] }, "tool_calls"));
    }
    for (const word of reply.split(/(?<= )/)) await sleep(15, response.write(event({ content: word })));
    response.end(`${event({}, "stop")}data: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
