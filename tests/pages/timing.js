// The browser of scripts/bench/dashboard.py. It answers each line of JSON with the seconds that it
// took to `open` an address and draw it, or to `wait` until the page holds a text.

import { createInterface } from "node:readline";
import { LAUNCHERS } from "./launchers.js";

const browser = await LAUNCHERS.Chromium();
process.on("SIGTERM", () => browser.close().finally(() => process.exit()));
const [page] = await browser.pages();
await page.setViewport({ width: 1280, height: 900 });

for await (const line of createInterface(process.stdin)) {
  const { open, wait } = JSON.parse(line);
  if (open) await page.goto("about:blank");
  const began = performance.now();
  if (open?.startsWith("http")) {
    await page.goto(open);
    await page.waitForSelector('main[aria-busy="false"] .card:not(#problem)');
    await page.evaluate(
      () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))),
    );
  } else if (wait) {
    const holds = (/** @type {string} */ text) =>
      document.querySelector("main")?.textContent?.includes(text);
    await page.waitForFunction(holds, { polling: 50 }, wait);
  }
  console.log((performance.now() - began) / 1000);
}
await browser.close();
