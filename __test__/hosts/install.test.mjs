// Each way to install, outside the checkout, ending in a real answer.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, globSync, readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { localBinary } from "../../native.js";
import { PLATFORMS, pack } from "../../scripts/pack.mjs";
import { mainJob } from "../support/main-job.mjs";
import { succeeds, tarballs } from "../support/packed.mjs";
import { setUp } from "../support/pi.mjs";
import { root, run, scratch, write } from "../support/system.mjs";
import { until } from "../support/wait.mjs";
import { freePort, installed, manage, pathWithoutCargo } from "./support.mjs";

function serve(t, [program, ...args]) {
  const child = spawn(program, args, { stdio: "ignore" });
  t.after(() => child.kill());
}

/** A registry on loopback with no uplink, and the environment that points npm at it alone. */
async function startRegistry(t) {
  const [directory, port] = [scratch(t), await freePort()];
  const url = `http://127.0.0.1:${port}/`;
  const config = { storage: directory, max_body_size: "20mb", packages: { "**": { access: "$all", publish: "$all" } } };
  serve(t, [
    installed(".bin", "verdaccio"),
    "--config",
    write(join(directory, "config.json"), config),
    "--listen",
    url,
  ]);
  await until(() => fetch(`${url}-/ping`).catch(() => false));
  const npmrc = write(
    join(directory, "npmrc"),
    `registry=${url}\n//127.0.0.1:${port}/:_authToken=none\nignore-scripts=true\nprefer-online=true\naudit=false\n`,
  );
  const env = { PATH: await pathWithoutCargo(t), npm_config_userconfig: npmrc };
  const publish = async (version) => {
    for (const tarball of tarballs(t, version))
      await succeeds(["npm", "publish", tarball, "--registry", url], {
        cwd: directory,
        env: { ...env, HOME: directory },
      });
  };
  return { env, publish, url };
}

/** The committed tree, served by git. */
async function startGit(t) {
  const [directory, port] = [scratch(t), await freePort()];
  await succeeds(["git", "clone", "--quiet", "--bare", root, join(directory, "piex", "btw.git")]);
  const daemon = join((await succeeds(["git", "--exec-path"])).trim(), "git-daemon");
  serve(t, [daemon, "--export-all", "--listen=127.0.0.1", `--port=${port}`, `--base-path=${directory}`]);
  const url = `git://127.0.0.1:${port}/piex/btw.git`;
  await until(async () => (await run(["git", "ls-remote", url])).code === 0);
  return `git:${url}`;
}

test("pi install npm:, with no cargo and no scripts; then update, /reload and remove", async (t) => {
  const registry = await startRegistry(t);
  await registry.publish("0.3.0");
  const source = "npm:@piex-dev/btw";
  const pi = await mainJob(t, {
    extensions: [],
    env: registry.env,
    btw: "{} // mine",
    install: (pi) => manage(pi, "install", source),
  });
  const binaries = () => globSync("npm/node_modules/@piex-dev/*/*.node", { cwd: pi.agent }).join();

  await registry.publish("0.3.1");
  await manage(pi, "update", "--extensions");
  assert.match(binaries(), /btw-0\.3\.1\.node$/);
  await pi.terminal.submit("/reload ");
  await pi.terminal.sees("Reloaded");
  pi.provider.script.push("after the update");
  await pi.terminal.submit("/btw again?");
  await pi.terminal.sees("after the update");
  if (process.platform === "linux")
    assert.match(readFileSync(`/proc/${pi.terminal.pty.pid}/maps`, "utf8"), /btw-0\.3\.1\.node/);

  await manage(pi, "remove", source);
  assert.deepEqual([binaries(), readFileSync(pi.btwJson, "utf8")], ["", "{} // mine"]);
});

test("the main package is published only once every binary can be installed", async (t) => {
  const registry = await startRegistry(t);
  const dist = scratch(t);
  const binary = write(join(dist, "any.node"), "");
  pack(Object.fromEntries(PLATFORMS.map(({ name }) => [name, binary])), dist);
  // In front of the registry, it keeps one binary back at first, as npm does while it scans.
  const seen = [];
  const scanner = createServer((request, response) => {
    const { method, url, headers } = request;
    const isHeldBack = /darwin-x64.*tgz$/.test(url) && !seen.includes("held back");
    if (isHeldBack || method === "PUT" || url.endsWith("tgz")) seen.push(isHeldBack ? "held back" : `${method} ${url}`);
    if (isHeldBack) return response.writeHead(404).end();
    const onward = forward(new URL(url, registry.url), { method, headers });
    request.pipe(onward).on("response", (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
  }).listen(0, "127.0.0.1");
  await once(scanner, "listening");
  t.after(() => scanner.close().closeAllConnections());
  const address = `//127.0.0.1:${scanner.address().port}/`;
  const npmrc = write(join(dist, "npmrc"), `registry=http:${address}\n${address}:_authToken=none\n`);
  const env = { PATH: registry.env.PATH, HOME: dist, npm_config_userconfig: npmrc };
  const publish = () => succeeds([process.execPath, join(root, "scripts", "publish.mjs"), dist], { env });

  await publish();
  assert.match(seen.join("\n"), /held back[^]*GET \S*darwin-x64\S*tgz[^]*PUT \/@piex-dev%2fbtw$/i);
  assert.equal((await publish()).match(/already published/g).length, PLATFORMS.length + 1);
});

test("pi install git: builds from source, without devDependencies", async (t) => {
  const source = await startGit(t);
  const toolchain = {
    ...process.env,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
  };
  const install = (pi) => manage({ ...pi, env: { ...toolchain, ...pi.env } }, "install", source);
  const { agent } = await mainJob(t, { extensions: [], install });
  const [clone] = globSync("git/**/Cargo.toml", { cwd: agent }).toSorted((a, b) => a.length - b.length);
  assert.ok(!existsSync(join(agent, clone, "..", "node_modules", "typescript")));
});

test("pi install git: without cargo says that it is needed, and so does /btw", async (t) => {
  const pi = await setUp(t, { extensions: [], env: { PATH: await pathWithoutCargo(t) } });
  await manage(pi, "install", await startGit(t));
  assert.match((await pi.run("-p", "/btw why?")).stderr, /no working binary.*Install cargo/);
});

test("pi install ./path", async (t) => {
  const copy = scratch(t);
  await succeeds(["git", "clone", "--quiet", root, copy]);
  copyFileSync(localBinary, join(copy, basename(localBinary)));
  await mainJob(t, { extensions: [], install: (pi) => manage({ ...pi, cwd: copy }, "install", "./") });
});
