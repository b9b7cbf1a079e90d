// A report on several kinds: the table of tasks, the kept answers and the failures.

import assert from "node:assert/strict";
import {
  choose,
  fill,
  follow,
  go,
  imageWidth,
  inEachBrowser,
  PHONE,
  ready,
  reload,
  scrollsSideways,
  shows,
  text,
  texts,
} from "../browsers.js";
import { Contest, HOSTILE, shared } from "../folder.js";
import { axisLabels, cell, column, fact, readingAfter, sortBy } from "./reading.js";

/** @import { Page } from "puppeteer-core" */

const NAMED = `${HOSTILE} cafe\u0301.desc`;
const RUN = `</script>${HOSTILE}`;

/** A corridor that takes `length - 2` steps at best. */
const corridor = (/** @type {number} */ length) =>
  `(0,0),(${length},0),(${length},1),(0,1)#(0,0)##`;

const index = shared(() => {
  const contest = new Contest({
    [`tasks/${NAMED}`]: corridor(12),
    "tasks/prob-9.desc": corridor(102),
    "tasks/prob-10.desc": corridor(22),
    "tasks/prob-10.sol": `${"Z".repeat(9000)}${"D".repeat(20)}`,
    "tasks/broken.maze": "#####\n#S  #\n#####\n",
    "tasks/own.in": "7\n",
    "runner.toml": `[kind.own]\ntasks = "*.in"\nsolver = "cat"\njudge = "cat {answer}"\nscore = '(\\d+)'\ngoal = "max"`,
    "solver.sh": `head -c 100 /dev/zero | tr '\\0' Z; head -c 100 /dev/zero | tr '\\0' D`,
    "reference.csv": "task,time\nprob-9,50\nprob-10,30\nunanswered,4\n",
    "theirs/prob-10.sol": "D".repeat(20),
  });
  const all = ["--directory", "tasks", "--minutes", "0.5", "--cores", "1"];
  contest.run([...all, "--only", "prob-*", "--name", "slow", "--solver", "sh solver.sh"], 1);
  contest.run([
    ...all,
    "--only",
    "prob-10*",
    "--name",
    "short",
    "--solver",
    `echo Z${"D".repeat(20)}`,
  ]);
  contest.run("merge theirs");
  contest.run([...all, "--name", RUN, "--strategy", "greedy"], 1);
  contest.write({ "tasks/unanswered.desc": corridor(6) });
  return contest.report("--directory tasks --against reference.csv", 1);
});

/** @type {(page: Page) => Promise<string[]>} */
const names = (page) => column(page, "tasks", "Task");

inEachBrowser("the table of tasks shows names as typed, and is sorted and searched", (visit) =>
  visit(index(), async (page) => {
    await page.click("#tab-tasks");
    await shows(page, "#tasks-count", /^6 tasks$/);
    const cells = ["Score", "Against", "Ratio", "Last gain"].map((name) =>
      cell(page, "tasks", "prob-9.desc", name),
    );
    assert.deepEqual(await Promise.all(cells), ["100", "50", "0.500", "−50.00%\n200 → 100"]);
    assert.match(await cell(page, "tasks", "prob-10.desc", "Found by"), /^merged/);
    assert((await imageWidth(page, '#tasks [data-key="prob-9.desc"] img')) > 0);
    assert.equal((await cell(page, "tasks", NAMED, "Found by")).split("\n")[0], RUN);
    assert.equal(await page.$("img[onerror]"), null);

    await choose(page, "#of-kind", "wrappers");
    const byScore = [NAMED, "prob-10.desc", "prob-9.desc", "unanswered.desc"];
    for (const [name, ...expected] of [
      ["Score", ...byScore],
      ["Score", ...byScore.toReversed()],
      ["Ratio", "unanswered.desc", "prob-9.desc", "prob-10.desc", NAMED],
      ["Last gain", "prob-10.desc", NAMED, "prob-9.desc", "unanswered.desc"],
    ]) {
      await sortBy(page, "tasks", name);
      assert.deepEqual(await names(page), expected, name);
    }
    for (const [search, ...found] of [
      ["PROB 10", "prob-10.desc"],
      ["-?.d*c", "prob-9.desc"],
      ["caf\u00e9", NAMED],
      ["script"],
    ]) {
      await fill(page, "#tasks-search", search);
      assert.deepEqual(await names(page), found, search);
    }
    assert.equal(await text(page, "#tasks-empty"), "Nothing matches.");
    await fill(page, "#tasks-search", "");
    await choose(page, "#improved-by", "short");
    assert.deepEqual(await column(page, "tasks", "Last gain"), ["−99.77%\n9,020 → 21"]);
  }),
);

