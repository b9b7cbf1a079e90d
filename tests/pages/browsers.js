// Opens pages, from disk or from a dashboard, in Chromium and in Firefox.

import assert from "node:assert/strict";
import { dirname } from "node:path";
import { after, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { LAUNCHERS, PATIENCE_MILLISECONDS } from "./launchers.js";

/** @import { Browser, Page } from "puppeteer-core" */
/** @typedef {{width?: number, height?: number, touch?: boolean, dark?: boolean, expected?: RegExp}} Device */
/** @typedef {(file: string, use: (page: Page) => Promise<void>, device?: Device) => Promise<void>} Visit */

/** @type {Device} */
export const PHONE = { width: 320, height: 640, touch: true };

const isServed = (/** @type {string} */ file) => file.startsWith("http://");

/** A new tab is slow to open, so a visit leaves its own for the next. @type {Map<Browser, Page>} */
const spareTabs = new Map();
/** @type {Map<string, Promise<Browser>>} */
const running = new Map();
after(() => Promise.allSettled([...running.values()].map(async (it) => (await it).close())));

/**
 * @param {keyof typeof LAUNCHERS} name
 * @param {Device} device
 */
async function newPage(name, { width = 1280, height = 720, touch = false, dark = false }) {
  // Firefox takes its theme only as it starts.
  const key = name === "Firefox" ? `${name} ${dark}` : name;
  const browser = running.get(key) ?? LAUNCHERS[name](dark);
  running.set(key, browser);
  const page = spareTabs.get(await browser) ?? (await (await browser).newPage());
  spareTabs.delete(await browser);
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  if (name === "Firefox") {
    await page.setViewport({ width, height });
  } else {
    await page.setViewport({ width, height, hasTouch: touch });
    const value = dark ? "dark" : "light";
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
  }
  return page;
}

/**
 * A visit fails if the page logs an error, opens a dialog or asks for anything outside its folder or server.
 * Errors that match `expected` are no fault.
 * @param {keyof typeof LAUNCHERS} name
 * @returns {Visit}
 */
function visitor(name) {
  return async (file, use, device = {}) => {
    const page = await newPage(name, device);
    const allowed = [
      isServed(file) ? `${new URL(file).origin}/` : pathToFileURL(dirname(file)).href,
      "data:",
    ];
    /** @type {string[]} */
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("dialog", (dialog) => dialog.dismiss().then(() => faults.push("a dialog opened")));
    page.on("request", (request) => {
      if (!allowed.some((start) => request.url().startsWith(start))) faults.push(request.url());
    });
    page.on("requestfailed", (request) => {
      if (!/ABORTED/.test(request.failure()?.errorText ?? "")) faults.push(request.url());
    });
    try {
      await open(page, file);
      await use(page);
      page.removeAllListeners("requestfailed");
      await page.goto("about:blank");
      for (const event of /** @type {const} */ (["console", "pageerror", "dialog", "request"]))
        page.removeAllListeners(event);
      spareTabs.set(page.browser(), page);
    } finally {
      if (spareTabs.get(page.browser()) !== page) await page.close();
      assert.deepEqual(
        faults.filter((fault) => !device.expected?.test(fault)),
        [],
      );
    }
  };
}

/**
 * Declares one test for each browser.
 * @param {string} promise
 * @param {(visit: Visit) => Promise<void>} body
 */
export function inEachBrowser(promise, body) {
  for (const name of /** @type {const} */ (["Chromium", "Firefox"])) {
    test(`${name}: ${promise}`, () => body(visitor(name)));
  }
}

/**
 * @param {Page} page
 * @param {string} file Or a dashboard's address.
 */
export async function open(page, file) {
  await page.goto(isServed(file) ? file : pathToFileURL(file).href);
  await ready(page);
}

/**
 * Clicks a link to a replay, and waits for that.
 * @param {Page} page
 * @param {string} link
 */
export async function follow(page, link) {
  await page.click(link);
  await page.waitForSelector("#clock");
  await ready(page);
}

/**
 * Puppeteer's own reload never ends in Firefox once a page has come from the back button's cache.
 * @param {Page} page
 */
export async function reload(page) {
  await page.evaluate(() => {
    document.body.id = "before";
    setTimeout(() => location.reload());
  });
  await page.waitForSelector("body:not(#before) main");
  await ready(page);
}

/**
 * Goes to another of the front end's pages, as a link to it would.
 * @param {Page} page
 * @param {Record<string, string>} choices
 */
export async function go(page, choices) {
  const change = (/** @type {string} */ hash) =>
    new Promise((resolve) => {
      addEventListener("hashchange", () => resolve(null), { once: true });
      location.hash = hash;
    });
  await page.evaluate(change, `${new URLSearchParams(choices)}`);
  await ready(page);
}

/**
 * Waits until the text of what matches fits a pattern.
 * @param {Page} page
 * @param {string} selector
 * @param {RegExp} pattern
 */
export async function shows(page, selector, pattern) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS / 4;
  while (Date.now() < deadline && !pattern.test(await text(page, selector))) await pause(50);
  assert.match(await text(page, selector), pattern);
  await ready(page);
}

