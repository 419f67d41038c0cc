// The treemap of retained size, on the demo dump.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DEMO, json, open, PHONE, report, screenshot } from "./support.js";

const shop = report(DEMO);
const { suspects, total_bytes } = json("retained", DEMO);
const [largest] = suspects;
const inner = largest.children.find((child) => child.children.length > 0);

const firstRow = (page) => page.locator(".level code").first().textContent();
const area = async (locator) => {
  const { width, height } = await locator.boundingBox();
  return width * height;
};
const box = (page, branch) => page.locator(".map").getByTitle(branch.name).first();

test("a box's area is its share of the heap", async (t) => {
  const page = await open(t, shop);
  const whole = await area(page.locator(".map"));
  for (const suspect of suspects) {
    const share = (await area(box(page, suspect))) / whole;
    assert(Math.abs(share - suspect.retained_bytes / total_bytes) < 0.01, suspect.name);
  }
});

for (const [gesture, options] of [
  ["click", {}],
  ["tap", PHONE],
]) {
  test(`a ${gesture} on a box zooms in, and one on the trail zooms out`, async (t) => {
    const page = await open(t, shop, options);
    await box(page, inner)[gesture]({ position: { x: 10, y: 10 } });
    assert.equal(await firstRow(page), inner.children[0].name);
    assert.equal(await page.locator(".trail button").count(), 3);
    const share = (await area(box(page, inner.children[0]))) / (await area(page.locator(".map")));
    assert(Math.abs(share - inner.children[0].retained_bytes / inner.retained_bytes) < 0.02);
    await screenshot(page, `zoomed-by-${gesture}`, { fullPage: false });

    await page.getByRole("button", { name: "live heap" })[gesture]();
    assert((await firstRow(page)).startsWith(largest.name));
  });
}

test("Enter zooms in and Escape zooms out", async (t) => {
  const page = await open(t, shop);
  await page.locator(".level button").first().press("Enter");
  assert.equal(await firstRow(page), largest.children[0].name);
  await page.keyboard.press("Escape");
  assert((await firstRow(page)).startsWith(largest.name));
});

test("without the script the tree is an outline", async (t) => {
  const page = await open(t, shop, { javaScriptEnabled: false });
  await page.locator(".outline summary").first().click();
  assert(await page.locator(".outline").getByText(largest.name).first().isVisible());
  assert(await page.locator(".map").isHidden());
});
