// A scratch folder for one file of tests, in which the binary named by RUNNER runs.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const HOSTILE = "<img src=x onerror=alert(1)>";

const RUNNER = resolve(
  process.env.RUNNER ?? join(import.meta.dirname, "../../target/debug/runner"),
);
const folder = mkdtempSync(join(tmpdir(), "runner-pages-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** @param {string} name */
export function path(name) {
  return join(folder, name);
}

/**
 * @param {string} name
 * @param {string} text
 */
export function write(name, text) {
  mkdirSync(dirname(path(name)), { recursive: true });
  writeFileSync(path(name), text);
}

/**
 * Returns what it printed, having checked its exit code.
 * @param {string[]} words
 */
export function run(words, code = 0) {
  const { status, stdout, stderr } = spawnSync(RUNNER, words, { cwd: folder, encoding: "utf8" });
  assert.equal(status, code, `runner ${words.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/**
 * Writes a replay, and returns its path.
 * @param {string} name
 * @param {string} task
 * @param {string} [answer] Default: the built-in solver's.
 */
export function replayOf(name, task, answer, code = 0) {
  write(`${name}.txt`, task);
  if (answer === undefined) run(["solve", `${name}.txt`, "--output", `${name}.sol`]);
  else write(`${name}.sol`, answer);
  run(["show", `${name}.txt`, `${name}.sol`, "--output", `${name}.html`], code);
  return path(`${name}.html`);
}