/**
 * Waits until a page has read its data and drawn it.
 * @param {Page} page
 */
export async function ready(page) {
  await page.waitForFunction(
    () =>
      document.querySelector("h1")?.textContent && !document.querySelector('[aria-busy="true"]'),
  );
  await drawn(page);
}

/** @param {Page} page */
export function drawn(page) {
  return page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  });
}

/**
 * The text of each visible match, once the page has been drawn.
 * @param {Page} page
 * @param {string} selector
 */
export function texts(page, selector) {
  return page.evaluate(async (selector) => {
    await new Promise(requestAnimationFrame);
    const matches = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
    return matches.filter((match) => match.checkVisibility()).map((match) => match.innerText);
  }, selector);
}

/** @type {(page: Page, selector: string) => Promise<string>} */
export const text = async (page, selector) => (await texts(page, selector)).join("\n");

/**
 * @param {Page} page
 * @param {string} selector
 */
export function boxOf(page, selector) {
  return page.$eval(selector, (found) => {
    const { x, y, width, height } = found.getBoundingClientRect();
    return { x, y, width, height };
  });
}

/**
 * @param {Page} page
 * @param {string} keys Parted by spaces, such as "Home Shift+ArrowRight".
 */
export async function press(page, keys) {
  for (const chord of keys.split(" ")) {
    const key = /** @type {import("puppeteer-core").KeyInput} */ (chord.replace("Shift+", ""));
    if (key !== chord) await page.keyboard.down("Shift");
    await page.keyboard.press(key === "Space" ? " " : key);
    if (key !== chord) await page.keyboard.up("Shift");
  }
}

/**
 * Replaces a field's text by typing.
 * @param {Page} page
 * @param {string} selector
 * @param {string} typed
 */
export async function fill(page, selector, typed) {
  await page.click(selector, { count: 3 });
  await page.keyboard.press("Backspace");
  await page.keyboard.type(typed);
}

/**
 * Chooses from a list by an option's label.
 * @param {Page} page
 * @param {string} selector
 * @param {string} label
 */
export async function choose(page, selector, label) {
  const options = await page.$$eval(`${selector} option`, (all) =>
    all.map((it) => [it.label, it.value]),
  );
  const value = Object.fromEntries(options)[label];
  assert(value !== undefined, `${selector} has no option ${label}`);
  await page.select(selector, value);
  await ready(page);
}

/**
 * An image's own width, or 0 if it is broken. Images load only once they are in view.
 * @param {Page} page
 * @param {string} selector
 */
export async function imageWidth(page, selector) {
  const image = await (await page.waitForSelector(selector))?.toElement("img");
  assert(image);
  await image.scrollIntoView();
  await page.waitForFunction((it) => it.complete && it.currentSrc, {}, image);
  return image.evaluate((it) => it.naturalWidth);
}

/** @param {Page} page */
export function scrollsSideways(page) {
  return page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
}
