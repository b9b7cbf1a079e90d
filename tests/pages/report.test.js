import assert from "node:assert/strict";
import {
  choose,
  fill,
  follow,
  imageWidth,
  inEachBrowser,
  PHONE,
  press,
  ready,
  scrollsSideways,
  text,
  texts,
} from "./browsers.js";
import { HOSTILE, path, run, write } from "./folder.js";

/** @import { Page } from "puppeteer-core" */

const NAMED = `${HOSTILE} cafe\u0301.desc`;
const RUN = `</script>${HOSTILE}`;

/** A corridor that takes `length - 2` steps at best. */
const corridor = (/** @type {number} */ length) =>
  `(0,0),(${length},0),(${length},1),(0,1)#(0,0)##`;
write(`tasks/${NAMED}`, corridor(12));
write("tasks/prob-9.desc", corridor(102));
write("tasks/prob-10.desc", corridor(22));
write("tasks/broken.maze", "#####\n#S  #\n#####\n");
write("tasks/own.in", "7\n");
write(
  "runner.toml",
  `[kind.own]
tasks = "*.in"
solver = "cat"
judge = "cat {answer}"
score = '(\\d+)'
goal = "max"
`,
);
write("solver.sh", `head -c 100 /dev/zero | tr '\\0' Z; head -c 100 /dev/zero | tr '\\0' D`);
write("reference.csv", "task,time\nprob-9,50\nprob-10,30\nunanswered,4\n");
write("theirs/prob-10.sol", "D".repeat(20));
write("tasks/prob-10.sol", `${"Z".repeat(9000)}${"D".repeat(20)}`);
const RUN_ALL = ["--directory", "tasks", "--minutes", "0.5", "--cores", "1"];
run([...RUN_ALL, "--only", "prob-*", "--name", "slow", "--solver", "sh solver.sh"], 1);
run([...RUN_ALL, "--only", "prob-10*", "--name", "short", "--solver", `echo Z${"D".repeat(20)}`]);
run(["merge", "theirs", "--directory", "tasks"]);
run([...RUN_ALL, "--name", RUN, "--strategy", "greedy"], 1);
write("tasks/unanswered.desc", corridor(6));
run(["report", "--directory", "tasks", "--against", "reference.csv", "--output", "site"], 1);

const INDEX = path("site/index.html");

/** @type {(page: Page) => Promise<string[]>} */
const names = (page) => texts(page, "#rows td.task");
/** @type {(page: Page, name: string) => Promise<void>} */
const sortBy = (page, name) => page.click(`xpath///th/button[normalize-space()="${name}"]`);
/** @type {(page: Page, task: string) => Promise<string>} */
const rowOf = async (page, task) =>
  `#rows tr:nth-child(${(await names(page)).findIndex((name) => name.includes(task)) + 1})`;
/** @type {(page: Page, task: string, column: string) => Promise<string>} */
const cellOf = async (page, task, column) =>
  text(page, `${await rowOf(page, task)} [data-label="${column}"]`);

inEachBrowser("a row has the score, the ratio, the last gain and a thumbnail", (visit) =>
  visit(INDEX, async (page) => {
    const columns = ["Score", "Reference", "Ratio", "Last gain"];
    const cells = await Promise.all(columns.map((column) => cellOf(page, "prob-9", column)));
    assert.deepEqual(cells, ["100", "50", "0.500", "−50.00%\n200 → 100"]);
    assert.match(await cellOf(page, "prob-10", "Found by"), /^merged/);
    assert((await imageWidth(page, `${await rowOf(page, "prob-9")} img`)) > 0);
  }),
);

inEachBrowser("names and run names are shown as typed", (visit) =>
  visit(INDEX, async (page) => {
    assert((await names(page)).includes(NAMED));
    assert.equal((await cellOf(page, NAMED, "Found by")).split("\n")[0], RUN);
    assert.equal(await page.$("img[onerror]"), null);
  }),
);

inEachBrowser("columns sort both ways, and a missing answer is the weakest", (visit) =>
  visit(INDEX, async (page) => {
    await page.select("#kind", "wrappers");
    const byScore = [NAMED, "prob-10.desc", "prob-9.desc", "unanswered.desc"];
    await sortBy(page, "Score");
    assert.deepEqual(await names(page), byScore);
    await page.click("th[aria-sort] button");
    assert.deepEqual(await names(page), byScore.toReversed());
    await sortBy(page, "Ratio");
    assert.deepEqual(await names(page), ["unanswered.desc", "prob-9.desc", "prob-10.desc", NAMED]);
    await sortBy(page, "Last gain");
    assert.deepEqual(await names(page), ["prob-10.desc", NAMED, "prob-9.desc", "unanswered.desc"]);
  }),
);

