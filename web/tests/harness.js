// Runs the binary named by RUNNER in a scratch folder, and opens what it writes in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

export const HOSTILE = "<img src=x onerror=alert(1)>";

const RUNNER = resolve(
  process.env.RUNNER ?? join(import.meta.dirname, "../../target/debug/runner"),
);
const CHROMIUM =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();

export async function startHarness() {
  const folder = mkdtempSync(join(tmpdir(), "runner-pages-"));
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  return {
    /** @type {(name: string) => string} */
    path: (name) => join(folder, name),

    /** @type {(name: string, text: string) => void} */
    write(name, text) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    },

    /** @type {(words: string[], code?: number) => string} */
    run(words, code = 0) {
      const { status, stdout, stderr } = spawnSync(RUNNER, words, {
        cwd: folder,
        encoding: "utf8",
      });
      assert.equal(status, code, `runner ${words.join(" ")}\n${stdout}${stderr}`);
      return stdout;
    },

    /**
     * Fails if the page logs an error, opens a dialog or asks for anything outside the folder.
     * @param {string} name
     * @param {(page: Page) => Promise<void>} use
     * @param {BrowserContextOptions} options
     * @param {RegExp} [expected] The errors that are no fault.
     */
    async visit(name, use, options = {}, expected) {
      const page = await browser.newPage({ offline: true, ...options });
      /** @type {string[]} */
      const faults = [];
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("dialog", (dialog) => dialog.dismiss().then(() => faults.push("a dialog opened")));
      page.on("requestfailed", (request) => {
        if (request.failure()?.errorText !== "net::ERR_ABORTED") faults.push(request.url());
      });
      page.on("request", (request) => {
        if (!request.url().startsWith(pathToFileURL(folder).href)) faults.push(request.url());
      });
      try {
        await page.goto(pathToFileURL(join(folder, name)).href);
        await ready(page);
        await use(page);
      } finally {
        await page.close();
        assert.deepEqual(
          faults.filter((fault) => !expected?.test(fault)),
          [],
        );
      }
    },

    async stop() {
      await browser.close();
      rmSync(folder, { recursive: true });
    },
  };
}

/**
 * Waits until a page has read its data and drawn it.
 * @param {Page} page
 */
export async function ready(page) {
  await page.locator("h1:not(:empty)").waitFor();
  await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  });
}

/** @param {Page} page */
export function scrollsSideways(page) {
  return page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
}
