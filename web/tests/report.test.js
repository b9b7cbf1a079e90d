import assert from "node:assert/strict";
import { after, test } from "node:test";
import { HOSTILE, ready, scrollsSideways, startHarness } from "./harness.js";

/** @import { Page } from "playwright-core" */

const { write, run, visit, stop } = await startHarness();
after(stop);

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

/** @type {(page: Page) => Promise<string[]>} */
const names = (page) => page.locator("#rows td.task").allInnerTexts();
/** @type {(page: Page, name: string) => Promise<void>} */
const sortBy = (page, name) => page.getByRole("button", { name, exact: true }).click();
/** @type {(page: Page, task: string, columns: string[]) => Promise<string[]>} */
const cellsOf = (page, task, columns) => {
  const row = page.locator("#rows tr", { hasText: task });
  return Promise.all(columns.map((name) => row.locator(`[data-label="${name}"]`).innerText()));
};

test("a row has the score, the ratio, the last gain and a thumbnail", () =>
  visit("site/index.html", async (page) => {
    const cells = await cellsOf(page, "prob-9", ["Score", "Reference", "Ratio", "Last gain"]);
    assert.deepEqual(cells, ["100", "50", "0.500", "−50.00%\n200 → 100"]);
    assert.match((await cellsOf(page, "prob-10", ["Found by"]))[0], /^merged/);
    const image = page.locator("#rows tr", { hasText: "prob-9" }).locator("img");
    await image.evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
  }));

test("names and run names are shown as typed", () =>
  visit("site/index.html", async (page) => {
    const row = page.locator("#rows tr", { hasText: NAMED });
    assert.equal(await row.locator("td.task").innerText(), NAMED);
    assert.equal(await row.getByText(RUN).count(), 1);
    assert.equal(await page.locator("img[onerror]").count(), 0);
  }));

test("columns sort both ways, and a missing answer is the weakest", () =>
  visit("site/index.html", async (page) => {
    await page.selectOption("#kind", "wrappers");
    const byScore = [NAMED, "prob-10.desc", "prob-9.desc", "unanswered.desc"];
    await sortBy(page, "Score");
    assert.deepEqual(await names(page), byScore);
    await page.locator("th[aria-sort] button").click();
    assert.deepEqual(await names(page), byScore.toReversed());
    await sortBy(page, "Ratio");
    assert.deepEqual(await names(page), ["unanswered.desc", "prob-9.desc", "prob-10.desc", NAMED]);
    await sortBy(page, "Last gain");
    assert.deepEqual(await names(page), ["prob-10.desc", NAMED, "prob-9.desc", "unanswered.desc"]);
  }));

test("tasks are found by words, globs, accents and runs", () =>
  visit("site/index.html", async (page) => {
    for (const [search, ...found] of [
      ["PROB 10", "prob-10.desc"],
      ["prob-?.d*c", "prob-9.desc"],
      ["caf\u00e9", NAMED],
      ["</script> prob", "prob-9.desc"],
    ]) {
      await page.fill("#search", search);
      assert.deepEqual(await names(page), found, search);
    }
    await page.fill("#search", "");
    await page.selectOption("#run", { label: "short" });
    assert.deepEqual(await names(page), ["prob-10.desc"]);
    assert.match((await cellsOf(page, "prob-10", ["Last gain"]))[0], /9020 → 21/);
  }));

test("the order, the filters and the scroll position survive a visit to a replay", () =>
  visit("site/index.html", async (page) => {
    await page.fill("#search", "prob");
    await sortBy(page, "Score");
    const link = page.getByRole("link", { name: "prob-10.desc" }).last();
    const scrolled = () => page.evaluate(() => scrollY);
    for (const leave of [() => page.getByText("← Report").click(), () => page.goBack()]) {
      await link.scrollIntoViewIfNeeded();
      const before = await scrolled();
      await link.click();
      await page.getByText("step 20 of 20").waitFor();
      await leave();
      await page.locator("#rows tr").first().waitFor();
      await ready(page);
      assert.deepEqual(await names(page), ["prob-10.desc", "prob-9.desc"]);
      assert(before > 0 && Math.abs((await scrolled()) - before) < 2);
    }
  }));

test("a kind's plot starts from what was there, and gives a merge a point of its own", () =>
  visit("site/index.html", async (page) => {
    const card = page.locator("#kinds .card", { hasText: "wrappers" });
    assert.equal(
      await card.locator(".gained").innerText(),
      `${RUN}: 1 new, 1 improved, −100 (43.5%)`,
    );
    assert.match(await card.innerText(), /total 130\s*lower is better/);
    const readings = [];
    for (let point = 0; point < 4; point++) {
      await card.locator("svg").press("ArrowRight");
      readings.push((await card.locator(".reading").innerText()).split("; ").slice(0, 2));
    }
    assert.deepEqual(readings, [
      ["Before any recorded run", "total 9,230"],
      ["slow: 1 new", "total 9,230"],
      ["short: 1 improved, −8,999 (97.5%)", "total 231"],
      ["Merged, or not from a recorded run: 1 improved, −1 (0.4%)", "total 230"],
    ]);
    assert.equal(await card.locator(".beyond").count(), 2);
    await card.getByRole("checkbox").check();
    await ready(page);
    assert.deepEqual(
      [await card.locator(".beyond").count(), await card.locator(".dot").count()],
      [0, 5],
    );
  }));

test("failures are listed with their cause", () =>
  visit("site/index.html", async (page) => {
    assert.equal(await page.locator("#failures h2").innerText(), "1 failure");
    assert.match(
      await page.locator("#failure-list").innerText(),
      /broken\.maze.*has no goal.*runner scores --directory tasks --only broken\.maze/s,
    );
  }));

test("a dark, narrow window has the same facts, and needs no sideways scrolling", () =>
  visit(
    "site/index.html",
    async (page) => {
      assert(!(await scrollsSideways(page)));
      const states = await page.locator('#rows [data-label="State"]:visible').allInnerTexts();
      assert(states.includes("error") && states.includes("no answer"), `${states}`);
      assert.equal(await page.locator('#rows [data-label="Found by"]:visible').count(), 4);
      const paper = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(paper, "rgb(20, 23, 28)");
    },
    { colorScheme: "dark", viewport: { width: 320, height: 740 } },
  ));
