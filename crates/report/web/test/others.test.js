// The pages of `log`, `diff` and `simulate`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertNoSidewaysScroll, column, FIXTURES, open, PHONE, report, screenshot } from "./support.js";

test("a log's page has its verdict and its course", async (t) => {
  const log = report("log", join(FIXTURES, "logs/jdk21-g1-turnover-gcstar.log"));
  const page = await open(t, log, PHONE);
  assert.equal(await page.locator(".ruling strong").textContent(), log.findings.verdict);
  const steps = (await page.locator(".plot .line").first().getAttribute("d")).match(/V/g);
  assert.equal(steps.length, log.findings.series.length);
  await assertNoSidewaysScroll(page);
  await screenshot(page, "log");
});

test("changes sort by their sign, and their bars part at zero", async (t) => {
  const diff = report("diff", ...[8, 25].map((jdk) => join(FIXTURES, `dumps/containers-${jdk}.hprof.gz`)));
  const page = await open(t, diff);
  await screenshot(page, "diff");
  const [shrunk, grown] = await Promise.all(
    ["gain", "loss"].map((tone) => page.locator(`.${tone} .track span`).first().boundingBox()),
  );
  assert(Math.abs(shrunk.x + shrunk.width - grown.x) < 1);

  const section = page.locator("#classes .grid").first();
  await section.getByRole("button", { name: "bytes" }).dblclick();
  const least = diff.findings.classes.reduce((a, b) => (b.bytes < a.bytes ? b : a));
  assert((await column(section, 1))[0].startsWith(least.name));
});

test("a simulation's page draws the heap with and without the flag", async (t) => {
  const simulation = report(..."simulate --strings 20000 --length 20 --distinct 50 --die-young 50% --sweep".split(" "));
  const page = await open(t, simulation);
  const [without, shared] = await Promise.all(
    (await page.locator(".plot .area").all()).map((area) => area.boundingBox()),
  );
  assert(shared.height < without.height);
  assert.equal((await column(page.locator("#thresholds"), 1)).length, simulation.findings.sweep.length);
  await screenshot(page, "simulate");
});