inEachBrowser("tasks are found by words, globs, accents and runs", (visit) =>
  visit(INDEX, async (page) => {
    for (const [search, ...found] of [
      ["PROB 10", "prob-10.desc"],
      ["prob-?.d*c", "prob-9.desc"],
      ["caf\u00e9", NAMED],
      ["</script> prob", "prob-9.desc"],
    ]) {
      await fill(page, "#search", search);
      assert.deepEqual(await names(page), found, search);
    }
    await fill(page, "#search", "");
    await choose(page, "#run", "short");
    assert.deepEqual(await names(page), ["prob-10.desc"]);
    assert.match(await cellOf(page, "prob-10", "Last gain"), /9020 → 21/);
  }),
);

inEachBrowser("the order, the filters and the scroll position survive a replay", (visit) =>
  visit(INDEX, async (page) => {
    await fill(page, "#search", "prob");
    await sortBy(page, "Score");
    const scrolled = () => page.evaluate(() => scrollY);
    for (const leave of [() => page.click("#home"), () => page.evaluate(() => history.back())]) {
      const link = `${await rowOf(page, "prob-10")} td.task a`;
      await page.$eval(link, (found) => found.scrollIntoView({ block: "center" }));
      const before = await scrolled();
      await follow(page, link);
      assert.equal(await text(page, "h1"), "The kept answer on prob-10.desc");
      assert.equal(await text(page, "#clock"), "step 20 of 20");
      await leave();
      await page.waitForSelector("#rows tr");
      await ready(page);
      assert.deepEqual(await names(page), ["prob-10.desc", "prob-9.desc"]);
      assert(before > 0 && Math.abs((await scrolled()) - before) < 2);
    }
  }),
);

inEachBrowser("a plot starts from what was there, and gives a merge a point of its own", (visit) =>
  visit(INDEX, async (page) => {
    const cards = await texts(page, "#kinds .card");
    const card = `#kinds .card:nth-child(${cards.findIndex((it) => it.includes("wrappers")) + 1})`;
    assert.equal(await text(page, `${card} .gained`), `${RUN}: 1 new, 1 improved, −100 (45.5%)`);
    assert.match(await text(page, card), /total 130\s*lower is better/);
    const readings = [];
    await page.$eval(`${card} svg`, (plot) => plot.focus());
    for (let point = 0; point < 4; point++) {
      await press(page, "ArrowRight");
      readings.push((await text(page, `${card} .reading`)).split("; ").slice(0, 2));
    }
    assert.deepEqual(readings, [
      ["Before any recorded run", "total 9,020, 1 of 4 answered"],
      ["slow: 1 new, 1 failed", "total 9,220, 2 of 4 answered"],
      ["short: 1 improved, −8,999 (97.6%)", "total 221, 2 of 4 answered"],
      ["Merged, or not from a recorded run: 1 improved, −1 (0.5%)", "total 220, 2 of 4 answered"],
    ]);
    const count = async (/** @type {string} */ part) => (await page.$$(`${card} ${part}`)).length;
    assert.equal(await count(".beyond"), 2);
    await page.click(`${card} [type=checkbox]`);
    await ready(page);
    assert.deepEqual([await count(".beyond"), await count(".dot")], [0, 5]);
  }),
);

inEachBrowser("failures are listed with their cause", (visit) =>
  visit(INDEX, async (page) => {
    assert.equal(await text(page, "#failures h2"), "1 failure");
    assert.match(
      await text(page, "#failure-list"),
      /broken\.maze.*has no goal.*runner scores --directory tasks --only broken\.maze/s,
    );
  }),
);

inEachBrowser("a dark phone has the same facts, and needs no sideways scrolling", (visit) =>
  visit(
    INDEX,
    async (page) => {
      assert(!(await scrollsSideways(page)));
      const states = await texts(page, '#rows [data-label="State"]');
      assert(states.includes("error") && states.includes("no answer"), `${states}`);
      assert.equal((await texts(page, '#rows [data-label="Found by"]')).length, 4);
      const paper = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(paper, "rgb(20, 23, 28)");
    },
    { ...PHONE, dark: true },
  ),
);
