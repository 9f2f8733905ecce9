"use strict";

const { catchUp, load } = require("./native.js");

/** @type {typeof import("./index.d.ts").buildConversationContext} */
exports.buildConversationContext = async (entries, options) => {
  const conversation = new (load().Conversation)();
  // Entries are read over several turns of the event loop, during which the caller's array may change.
  await catchUp(conversation, Array.isArray(entries) ? entries.slice() : entries, options?.signal);
  return conversation.snapshot(options);
};

/** @type {typeof import("./index.d.ts").completeSideQuestion} */
exports.completeSideQuestion = async (request) => load().completeSideQuestion(request);
