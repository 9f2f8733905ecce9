import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setUp } from "./support/pi.mjs";
import { write } from "./support/system.mjs";

const CLEAN = '{\n  "model": "mock/vendor/m3",\n  "thinkingLevel": "low"\n}\n';
const config = { models: ["m1", "vendor/m3"].map((id) => ({ id, reasoning: true })) };

async function session(t, options) {
  const pi = await setUp(t, { config, settings: { defaultThinkingLevel: "high" }, ...options });
  const rpc = pi.rpc();
  /** Asks with this btw.json, and gives the model and level that were used, then any warnings. */
  const askWith = async (content) => {
    write(pi.btwJson, content);
    const notices = await rpc.btw("why?");
    const { model, reasoning_effort } = pi.provider.requests.at(-1).body;
    return [`${model} ${reasoning_effort}`, ...notices.slice(0, -1)].join("\n");
  };
  return { ...pi, rpc, askWith, saved: () => readFileSync(pi.btwJson, "utf8") };
}

describe("btw.json", { concurrency: 3 }, () => {
  test("is read for every question, and a problem in it costs only itself", async (t) => {
    const { askWith } = await session(t);
    for (const [content, expected] of [
      [CLEAN, /^vendor\/m3 low$/],
      [{ model: "Mock/Vendor/M3", thinkingLevel: "max" }, /^vendor\/m3 high$/],
      [
        { model: "mock/vendor/m3", thinkingLevel: "hard" },
        /^vendor\/m3 high\nwarning: ~.*btw\.json: thinkingLevel cannot be "hard"; use one of off, minimal, low/,
      ],
      [
        { model: "mock/nope" },
        /^m1 high\n.*mock\/nope in btw\.json is not a model that pi knows\. Using the session's model, mock\/m1/,
      ],
      [{ model: "anthropic/claude-haiku-4-5" }, /^m1 high\n.*has no credentials/],
    ]) {
      assert.match(await askWith(content), expected);
    }
  });

  test("a file from 0.3.0, with every key that it had, works unchanged", async (t) => {
    const { askWith, saved, provider } = await session(t);
    const old = `{
  "$schema": "./btw.schema.json",
  // the cheap one
  "model": "mock/vendor/m3",
  "thinkingLevel": "low",
  "context": "full",
  "shortcut": "ctrl+alt+b",
}`;
    assert.equal(await askWith(old), "vendor/m3 low");
    assert.deepEqual([provider.requests[0].context, saved()], ["full", old]);
  });

  test("lives beside pi's agent directory, wherever that is", async (t) => {
    const pi = await setUp(t);
    pi.env.PI_CODING_AGENT_DIR = join(pi.home, "elsewhere");
    renameSync(pi.agent, pi.env.PI_CODING_AGENT_DIR);
    assert.deepEqual(await pi.run("-p", "/btw model mock/m2"), {
      stdout: "/btw model: mock/m2\n",
      stderr: "",
      code: 0,
    });
    assert.ok(existsSync(join(pi.home, "piex-dev", "btw", "btw.json")));
  });

  test("a setting is saved and reset from the command, and a wrong value saves nothing", async (t) => {
    const { rpc, saved } = await session(t);
    assert.deepEqual(await rpc.btw("thinking LOW"), ["info: /btw thinkingLevel: low"]);
    assert.deepEqual(await rpc.btw("model reset"), ["info: /btw model: the session's"]);
    assert.match((await rpc.btw("model mock/nope")).join(), /^error: mock\/nope is unknown/);
    assert.deepEqual(JSON.parse(saved()), { thinkingLevel: "low" });
  });
});
