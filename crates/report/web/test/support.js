// Runs the built command, and opens the page that it writes in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { browser } from "./browser.js";

const repository = resolve(import.meta.dirname, "../../../..");
const heapfold = process.env.HEAPFOLD ?? join(repository, "target/debug/heapfold");

export const DEMO = join(repository, "crates/cli/assets/shop.hprof.gz");
export const FIXTURES = join(repository, "crates/cli/tests/fixtures");
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
export const scratch = mkdtempDisposableSync(join(tmpdir(), "heapfold-web-"));

after(async () => {
  await browser.close();
  scratch.remove();
});

/** What a command prints with `--json`. */
export function json(...args) {
  return JSON.parse(execFileSync(heapfold, [...args, "--json"], { maxBuffer: 1 << 28 }));
}

let pagesWritten = 0;

/** Runs a command with `--html`, and returns the page's address with the command's JSON. */
export function report(...args) {
  const file = join(scratch.path, `${pagesWritten++}.html`);
  return { url: pathToFileURL(file).href, findings: json(...args, "--html", file) };
}

/** Opens a page. The test fails if it logs anything, throws, opens a dialog or requests anything but itself. */
export async function open(test, { url }, options = {}) {
  const page = await browser.newPage({ offline: true, ...options });
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

/** Saves a picture of the page in the folder `$SCREENSHOTS`, if that is set. */
export async function screenshot(page, name, options = { fullPage: true }) {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), ...options });
}

/** The texts of a table's column, from 1. */
export function column(section, number) {
  return section.locator(`tbody td:nth-child(${number})`).allTextContents();
}

export async function assertNoSidewaysScroll(page) {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
}
