// The packed package on other runtimes, and in older versions of pi.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assistant, user } from "../support/entries.mjs";
import { mainJob } from "../support/main-job.mjs";
import { assertDialogsAreTheUsers, assertOnlyTheChosenRun } from "../support/chosen.mjs";
import { DIALOGS, assertAsksOverDialog } from "../support/dialogs.mjs";
import { assertLibraryWorks, project, succeeds, tarballs } from "../support/packed.mjs";
import { setUp } from "../support/pi.mjs";
import { startProvider } from "../support/provider.mjs";
import { assertNothingLeaks } from "../support/secrets.mjs";
import { piCommand, piPackage, scratch } from "../support/system.mjs";
import { bun, installed } from "./support.mjs";

async function assertPiWorks(t, command) {
  const extensions = [join(await project(t), "node_modules", "@piex-dev", "btw")];
  const { side } = await mainJob(t, { command, extensions });
  const pi = await setUp(t, { command, extensions, entries: [user("hi"), assistant("OLD REPLY")] });
  assert.deepEqual(await pi.run("-p", "/btw why?"), { stdout: "ok\n", stderr: "", code: 0 });
  await assertNothingLeaks(t, { command, hook: "before_provider_request" });
  await assertNothingLeaks(t, { command, hook: "context", redactorFirst: true });
  await assertOnlyTheChosenRun(t, { command });
  await assertDialogsAreTheUsers(t, { command });
  for (const kind of DIALOGS) await assertAsksOverDialog(t, kind, { command });
  return { side, pi };
}

test("the library on Bun", async (t) => assertLibraryWorks(bun, await project(t), await startProvider(t)));

for (const version of ["0.79", "0.80"]) {
  test(`pi ${version}: the main job, through pi; full says that the host is too old`, async (t) => {
    const { side, pi } = await assertPiWorks(t, piCommand(installed(`pi-${version}`)));
    assert.equal(side.route, "pi");
    assert.match((await pi.run("-p", "/btw --full why?")).stderr, /needs pi 0\.87 or later/);
  });
}

test("pi under Bun", (t) => assertPiWorks(t, [bun, piCommand()[1]]));

test("pi compiled by Bun", async (t) => {
  const directory = scratch(t);
  await succeeds(
    [bun, "build", "--compile", join(piPackage, "dist", "bun", "cli.js"), "--outfile", join(directory, "pi")],
    { cwd: directory },
  );
  cpSync(join(piPackage, "package.json"), join(directory, "package.json"));
  cpSync(join(piPackage, "dist", "modes", "interactive", "theme"), join(directory, "theme"), { recursive: true });
  await assertPiWorks(t, [join(directory, "pi")]);
});

test("publint and are-the-types-wrong find nothing", async (t) => {
  const main = tarballs(t).at(-1);
  await succeeds([installed(".bin", "publint"), "--strict", main]);
  await succeeds([installed(".bin", "attw"), main]);
});
