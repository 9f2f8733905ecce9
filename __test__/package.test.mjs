// The packed package, installed in an empty project.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assistant, sessionFile, user } from "./support/entries.mjs";
import { mainJob } from "./support/main-job.mjs";
import { assertLibraryWorks, project, succeeds, target } from "./support/packed.mjs";
import { setUp } from "./support/pi.mjs";
import { startProvider } from "./support/provider.mjs";
import { root, run, write } from "./support/system.mjs";
import { until } from "./support/wait.mjs";

test("the packed package", async (t) => {
  const cwd = await project(t);
  const installed = join(cwd, "node_modules", "@piex-dev", "btw");
  // The examples are as 0.4.0 released them, and so show that its programs keep working.
  cpSync(join(root, "examples"), cwd, { recursive: true });
  const node = (code) => run([process.execPath, "-p", code], { cwd });

  await t.test("brings no pi with it, and shows only its two functions", async () => {
    assert.deepEqual(readdirSync(join(cwd, "node_modules", "@piex-dev")), ["btw", `btw-${target}`]);
    assert.ok(!readdirSync(join(cwd, "node_modules")).includes("@earendil-works"));
    assert.equal(
      (await node('Object.keys(require("@piex-dev/btw")).join()')).stdout,
      "buildConversationContext,completeSideQuestion\n",
    );
    assert.match((await node('require("@piex-dev/btw/native.js")')).stderr, /ERR_PACKAGE_PATH_NOT_EXPORTED/);
  });

  await t.test("works by require, by import and in a worker", async (t) =>
    assertLibraryWorks(process.execPath, cwd, await startProvider(t)),
  );

  await t.test("does the main job in pi", (t) => mainJob(t, { extensions: [installed] }));

  await t.test("names an unsupported platform and the fix", async () => {
    const code =
      'Object.defineProperty(process, "arch", { value: "riscv64" }); require("@piex-dev/btw").buildConversationContext([])';
    assert.match(
      (await node(code)).stderr,
      /no working binary for \w+-riscv64\. Prebuilt ones are for .*Install cargo[^]*addon_missing/,
    );
  });

  await t.test("the script example answers, and cancels on Ctrl+C", async (t) => {
    const provider = await startProvider(t, { script: ["a walrus", (call) => call.say("slow")] });
    const session = write(join(cwd, "session.jsonl"), sessionFile([user("remember walrus"), assistant("ok")], cwd));
    const args = ["ask-session.mjs", session, provider.baseUrl(), "m1", "which animal?"];
    assert.equal(await succeeds([process.execPath, ...args], { cwd }), "a walrus\n");
    assert.match(provider.requests[0].prompt, /remember walrus/);

    const child = spawn(process.execPath, args, { cwd });
    await once(child.stdout, "data");
    child.kill("SIGINT");
    assert.deepEqual(await once(child, "exit"), [130, null]);
    await until(() => provider.requests[1].closed);
  });

  for (const [how, others, context] of [
    ["beside /btw, with its cached prefix", [root], "full"],
    ["alone", [], "snapshot"],
  ]) {
    await t.test(`the extension example works ${how}`, async (t) => {
      const cached = (call) => call.fromCache(900).say("main").end();
      const pi = await setUp(t, { script: [cached, "All done."], extensions: [...others, join(cwd, "recap.ts")] });
      const rpc = pi.rpc();
      await rpc.turn("the task");
      const before = pi.sessions();
      assert.equal((await rpc.prompt("/recap", ({ method }) => method === "notify")).message, "All done.");
      assert.equal(pi.provider.requests[1].context, context);
      assert.deepEqual(pi.sessions(), before);
    });
  }

  await t.test("its types take pi's Model and SessionEntry[] without casts", async () => {
    for (const scope of ["@earendil-works", "@types"])
      symlinkSync(join(root, "node_modules", scope), join(cwd, "node_modules", scope));
    write(
      join(cwd, "typed.mts"),
      `import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
      import { buildConversationContext, completeSideQuestion } from "@piex-dev/btw";
      export async function ask({ model, modelRegistry, sessionManager, thinkingLevel }: ExtensionContext): Promise<string> {
        if (!model) return "";
        const auth = await modelRegistry.getApiKeyAndHeaders(model);
        const conversationContext = await buildConversationContext(sessionManager.getBranch());
        // @ts-expect-error
        await completeSideQuestion({ model, conversationContext });
        return auth.ok ? (await completeSideQuestion({ model, auth, thinkingLevel, question: "?", conversationContext })).text : "";
      }`,
    );
    const options = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
    await succeeds([join(root, "node_modules", ".bin", "tsc"), ...options, "typed.mts", "recap.ts"], { cwd });
  });
});
