import assert from "node:assert/strict";
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { setUp } from "./support/pi.mjs";
import { root, write } from "./support/system.mjs";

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
  test("is read for every question, as people save and type it", async (t) => {
    const { askWith } = await session(t);
    for (const content of [
      CLEAN,
      `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
      Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
      '// 便宜的模型\n{ "model": " mock / vendor/m3 ", /* why */ "thinkingLevel": "Low", "mine": [1], }',
      "{ Model: 'Mock/Vendor/M3', thinking_level: 'LOW' }",
    ]) {
      assert.equal(await askWith(content), "vendor/m3 low", String(content));
    }
    for (const content of ["", " \n", "null", "{}", '{ "model": null, "thinkingLevel": "" }'])
      assert.equal(await askWith(content), "m1 high", content);
    assert.equal(await askWith({ thinkingLevel: "max" }), "m1 high", "clamped");
  });

  test("a problem is named, and costs only itself", async (t) => {
    const { askWith } = await session(t);
    for (const [content, expected] of [
      [
        { model: "mock/vendor/m3", thinkingLevel: "hard" },
        /^vendor\/m3 high\nwarning: ~.*btw\.json: thinkingLevel cannot be "hard"; use one of off, minimal, low/,
      ],
      [{ model: 5, thinkingLevel: "low" }, /^m1 low\n.*model cannot be 5; use provider\/id/],
      [{ thinking: "low" }, /did you mean thinkingLevel/],
      [
        { model: "mock/nope" },
        /^m1 high\n.*mock\/nope in btw\.json is not a model that pi knows\. Using the session's model, mock\/m1/,
      ],
      [{ model: "anthropic/claude-haiku-4-5" }, /^m1 high\n.*has no credentials/],
      ['{\n"model"："mock/m1" }', /not valid JSON.*line 2/],
      ["[]", /must hold an object/],
      [" ".repeat(300_000), /256 KiB/],
      ["[".repeat(100_000), /nesting/],
    ]) {
      assert.match(await askWith(content), expected);
    }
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

  test("saving keeps comments, unknown keys and a symlink", async (t) => {
    const { rpc, home, btwJson, saved } = await session(t);
    mkdirSync(dirname(btwJson), { recursive: true });
    symlinkSync(
      write(
        join(home, "dotfiles", "btw.json"),
        '{\n  // cheap\n  "model": "mock/m1",\n  "context": "full", // for now\n  "mine": 1\n}\n',
      ),
      btwJson,
    );
    assert.deepEqual(await rpc.btw("thinking LOW"), ["info: /btw thinkingLevel: low"]);
    assert.deepEqual(await rpc.btw("context reset"), ["info: /btw context: auto"]);
    assert.deepEqual(await rpc.btw("model reset"), ["info: /btw model: the session's"]);
    assert.equal(
      saved(),
      '{\n  // cheap\n  "model": null,\n  "context": null, // for now\n  "mine": 1,\n  "thinkingLevel": "low"\n}\n',
    );
    assert.ok(lstatSync(btwJson).isSymbolicLink());
  });

  test("a file that cannot be parsed, or a wrong value, saves nothing", async (t) => {
    const { rpc, btwJson, saved } = await session(t);
    write(btwJson, '{ "model": ');
    assert.match((await rpc.btw("thinking low")).join(), /^error: .*not valid JSON.*Nothing was saved/);
    assert.equal(saved(), '{ "model": ');
    write(btwJson, CLEAN);
    assert.match((await rpc.btw("thinking hard")).join(), /^error: thinkingLevel cannot be "hard"/);
    assert.match((await rpc.btw("model mock/nope")).join(), /^error: mock\/nope is unknown/);
    assert.equal(saved(), CLEAN);
  });

  test("a model whose id has spaces or is not ASCII can be chosen", async (t) => {
    const { rpc } = await session(t, { config: { models: [{ id: "m1" }, { id: "通义 千问" }] } });
    assert.deepEqual(await rpc.btw("model mock/通义 千问"), ["info: /btw model: mock/通义 千问"]);
  });

  test("words that only start like a setting are a question", async (t) => {
    const { rpc, provider } = await session(t);
    for (const [args, question = args] of [
      ["model names are confusing, why?"],
      ["context switching?"],
      ["model 是什么"],
      ["clear the cache how"],
      ["-- thinking low", "thinking low"],
      ["--fresh -- clear", "clear"],
    ]) {
      assert.deepEqual(await rpc.btw(args), ["info: ok"]);
      assert.ok(provider.requests.at(-1).prompt.endsWith(`<question>\n${question}\n</question>`), args);
    }
  });

  test("every value that the JSON Schema lists is accepted", async (t) => {
    const { askWith } = await session(t);
    const { properties } = JSON.parse(readFileSync(join(root, "btw.schema.json"), "utf8"));
    for (const key of ["thinkingLevel", "context", "shortcut"]) {
      for (const value of properties[key].enum ?? properties[key].examples)
        assert.doesNotMatch(await askWith({ [key]: value }), /warning/);
    }
  });
});
