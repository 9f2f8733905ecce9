// The package as users get it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { localBinary } from "../../native.js";
import { PLATFORMS, pack } from "../../scripts/pack.mjs";
import { run, scratch, write } from "./system.mjs";

const platform = `${process.platform}-${process.arch}`;
export const target = PLATFORMS.find(({ name }) => name.startsWith(platform)).name;

/** This machine's platform package and the main one. `BTW_BINARY` names another binary than the local build. */
export const tarballs = (t, version) => pack({ [target]: process.env.BTW_BINARY ?? localBinary }, scratch(t), version);

export async function succeeds(command, options) {
  const { code, stdout, stderr } = await run(command, options);
  assert.equal(code, 0, `${command.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/** An empty project into which the tarballs were installed. */
export async function project(t) {
  const cwd = scratch(t);
  write(join(cwd, "package.json"), { private: true });
  await succeeds(["npm", "install", "--offline", "--ignore-scripts", ...tarballs(t)], { cwd });
  return cwd;
}

/** Checks that `runtime` gets an answer through require, named import and a worker thread. */
export async function assertLibraryWorks(runtime, cwd, provider) {
  const ask = `buildConversationContext([]).then((conversationContext) =>
    completeSideQuestion({ model: ${JSON.stringify(provider.model())}, question: "why?", conversationContext })).then(({ text }) => console.log(text));`;
  const names = "{ buildConversationContext, completeSideQuestion }";
  const scripts = {
    "required.cjs": `const ${names} = require("@piex-dev/btw"); ${ask}`,
    "imported.mjs": `import ${names} from "@piex-dev/btw"; ${ask}`,
    "worker.cjs": 'new (require("node:worker_threads").Worker)(require.resolve("./required.cjs"));',
  };
  for (const [name, code] of Object.entries(scripts))
    assert.equal(await succeeds([runtime, write(join(cwd, name), code)], { cwd }), "ok\n", name);
}
