// Finds and starts Chromium and Firefox.

import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";

/** @type {(variable: string, names: string) => string} */
const program = (variable, names) =>
  process.env[variable] ??
  execFileSync("sh", ["-c", `for name in ${names}; do command -v $name && break; done`])
    .toString()
    .trim();

/** Ample even on a crowded machine. */
export const PATIENCE_MILLISECONDS = 120_000;

export const LAUNCHERS = {
  Chromium: () =>
    puppeteer.launch({
      executablePath: program("CHROMIUM", "chromium"),
      timeout: PATIENCE_MILLISECONDS,
      args: ["--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
    }),
  Firefox: (/** @type {boolean} */ dark) =>
    puppeteer.launch({
      browser: "firefox",
      executablePath: program("FIREFOX", "firefox-esr firefox"),
      timeout: PATIENCE_MILLISECONDS,
      extraPrefsFirefox: { "layout.css.prefers-color-scheme.content-override": dark ? 0 : 1 },
    }),
};
