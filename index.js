"use strict";

const { catchUp, load } = require("./native.js");

/** @type {ReturnType<typeof load> | undefined} */
let loaded;
const addon = () => (loaded ??= load());

/**
 * @param {readonly unknown[]} entries
 * @param {AbortSignal} [signal]
 */
async function read(entries, signal) {
  const conversation = new (addon().Conversation)();
  // Entries are read over several turns of the event loop, during which the caller's array may change.
  await catchUp(conversation, Array.isArray(entries) ? entries.slice() : entries, signal);
  return conversation;
}

/** @type {typeof import("./index.d.ts").buildConversationContext} */
exports.buildConversationContext = async (entries, options) => (await read(entries, options?.signal)).snapshot(options);

/** @type {typeof import("./index.d.ts").completeSideQuestion} */
exports.completeSideQuestion = async (request) => {
  if (request?.entries === undefined || request.conversationContext !== undefined) {
    return addon().completeSideQuestion(request);
  }
  const { entries, ...rest } = request;
  return addon().completeSideQuestion(rest, await read(entries, request.signal));
};
