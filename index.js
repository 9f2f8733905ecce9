"use strict";

const { catchUp, load } = require("./native.js");

/**
 * @param {readonly unknown[]} entries
 * @param {AbortSignal} [signal]
 */
async function read(entries, signal) {
  const conversation = new (load().Conversation)();
  // Entries are read over several turns of the event loop, during which the caller's array may change.
  await catchUp(conversation, Array.isArray(entries) ? entries.slice() : entries, signal);
  return conversation;
}

/** @type {typeof import("./index.d.ts").buildConversationContext} */
exports.buildConversationContext = async (entries, options) => (await read(entries, options?.signal)).snapshot(options);

/** @type {typeof import("./index.d.ts").completeSideQuestion} */
exports.completeSideQuestion = async (request) => {
  if (request?.entries === undefined || request.conversationContext !== undefined) {
    return load().completeSideQuestion(request);
  }
  const { entries, ...rest } = request;
  return load().completeSideQuestion(rest, await read(entries, request.signal));
};
