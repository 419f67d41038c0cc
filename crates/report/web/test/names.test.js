// A name from a dump stays text.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertNoSidewaysScroll, DEMO, open, PHONE, report, scratch } from "./support.js";

const MARKUP = `</script><!--<img src=x onerror=alert(1)>"'|&amp;`;

/** The demo dump with some of its symbols replaced. A record is a tag, a time, a length and a body. */
function renamed(symbols) {
  const dump = gunzipSync(readFileSync(DEMO));
  const parts = [dump.subarray(0, dump.indexOf(0) + 13)];
  for (let start = parts[0].length, end; start < dump.length; start = end) {
    end = start + 9 + dump.readUInt32BE(start + 5);
    const symbol = dump[start] === 1 && symbols.get(dump.toString("latin1", start + 17, end));
    const record = symbol
      ? Buffer.concat([dump.subarray(start, start + 17), Buffer.from(symbol)])
      : dump.subarray(start, end);
    record.writeUInt32BE(record.length - 9, 5);
    parts.push(record);
  }
  const path = join(scratch.path, "<img src=x>.hprof");
  writeFileSync(path, Buffer.concat(parts));
  return path;
}

test("markup, escapes and long names are shown as they are", async (t) => {
  const symbols = [
    ["category", `${MARKUP}\x1b[2J\u202e`],
    ["region", "r".repeat(60_000)],
    ["com/shop/Product", `P${MARKUP}`],
  ];
  const page = await open(t, report(renamed(new Map(symbols))), PHONE);
  for (const section of ["#plan", "#fields"]) {
    assert((await page.locator(section).textContent()).includes(String.raw`.${MARKUP}\u{1b}[2J\u{202e}`), section);
  }
  for (const section of ["#classes", "#waste", ".map"]) {
    assert((await page.locator(section).textContent()).includes(MARKUP.replace("/", ".")), section);
  }
  assert.equal(await page.locator("img").count(), 0);
  await assertNoSidewaysScroll(page);
});
