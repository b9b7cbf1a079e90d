// The list of runs, and any two of them side by side.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  boxOf,
  choose,
  go,
  inEachBrowser,
  open,
  PHONE,
  reload,
  scrollsSideways,
  shows,
  text,
  texts,
} from "../browsers.js";
import { Contest, HOSTILE, shared } from "../folder.js";
import { cell, column, gain, percent, pressOn, readingAfter, sortBy } from "./reading.js";
import { story } from "./story.js";

const SANDBOXED = { expected: /Blocked script/ };

for (const source of /** @type {const} */ (["url", "index"]))
  inEachBrowser(
    `any two runs are compared as by \`compare\`, in the ${source === "url" ? "dashboard" : "report"}`,
    async (visit) => {
      const { contest, ids, [source]: address } = await story();
      await visit(
        address,
        async (page) => {
          assert.match(await text(page, "h1"), /^contest-\d+$/);
          assert.equal(
            await text(page, "#verdict h2"),
            `${HOSTILE} is worse than GAIN=30`,
            "not the retry",
          );
          await page.click("#verdict .onward");
          await shows(
            page,
            "#verdict .totals",
            /\(1 failed\) against 100.00% .*0 wins, 0 ties, 9 losses/,
          );
          assert.equal(await page.$eval("select#feature", (list) => list.value), "M");
          assert.deepEqual((await texts(page, "#worst h3")).slice(0, 3), [
            "8.txt",
            "2.txt",
            "5.txt",
          ]);

          await choose(page, "#run", "wip #2");
          await choose(page, "#against", "wip #1");
          const words = `compare ${ids[0]} ${ids[1]} --by M`;
          const [[pair], groups] = [contest.json(words, "pair"), contest.json(words, "group")];
          assert.equal(await text(page, "#verdict h2"), `wip #2 is ${pair.verdict} than wip #1`);
          assert.deepEqual(await texts(page, "#verdict .gain :is(strong, small)"), [
            gain(pair.mean.ratio),
            pair.mean.interval.map(gain).join(" to "),
          ]);
          await choose(page, "#feature", "M");
          assert.deepEqual(
            await column(page, "groups-table", "Gain"),
            groups.map((it) => gain(it.mean.ratio)),
          );
          assert.equal(await text(page, '#changes [data-key="GAIN"]'), "GAIN\t0\t10");
          assert.equal((await text(page, "#changes .added")).trim(), `+# ${HOSTILE}`);
          await sortBy(page, "pairs", "Gain");
          assert.equal((await column(page, "pairs", "Task"))[0], "8.txt");
          assert.equal(await page.$("img[onerror]"), null);

          await choose(page, "#feature", "task");
          await reload(page);
          assert.equal(await text(page, "#where .axis-title"), "task");
          await page.click("#where .dot");
          await shows(page, "#task h2", /^0\.txt$/);
        },
        SANDBOXED,
      );
    },
  );

