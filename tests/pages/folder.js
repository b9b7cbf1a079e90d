// A scratch folder for one file of tests, in which the binary named by RUNNER runs.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const HOSTILE = "<img src=x onerror=alert(1)>";

const RUNNER = resolve(
  process.env.RUNNER ?? join(import.meta.dirname, "../../target/debug/runner"),
);
const folder = mkdtempSync(join(tmpdir(), "runner-pages-"));
/** @type {import("node:child_process").ChildProcess[]} */
const started = [];
process.on("exit", () => {
  for (const child of started) child.kill("SIGKILL");
  rmSync(folder, { recursive: true, maxRetries: 5 });
});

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
export function run(words, code = 0, cwd = folder) {
  const { status, stdout, stderr } = spawnSync(RUNNER, words, { cwd, encoding: "utf8" });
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

const split = (/** @type {string | string[]} */ words) =>
  typeof words === "string" ? words.split(" ") : words;

/** A folder of its own, with these files. */
export class Contest {
  static #count = 0;
  #name = `contest-${++Contest.#count}`;

  /** @param {Record<string, string>} files */
  constructor(files) {
    this.write(files);
  }

  /**
   * Tasks that hold the features N and M, with M going round 0, 1 and 2. The solver is `solver.sh`,
   * and an answer is its own score.
   * @param {number} count
   * @param {string} keys They end the kind's table.
   */
  static ofNumbers(count, keys) {
    const tasks = Array.from({ length: count }, (_, at) => [
      `in/${at}.txt`,
      `${100 * (at + 1)} ${at % 3}\n`,
    ]);
    return new Contest({
      ...Object.fromEntries(tasks),
      "runner.toml": `directory = "in"\nsolutions = "best"\ncores = 2\n[kind.ahc]\ntasks = "*.txt"\nfeatures = "N M"
judge = "sh judge.sh {answer}"\nscore = 'Score = (\\S+)'\ninvalid = 'Score = no'\n${keys.includes("solvers") ? "" : 'solver = "sh solver.sh"'}\n${keys}\n`,
      "judge.sh": "read a < $1; echo Score = $a",
    });
  }

  /** @param {string} name */
  path(name) {
    return path(join(this.#name, name));
  }

  /** @param {Record<string, string>} files */
  write(files) {
    for (const [name, text] of Object.entries(files)) write(join(this.#name, name), text);
  }

  /** @param {string | string[]} words A text is split at its spaces. */
  run(words, code = 0) {
    return run(split(words), code, this.path(""));
  }

  /**
   * A run of a script that has the task's features as `n` and `m`.
   * @param {string} name
   * @param {string} script
   */
  solve(name, script, code = 0, flags = "") {
    this.write({ "solver.sh": `read n m\n${script}\n` });
    return this.run(["--name", name, ...flags.split(" ").filter(Boolean)], code);
  }

  /**
   * The lines of one type that a command prints with `--json`.
   * @param {string} words
   * @param {string} type
   * @returns {any[]}
   */
  json(words, type, code = 0) {
    const lines = this.run(`${words} --json`, code).trim().split("\n");
    return lines.map((line) => JSON.parse(line)).filter((line) => line.type === type);
  }

  /** Writes a report, and returns the path of its page. */
  report(flags = "", code = 0, output = "site") {
    this.run(`report --output ${output} ${flags}`.trim(), code);
    return this.path(`${output}/index.html`);
  }

  /**
   * Starts a command, which does not keep the tests from ending.
   * @param {string | string[]} words
   */
  start(words, prints = false) {
    const child = spawn(RUNNER, split(words), {
      cwd: this.path(""),
      stdio: ["ignore", prints ? "pipe" : "ignore", "ignore"],
    });
    started.push(child);
    child.unref();
    return child;
  }

  /** Starts a dashboard, and returns its address. */
  async dashboard() {
    const { stdout } = this.start("dashboard --json", true);
    assert(stdout);
    const [line] = await once(createInterface(stdout), "line");
    stdout.destroy();
    return /** @type {string} */ (JSON.parse(line).url);
  }
}

/**
 * Makes a value when it is first needed, and shares it among the tests.
 * @template Value
 * @param {() => Value} make
 * @returns {() => Value}
 */
export function shared(make) {
  /** @type {[Value] | undefined} */
  let made;
  return () => {
    made ??= [make()];
    return made[0];
  };
}
