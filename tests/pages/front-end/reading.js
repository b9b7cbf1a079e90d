// Reads the front end's tables and charts as a viewer does, and words figures as it should.

import { press, ready, text, texts } from "../browsers.js";

/** @import { Page } from "puppeteer-core" */

/** @type {(page: Page, table: string, name: string) => Promise<string[]>} */
export const column = (page, table, name) => texts(page, `#${table} td[data-label="${name}"]`);

/** @type {(page: Page, table: string, row: string, name: string) => Promise<string>} */
export const cell = (page, table, row, name) =>
  text(page, `#${table} tr[data-key="${row}"] [data-label="${name}"]`);

/** @type {(page: Page, holder: string, name: string) => Promise<string>} */
export const fact = (page, holder, name) => text(page, `${holder} .facts [data-key="${name}"] dd`);

/** @type {(page: Page, table: string, name: string) => Promise<void>} */
export async function sortBy(page, table, name) {
  await page.click(`xpath///*[@id="${table}"]//th/button[normalize-space()="${name}"]`);
  await ready(page);
}

/**
 * Presses keys on a control.
 * @type {(page: Page, selector: string, keys: string) => Promise<void>}
 */
export async function pressOn(page, selector, keys) {
  await page.$eval(selector, (found) => /** @type {HTMLElement} */ (found).focus());
  await press(page, keys);
}

/** @type {(page: Page, holder: string, keys: string) => Promise<string>} */
export async function readingAfter(page, holder, keys) {
  await pressOn(page, `${holder} svg`, keys);
  return text(page, `${holder} .reading`);
}

/** @type {(page: Page, holder: string, axis?: string) => Promise<string[]>} */
export const axisLabels = (page, holder, axis = ":not(.across)") =>
  page.$$eval(`${holder} svg text${axis}`, (all) => all.map((it) => it.textContent ?? ""));

export const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(2)}%`;
export const gain = (/** @type {number} */ ratio) =>
  (ratio > 1 ? "+" : ratio < 1 ? "−" : "") + percent(Math.abs(ratio - 1));
export const grouped = (/** @type {number} */ number) =>
  number.toLocaleString("en", { maximumFractionDigits: 2 });