inEachBrowser(
  "by keyboard: a sweep is one item with its winner, and two runs are chosen",
  async (visit) => {
    const { contest, ids, url } = await story();
    await visit(
      url,
      async (page) => {
        assert.match(
          await readingAfter(page, ".kept", "Home ArrowRight ArrowRight"),
          /^The sweep of GAIN=5, GAIN=30,? and GAIN=15: 9 improved, \+180 /,
        );
        await pressOn(page, "#tab-overview", "Tab Enter");
        await shows(page, "#runs h2", /^Runs$/);
        assert.deepEqual(await texts(page, "#runs .run-name"), [
          "retry 1 of 9 tasks",
          HOSTILE,
          "GAIN=30",
          "wip #2",
          "wip #1",
        ]);
        await pressOn(page, "#runs [aria-expanded]", "Enter");
        await shows(page, "#runs .member .run-name", /^GAIN=15\nGAIN=5$/);
        const verdicts = await column(page, "runs", "Verdict");
        assert.match(
          verdicts.slice(2, 5).join("\n"),
          /^winner\n\+.* against GAIN=15\nworse\n−.* against GAIN=30\nworse\n/,
        );
        for (const { id, totals } of contest.json("history", "run"))
          assert.equal(
            (await cell(page, "runs", id, "Share of the best")).split("\n")[0],
            percent(totals[0].total),
          );

        await pressOn(page, `#runs [data-key="${ids[1]}"] a`, "Enter");
        await shows(page, "#verdict h2", /^wip #2 is better than wip #1$/);
        await pressOn(page, "#against", "ArrowUp");
        await shows(page, "#verdict h2", /^wip #2 is better than GAIN=5$/);
        await pressOn(page, "#swap", "Space");
        await shows(page, "#verdict h2", /^GAIN=5 is worse than wip #2$/);
        assert.equal(await page.evaluate(() => document.activeElement?.id), "swap");
        await choose(page, "#feature", "N");
        assert.match(
          await readingAfter(page, "#where", "End"),
          /^8\.txt, N=900: −0.55%; GAIN=5 905 \(97.31%\); wip #2 910/,
        );
        await pressOn(page, "#where svg", "Enter");
        await shows(page, "#trial h2", /^GAIN=5$/);
      },
      SANDBOXED,
    );
  },
);

inEachBrowser("on a phone no page scrolls sideways, and a tap reads a dot", async (visit) =>
  visit(
    (await story()).url,
    async (page) => {
      for (const name of ["task", "tasks", "runs", "overview"]) {
        await go(page, { page: name, task: "2.txt" });
        assert(!(await scrollsSideways(page)), name);
        if (name !== "task") continue;
        await page.tap("#attempts tbody button");
        await shows(page, "#trial h2", /onerror/);
        const top = await page.$eval("#trial", (it) => it.getBoundingClientRect().top);
        assert(top >= -1 && top < 320, `the chosen run is out of sight, at ${top}`);
      }
      await page.tap("#tab-compare");
      await shows(page, "#where h2", /Where/);
      assert(!(await scrollsSideways(page)));
      const plot = await boxOf(page, "#where svg");
      const starts = await page.$$eval("#where svg text", (labels) =>
        labels.map((label) => label.getBoundingClientRect().x),
      );
      assert(Math.min(...starts) >= plot.x - 0.5, "a label has lost its sign");
      await page.tap("#where .cross");
      await shows(page, "#where .reading, #task h2", /^8\.txt/);
    },
    { ...PHONE, ...SANDBOXED },
  ),
);

const raced = shared(() => {
  const contest = Contest.ofNumbers(30, 'goal = "max"\ntotal = "sum"');
  contest.solve("base", "echo $((n * 10000)).25");
  contest.write({ "solver.sh": "read n m; echo $((n * 11000 + m)).$((n / 3))" });
  const [[race], index] = [contest.json("race --name new --seed 1", "race"), contest.report()];
  const config = readFileSync(contest.path("runner.toml"), "utf8");
  contest.write({ "runner.toml": config.replace('"max"', '"min"') });
  return { race, index, turned: contest.report("", 0, "site/turned") };
});

inEachBrowser("a race is one item, with its own verdict and interval", (visit) =>
  visit(raced().index, async (page) => {
    const { pairs, ratio, interval } = raced().race;
    assert.match(
      await text(page, "#verdict"),
      new RegExp(`^new won its race against base\\s+After ${pairs} pairs`),
    );
    assert.deepEqual(await texts(page, "#verdict .gain :is(strong, small)"), [
      gain(ratio),
      interval.map(gain).join(" to "),
    ]);
    assert.match((await column(page, "runs", "Verdict"))[0], /^won\n\+10\.00% against base$/);
    assert.match(
      (await column(page, "runs", "Sum")).join(" "),
      /^[\d,]+(\.\d\d?)? 465,000,007\.5$/,
    );
    await open(page, raced().turned);
    assert.equal((await column(page, "runs", "Verdict"))[0].trim(), "had another goal");
    assert.doesNotMatch(await text(page, "#verdict"), /won/);
  }),
);
