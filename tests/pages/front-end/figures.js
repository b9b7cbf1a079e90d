// Histories on which a page could easily disagree with the commands. Each must show their figures.

import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { go, inEachBrowser, open, text, texts } from "../browsers.js";
import { Contest, shared } from "../folder.js";
import { axisLabels, cell, column, fact, gain, grouped, percent, readingAfter } from "./reading.js";

/** @import { Page } from "puppeteer-core" */

/**
 * Each makes a history, and returns its report with the checks on that.
 * @type {Record<string, () => Promise<[string, (page: Page) => Promise<void>]>>}
 */
const HISTORIES = {
  async "valid zeros, in one run and in both, and then a merge of better answers"() {
    const contest = Contest.ofNumbers(8, 'goal = "max"');
    contest.solve("one", "echo $((n > 100 ? 100 : 0))");
    contest.solve("two", "echo $((n > 300 ? 100 : 0))");
    contest.write({ "theirs/7.txt.sol": "125" });
    contest.run("merge theirs");
    const [{ totals }] = contest.json("compare one two", "pair");
    const listed = contest.json("history", "run").map((run) => percent(run.totals[0].total));
    assert.deepEqual(listed, ["97.50%", "72.50%"]);
    return [
      contest.report(),
      async (page) => {
        const [one, two] = totals.map((/** @type {any} */ it) => percent(it.total));
        assert.match(await text(page, "#verdict .totals"), new RegExp(`^${two} against ${one}`));
        const shown = await column(page, "runs", "Share of the best");
        assert.deepEqual(shown.map((it) => it.split("\n")[0]).reverse(), listed);
        await go(page, { page: "compare" });
        assert.deepEqual((await texts(page, "#worst h3")).slice(0, 3), ["1.txt", "2.txt", "7.txt"]);
      },
    ];
  },

  async "a best cost of 0, scores of both signs, several seeds and a new judge"() {
    const contest = Contest.ofNumbers(2, 'goal = "min"');
    contest.solve("one", "echo $((m ? 10 : 0))");
    contest.solve("two", "echo $((m ? -10 : 90))");
    const shares = contest.json("scores --run two", "task").map((task) => percent(task.relative));
    const index = contest.report();
    const twice = "[ -e once ] && echo -40 || { : > once; echo -20; }";
    contest.solve("seeds", twice, 0, "--only 1.txt --repeat 2 --cores 1");
    contest.write({ "judge.sh": "read a < $1; echo Score = $((a - 1))" });
    const later = contest.report("", 0, "site/later");
    return [
      index,
      async (page) => {
        await go(page, { page: "compare", feature: " " });
        assert.deepEqual(await column(page, "pairs", "Of the best"), shares);
        assert.deepEqual(shares, ["1.10%", "100.00%"]);
        const dots = await page.$$eval("#where .dot", (all) =>
          all.map((dot) => dot.classList.contains("win")),
        );
        assert.deepEqual(dots, [false, true]);

        await open(page, later);
        assert.match(await readingAfter(page, ".kept", "End"), /^The judge changed.*total -42$/);
        await go(page, { page: "task", task: "1.txt" });
        assert.equal(await readingAfter(page, "#attempts", "End"), "seeds: -40, its best seed");
      },
    ];
  },

  async "answers that were deleted, found again and spoilt; a task that gains and fails"() {
    const contest = Contest.ofNumbers(3, 'goal = "min"');
    contest.solve("good", "echo 600");
    for (const task of [0, 1, 2]) rmSync(contest.path(`best/${task}.txt.sol`));
    contest.solve("poor", "echo 1089");
    contest.solve("again", "echo 639; exit $((m == 2))", 1);
    contest.write({ "best/0.txt.sol": "no" });
    rmSync(contest.path("best/1.txt.sol"));
    const [{ improved, failed }, [{ sum }]] = [
      contest.json("history", "run")[2],
      contest.json("scores", "total", 1),
    ];
    return [
      contest.report("", 1),
      async (page) => {
        const [run, loss] = await texts(page, ".gained");
        assert.match(run, new RegExp(`^again: ${improved} improved, ${failed} failed`));
        assert.equal(loss, "Answers lost: 2 gone or invalid");
        assert.equal(await fact(page, ".kept", "Total"), `${grouped(sum)}\nlower is better`);
        assert((await readingAfter(page, ".kept", "End")).includes(`total ${grouped(sum)},`));
        await go(page, { page: "tasks" });
        assert.match(await cell(page, "tasks", "1.txt", "Last gain"), /1,089 → 639$/);
      },
    ];
  },

  async "a run that was killed after a gain"() {
    const contest = Contest.ofNumbers(1, 'goal = "max"');
    contest.solve("first", "echo 5");
    contest.write({ slow: "echo 9 > $1; sleep 600" });
    const running = contest.start(["--name", "slow", "--solver", "sh slow {answer}"]);
    while (contest.json("history", "run").at(-1).improved !== 1) await pause(100);
    const during = contest.report("", 0, "site/during");
    running.ref();
    running.kill("SIGKILL");
    await once(running, "exit");
    return [
      contest.report(),
      async (page) => {
        assert.match(await text(page, ".gained"), /^slow \(unfinished\): 1 improved, \+4/);
        await go(page, { page: "tasks" });
        assert.match(await cell(page, "tasks", "0.txt", "Found by"), /^slow \(unfinished\)/);
        await open(page, during);
        assert.match(await text(page, ".gained"), /^slow \(running\): 1 improved/);
      },
    ];
  },

  async "crashes wherever M is 2, which void the run, and one trial over time"() {
    const contest = Contest.ofNumbers(12, 'goal = "max"\non_failure = "run"');
    contest.solve("old", "echo '[DATA] steps = 7' >&2; echo $n");
    contest.solve(
      "new",
      "[ $n = 1200 ] && sleep 9; [ $m != 2 ] && echo $((n * 104 / 100))",
      1,
      "--minutes 0.02",
    );
    const groups = contest.json("compare old new --by M", "group");
    const [{ warnings }] = contest.json("compare old new", "pair");
    return [
      contest.report(),
      async (page) => {
        assert.match(
          await text(page, "#verdict"),
          /^new is worse than old\s+void \(4 failed\).*One failure voids/s,
        );
        assert.equal(await text(page, "#verdict .caveats"), `They had ${warnings[0]}.`);
        assert.equal(await text(page, "#runs .caveats"), "unequal budgets");
        await go(page, { page: "compare" });
        assert.equal(await page.$eval("select#feature", (list) => list.value), "M");
        assert.deepEqual(
          await column(page, "groups-table", "Gain"),
          groups.map((group) => gain(group.mean.ratio)),
        );
        assert((await axisLabels(page, "#where")).includes("failed"));
        assert.deepEqual((await texts(page, "#worst header strong")).slice(0, 2).sort(), [
          "crashed",
          "over time",
        ]);
        assert.equal(await text(page, '#worst [data-key="2.txt"] .features'), "M=2 N=300");
      },
    ];
  },

  async "purchases after a plain run, against a table, and an invalid one"() {
    const contest = new Contest({
      "tasks/a.desc": "(0,0),(6,0),(6,1),(0,1)#(0,0)##",
      "rich/a.sol": "FDDD",
      "rich/a.buy": "F",
      "rival.csv": "task,time\na,9\n",
    });
    contest.run(["--directory", "tasks", "--name", "plain", "--solver", "echo ZZZZZZDDDD"]);
    contest.run("merge rich");
    const [[{ sum }], bought] = [
      contest.json("scores --coins 300", "total"),
      contest.report("--coins 300 --against rival.csv", 0, "coins"),
    ];
    contest.write({ "tasks/bought/F/a.sol": "F" });
    const spoilt = contest.report("", 1, "coins/spoilt");
    return [
      bought,
      async (page) => {
        assert.match(await readingAfter(page, ".kept", "Home"), /^plain: 1 new; total 10;/);
        assert.match(await readingAfter(page, ".kept", "End"), new RegExp(`−6 .*total ${sum}$`));
        await go(page, { page: "tasks" });
        assert.equal(await cell(page, "tasks", "a.desc", "Against"), "9");
        await open(page, spoilt);
        assert.match(await text(page, "#failures"), /^1 failure.*bought\/F\/a\.sol/s);
      },
    ];
  },

  async "a team's solvers, points and a reference"() {
    const contest = Contest.ofNumbers(
      3,
      `goal = "min"\npoints = "N * best / score"\nreference = "known.csv"
solvers.even.command = "sh -c 'read n m; echo $((m == 1 ? 30 : 10))'"\nsolvers.odd.command = "echo 21"`,
    );
    contest.write({ "known.csv": "task,score\n0,10\n1,14\n2,8\n" });
    contest.run("--name team");
    const [tasks, solvers, [total]] = ["task", "solver", "total"].map((type) =>
      contest.json("scores", type),
    );
    const [{ totals }] = contest.json("history", "run");
    return [
      contest.report(),
      async (page) => {
        const near = (/** @type {string} */ shown, /** @type {number} */ value) =>
          assert(
            Math.abs(Number.parseFloat(shown.replace(",", "")) - value) < 0.01,
            `${shown} for ${value}`,
          );
        near(await fact(page, ".kept", "Points"), total.points);
        near((await column(page, "runs", "Points"))[0], totals[0].total);
        assert.equal(
          await fact(page, ".kept", "Gap to the reference"),
          `${gain(1 + total.reference.mean)}\nmatched or beaten on 1 of 3 tasks`,
        );
        assert.deepEqual(await column(page, "solvers", "Bests held"), ["2", "1"]);
        for (const { solver, points } of solvers)
          near(await cell(page, "solvers", solver, "Points"), points);
        await go(page, { page: "tasks" });
        assert.deepEqual(
          await column(page, "tasks", "Solver"),
          tasks.map((task) => task.solver),
        );
        assert.deepEqual(
          await column(page, "tasks", "Gap"),
          tasks.map((task) => gain(1 + task.gap)),
        );
      },
    ];
  },
};

for (const [name, history] of Object.entries(HISTORIES)) {
  const made = shared(history);
  inEachBrowser(`the figures are the commands' after ${name}`, async (visit) =>
    visit(...(await made())),
  );
}
