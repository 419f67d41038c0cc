// The page of `heapfold DUMP`, on the demo dump.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNoSidewaysScroll, column, DEMO, json, open, PHONE, report, screenshot } from "./support.js";

const shop = report(DEMO);
const { classes } = json("histo", DEMO);

const background = (page) => page.evaluate(() => getComputedStyle(document.querySelector("section")).backgroundColor);
const overflowingTables = (page) =>
  page.locator(".scroller").evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).length);

test("the verdict is on the first screen", async (t) => {
  const page = await open(t, shop, { viewport: { width: 1100, height: 1024 } });
  const decision = page.locator("section:first-of-type .ruling strong");
  assert.equal(await decision.textContent(), shop.findings.flag.verdict);
  assert((await decision.boundingBox()).y < 600);
  await screenshot(page, "report", { fullPage: false });
  await screenshot(page, "desktop");
});

test("each bar of the waterfall starts where the last one ended", async (t) => {
  const page = await open(t, shop);
  const { before_bytes, plan } = json("whatif", DEMO);
  const [today, ...bars] = await Promise.all(
    (await page.locator("#plan .track span").all()).map((bar) => bar.boundingBox()),
  );
  const fixed = bars.pop();
  const totals = plan.filter((step) => step.total).map((step) => step.total.net_bytes);
  assert.equal(bars.length, totals.length);

  let edge = today.x + today.width;
  for (const [step, bar] of bars.entries()) {
    assert(Math.abs(bar.x + bar.width - edge) < 1);
    assert(Math.abs(bar.x - today.x - today.width * (1 - totals[step] / before_bytes)) < 1);
    edge = bar.x;
  }
  assert(Math.abs(fixed.x + fixed.width - edge) < 1);
});

test("sizes sort by their value, whatever their unit", async (t) => {
  const fields = (await open(t, shop)).locator("#fields");
  await fields.getByRole("button", { name: "fix frees" }).click();
  const largest = shop.findings.fields.toSorted((a, b) => b.intern_bytes - a.intern_bytes).slice(0, 5);
  assert.deepEqual(
    (await column(fields, 1)).slice(0, 5),
    largest.map((field) => field.owner),
  );

  await fields.getByRole("button", { name: "fix frees" }).click();
  assert.equal((await column(fields, 5))[0], "0 B");
  assert.equal(await fields.locator("[aria-sort=ascending]").textContent(), "fix frees");
});

test("a search finds rows that are folded away", async (t) => {
  const section = (await open(t, shop)).locator("#classes");
  await section.getByRole("searchbox").fill("LANG thread");
  const names = classes.map((row) => row.name).filter((name) => /lang/i.test(name) && /thread/i.test(name));
  assert(names.length > 1);
  assert.deepEqual(await column(section, 1), names.slice(0, 12));

  await section.getByRole("searchbox").fill("no such class");
  assert.equal(await section.getByRole("status").textContent(), `0 of ${classes.length} rows`);
});

test("the other waste is listed by owner, and found by kind", async (t) => {
  const section = (await open(t, shop)).locator("#waste");
  const { findings, kinds } = json("waste", DEMO);
  assert.equal(await section.locator(".bars li").count(), kinds.length);
  await section.getByRole("searchbox").fill("boxed-number");
  const owners = findings.filter((row) => row.kind === "boxed-number").map((row) => row.owner);
  assert(owners.length > 0);
  assert.deepEqual(await column(section, 1), owners.slice(0, 12));
});

test("a table is sorted, searched and unfolded by keyboard", async (t) => {
  const page = await open(t, shop);
  const section = page.locator("#classes");
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByRole("link", { name: "Classes" }).focus();
  await press("Enter", "Tab", "j", "Tab", "Tab", "Tab", "Enter", "Tab", "Tab", "Tab", "Space");
  const counts = classes.filter((row) => /j/i.test(row.name)).map((row) => row.instances);
  assert.deepEqual(
    await column(section, 2),
    counts.sort((a, b) => b - a).map((count) => count.toLocaleString("en")),
  );
});

test("every row and the total are there without the script", async (t) => {
  const section = (await open(t, shop, { javaScriptEnabled: false })).locator("#classes");
  assert.deepEqual(
    await column(section, 1),
    classes.map((row) => row.name),
  );
  assert.equal(
    await section.locator("tfoot td").nth(2).innerText(),
    shop.findings.dump.heap_bytes.toLocaleString("en"),
  );
  assert(await section.locator("input").isHidden());
});

test("the page fits a phone", async (t) => {
  const page = await open(t, shop, PHONE);
  await page.locator("#classes").getByRole("button", { name: /^Show/ }).tap();
  await assertNoSidewaysScroll(page);
  assert.equal(await overflowingTables(page), 0);
  await page.getByRole("button", { name: "Show fewer" }).tap();
  await page.evaluate(() => scrollTo(0, 0));
  await screenshot(page, "phone");
});

test("dark mode is for the screen, and paper has no controls", async (t) => {
  const page = await open(t, shop, { colorScheme: "dark" });
  assert.notEqual(await background(page), "rgb(255, 255, 255)");
  await screenshot(page, "dark");

  await page.setViewportSize({ width: 700, height: 1000 });
  await page.emulateMedia({ media: "print" });
  assert.equal(await background(page), "rgb(255, 255, 255)");
  assert.equal(await page.locator("nav, input").filter({ visible: true }).count(), 0);
  assert.equal(await overflowingTables(page), 0);
  await screenshot(page, "print");
});
