import assert from "node:assert/strict";
import { after, test } from "node:test";
import { HOSTILE, ready, scrollsSideways, startHarness } from "./harness.js";

/** @import { Page } from "playwright-core" */

const { write, run, visit, stop } = await startHarness();
after(stop);

const NAMED = `${HOSTILE}.desc`;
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
write("reference.csv", "task,time\nprob-9,50\nprob-10,30\n");
const RUN_ALL = ["--directory", "tasks", "--minutes", "0.5", "--cores", "1"];
run([...RUN_ALL, "--only", "prob-9*", "--name", "slow", "--solver", "sh solver.sh"]);
run([...RUN_ALL, "--name", RUN, "--strategy", "greedy"], 1);
run(["report", "--directory", "tasks", "--against", "reference.csv", "--output", "site"], 1);

/** @type {(page: Page) => Promise<string[]>} */
const names = (page) => page.locator("#rows td.task").allInnerTexts();
/** @type {(page: Page, name: string) => Promise<void>} */
const sortBy = (page, name) => page.getByRole("button", { name }).click();

test("a row has the score, the ratio, the last gain and a thumbnail", () =>
  visit("site/index.html", async (page) => {
    const row = page.locator("#rows tr", { hasText: "prob-9" });
    const cells = await row.locator("td").allInnerTexts();
    assert.deepEqual(cells.slice(5, 9), ["100", "50", "0.500", "−50.00%\n200 → 100"]);
    await row.locator("img").evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
  }));

test("names and run names are shown as typed", () =>
  visit("site/index.html", async (page) => {
    const row = page.locator("#rows tr", { hasText: NAMED });
    assert.equal(await row.locator("td.task").innerText(), NAMED);
    assert.equal(await row.getByText(RUN, { exact: true }).count(), 1);
    assert.equal(await page.locator("img[onerror]").count(), 0);
  }));

test("columns sort both ways, with empty cells last", () =>
  visit("site/index.html", async (page) => {
    assert.deepEqual((await names(page)).slice(-2), ["prob-9.desc", "prob-10.desc"]);
    await sortBy(page, "Score");
    assert.deepEqual(await names(page), [
      "own.in",
      NAMED,
      "prob-10.desc",
      "prob-9.desc",
      "broken.maze",
    ]);
    await sortBy(page, "Score");
    assert.deepEqual(await names(page), [
      "prob-9.desc",
      "prob-10.desc",
      NAMED,
      "own.in",
      "broken.maze",
    ]);
    await sortBy(page, "Ratio");
    assert.deepEqual((await names(page)).slice(0, 2), ["prob-9.desc", "prob-10.desc"]);
  }));

test("filters combine, and survive a visit to a replay", () =>
  visit("site/index.html", async (page) => {
    await page.selectOption("#kind", "wrappers");
    assert.equal((await names(page)).length, 3);
    await page.fill("#search", "PROB 10");
    assert.deepEqual(await names(page), ["prob-10.desc"]);
    assert.equal(await page.locator("#count").innerText(), "1 of 5 tasks, mean ratio 1.500");
    await page.getByRole("link", { name: "prob-10.desc" }).click();
    await page.getByText("step 20 of 20").waitFor();
    await page.goBack();
    await ready(page);
    assert.deepEqual(await names(page), ["prob-10.desc"]);
  }));

test("each kind has a plot, a user's own included", () =>
  visit("site/index.html", async (page) => {
    const totals = async (/** @type {string} */ kind) => {
      const card = page.locator(".card", { has: page.getByRole("heading", { name: kind }) });
      return (await card.locator("circle title").allTextContents()).map(Number.parseFloat);
    };
    assert.deepEqual(await totals("wrappers"), [230, 130]);
    assert.deepEqual(await totals("own"), [7]);
  }));

test("failures are listed with their cause", () =>
  visit("site/index.html", async (page) => {
    assert.equal(await page.locator("#failures h2").innerText(), "1 failure");
    assert.match(await page.locator("#failure-list").innerText(), /broken\.maze.*has no goal/s);
  }));

test("a dark, narrow window needs no sideways scrolling", () =>
  visit(
    "site/index.html",
    async (page) => {
      assert(!(await scrollsSideways(page)));
      const paper = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(paper, "rgb(20, 23, 28)");
    },
    { colorScheme: "dark", viewport: { width: 360, height: 740 } },
  ));