inEachBrowser("the choices and the scroll position survive a replay and a reload", (visit) =>
  visit(
    index(),
    async (page) => {
      await go(page, { page: "tasks", "tasks-search": "prob", "tasks-sort": "-Score" });
      const [link, scrolled] = [
        '#tasks [data-key="prob-10.desc"] .replay',
        () => page.evaluate(() => scrollY),
      ];
      await page.$eval(link, (found) => found.scrollIntoView({ block: "center" }));
      const before = await scrolled();
      for (const leave of [
        () => page.click("#home"),
        () => page.evaluate(() => history.back()),
        null,
      ]) {
        if (leave) {
          await follow(page, link);
          assert.equal(await text(page, "h1"), "The kept answer on prob-10.desc");
          await leave();
        } else {
          await reload(page);
        }
        await page.waitForSelector("#tasks td");
        await ready(page);
        assert.deepEqual(await names(page), ["prob-9.desc", "prob-10.desc"]);
        assert(before > 0 && Math.abs((await scrolled()) - before) < 2, `${leave}`);
      }
    },
    { height: 200 },
  ),
);

inEachBrowser("the plot has a point for a merge, and a break for large first gains", (visit) =>
  visit(index(), async (page) => {
    const card = "#kept-wrappers";
    assert.equal(
      await text(page, `${card} .gained`),
      `${RUN} (5 of 6 tasks): 1 new, 1 improved, −100 (45.45%)`,
    );
    assert.equal(await fact(page, card, "Total"), "130\nlower is better");
    const readings = [];
    for (let point = 0; point < 4; point++)
      readings.push((await readingAfter(page, card, "ArrowRight")).split("; ").slice(0, 2));
    assert.deepEqual(readings, [
      ["Before any recorded run", "total 9,020, 1 of 4 answered"],
      ["slow (2 of 4 tasks): 1 new, 1 failed", "total 9,220, 2 of 4 answered"],
      ["short (1 of 4 tasks): 1 improved, −8,999 (97.60%)", "total 221, 2 of 4 answered"],
      ["Merged, or not from a recorded run: 1 improved, −1 (0.45%)", "total 220, 2 of 4 answered"],
    ]);
    assert.deepEqual(await axisLabels(page, card, ".apart"), ["9,020", "9,220"]);
    assert.equal((await page.$$(`${card} .break`)).length, 2);
    assert.match(
      await text(page, "#failures"),
      /^1 failure.*has no goal.*runner scores --directory tasks --only broken\.maze/s,
    );
  }),
);

inEachBrowser("a dark phone has the same facts, and needs no sideways scrolling", (visit) =>
  visit(
    index(),
    async (page) => {
      assert(!(await scrollsSideways(page)));
      await page.tap("#tab-tasks");
      await shows(page, '#tasks [data-label="State"]', /error.*no answer/s);
      assert(!(await scrollsSideways(page)));
      assert.equal((await texts(page, '#tasks [data-label="Found by"]')).length, 4);
      const ground = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(ground, "rgb(20, 23, 28)");
    },
    { ...PHONE, dark: true },
  ),
);
