import assert from "node:assert/strict";
import { test } from "node:test";
import { mainJob } from "./support/main-job.mjs";
import { APIS } from "./support/protocols.mjs";

for (const api of APIS) {
  test(`a side question is answered in the panel and leaves no trace: ${api}`, async (t) => {
    const { side } = await mainJob(t, { api });
    assert.equal(side.route, "direct");
  });
}
