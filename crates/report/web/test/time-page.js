// Prints how long a page takes from navigation until its scripts have run and it is painted. `bench/report` runs it.

import { pathToFileURL } from "node:url";
import { browser } from "./browser.js";

const times = [];
while (times.length < 5) {
  const page = await browser.newPage({ offline: true });
  await page.goto(pathToFileURL(process.argv[2]).href);
  const afterNextFrame = () =>
    new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  times.push(Math.round(await page.evaluate(afterNextFrame)));
  await page.close();
}
await browser.close();
console.log(`usable after ${times.join(", ")} ms`);
