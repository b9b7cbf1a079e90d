// The report on a purse of coins.

import assert from "node:assert/strict";
import {
  fill,
  follow,
  go,
  inEachBrowser,
  PHONE,
  scrollsSideways,
  shows,
  text,
} from "../browsers.js";
import { Contest, HOSTILE, shared } from "../folder.js";
import { cell, column, fact, readingAfter, sortBy } from "./reading.js";

// Wheels cost 300 coins, and about halve the time in a corridor.
const reports = shared(() => {
  const contest = new Contest({ "rival.csv": "task,time\nmiddle,70\n" });
  for (const [name, steps] of Object.entries({ [HOSTILE]: 126, middle: 62, short: 30 }))
    contest.write({
      [`tasks/${name}.desc`]: `(0,0),(${steps + 2},0),(${steps + 2},1),(0,1)#(0,0)##`,
      [`tasks/${name}.sol`]: "D".repeat(steps),
      [`theirs/${name}.sol`]: `F${"D".repeat(steps - Math.min(50, steps / 2))}`,
      [`theirs/${name}.buy`]: "F",
    });
  contest.run("merge theirs");
  const [empty, some, ample] = ["0", "700", "5000"].map((coins) =>
    contest.report(`--coins ${coins}`, 0, coins),
  );
  return { empty, some, ample, total: contest.json("scores --coins 700", "total")[0].sum };
});

// A mine's gain is 1000 · log2(area) · ln(time without / time): 3,447, 3,968 and 3,143 points.
inEachBrowser("a purse says what was bought where, and what a larger one would bring", (visit) =>
  visit(reports().some, async (page) => {
    assert.match(
      await text(page, "#purse"),
      /^600 of 700 coins spent.*7,416 points.*would bring 2,843 points/s,
    );
    assert.equal(
      await text(page, "#purse .reading"),
      "This purse: 700 coins: 6,816 points more than they cost",
    );
    assert.equal(
      await readingAfter(page, "#purse", "End"),
      "900 coins: 9,659 points more than they cost",
    );
    assert.equal(await fact(page, ".kept", "Total"), `${reports().total}\nlower is better`);
    assert.deepEqual(await column(page, "purchases", "Task"), ["middle.desc", `${HOSTILE}.desc`]);
    assert.deepEqual(await column(page, "purchases", "Time without"), ["62", "126"]);
    await sortBy(page, "purchases", "Points");
    assert.deepEqual(await column(page, "purchases", "Points"), ["3,447", "3,968"]);
    await fill(page, "#purchases-search", "mid");
    assert.deepEqual(await column(page, "purchases", "Time"), ["32"]);

    await go(page, { page: "tasks" });
    assert.equal(await cell(page, "tasks", "middle.desc", "Bought"), "F");
    await follow(page, '#tasks [data-key="middle.desc"] .replay');
    assert.equal(await text(page, "h1"), "The kept answer on middle.desc, with F bought");
    assert.equal(await text(page, "#clock"), "step 32 of 32");
  }),
);

inEachBrowser(
  "an ample and an empty purse say so on a dark phone, where a tap reads a dot",
  (visit) =>
    visit(
      reports().ample,
      async (page) => {
        assert(!(await scrollsSideways(page)));
        assert.match(await text(page, "#purse"), /^900 of 5,000 coins spent.*would bring nothing/s);
        assert.deepEqual(await column(page, "purchases", "Coins"), ["300", "300", "300"]);
        assert.equal(
          await page.$eval("#purse .dot", (dot) => getComputedStyle(dot).fill),
          "rgb(107, 184, 247)",
        );
        await page.tap("#purse .dot");
        await shows(page, "#purse .reading", /^0 coins: 0 points more than they cost$/);
      },
      { ...PHONE, dark: true },
    ).then(() =>
      visit(reports().empty, async (page) => {
        assert.match(await text(page, "#purse"), /^0 of 0 coins spent.*bring 9,659 points/s);
        assert.equal(await page.$("#purchases"), null);
      }),
    ),
);
