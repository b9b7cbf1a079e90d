// The report's section on a purse of coins.

import assert from "node:assert/strict";
import { follow, inEachBrowser, PHONE, press, scrollsSideways, text, texts } from "./browsers.js";
import { HOSTILE, path, run, write } from "./folder.js";

// Wheels cost 300 coins, and about halve the time in a corridor.
for (const [name, steps] of Object.entries({ [HOSTILE]: 126, middle: 62, short: 30 })) {
  write(`tasks/${name}.desc`, `(0,0),(${steps + 2},0),(${steps + 2},1),(0,1)#(0,0)##`);
  write(`tasks/${name}.sol`, "D".repeat(steps));
  const fast = Math.min(50, steps / 2);
  write(`theirs/${name}.sol`, `F${"D".repeat(steps - fast)}`);
  write(`theirs/${name}.buy`, "F");
}
run(["merge", "theirs"]);
for (const coins of ["0", "700", "5000"]) run(["report", "--coins", coins, "--output", coins]);

/** @import { Page } from "puppeteer-core" */

/** @type {(page: Page, name: string) => Promise<string[]>} */
const column = (page, name) => texts(page, `#purse [data-label="${name}"]`);
/** @type {(page: Page) => Promise<string>} */
const reading = (page) => text(page, "#purse .reading");

// A mine's gain is 1000 · log2(area) · ln(time without / time): 3,447, 3,968 and 3,143 points.
inEachBrowser("a purse lists what was bought where, the best bargain first", (visit) =>
  visit(path("700/index.html"), async (page) => {
    assert.match(await text(page, "#purse .card"), /^600 of 700 coins spent.*7,416 points/s);
    assert.deepEqual(await texts(page, "#purse td.name"), ["middle.desc", `${HOSTILE}.desc`]);
    assert.deepEqual(await column(page, "Bought"), ["F", "F"]);
    assert.deepEqual(await column(page, "Time without"), ["62", "126"]);
    assert.deepEqual(await column(page, "Time"), ["32", "77"]);
    assert.deepEqual(await column(page, "Points"), ["3,968", "3,447"]);
    await follow(page, "#purse td.name a");
    assert.equal(await text(page, "#clock"), "step 32 of 32");
  }),
);

inEachBrowser("points against coins say what a larger purse would bring", (visit) =>
  visit(path("700/index.html"), async (page) => {
    assert.match(await text(page, "#purse .card"), /next 10,000 coins would bring 2,843 points/);
    assert.equal(await reading(page), "This purse: 700 coins: 6,816 points more than they cost");
    await page.$eval("#purse svg", (plot) => plot.focus());
    await press(page, "End");
    assert.equal(await reading(page), "900 coins: 9,659 points more than they cost");
  }),
);

inEachBrowser("an empty purse buys nothing", (visit) =>
  visit(path("0/index.html"), async (page) => {
    assert.match(await text(page, "#purse"), /^0 of 0 coins spent.*bring 9,659 points/s);
    assert.deepEqual(await column(page, "Bought"), []);
  }),
);

inEachBrowser("a purse with coins to spare says so on a phone, where a tap reads a dot", (visit) =>
  visit(
    path("5000/index.html"),
    async (page) => {
      assert(!(await scrollsSideways(page)));
      assert.match(await text(page, "#purse"), /^900 of 5,000 coins spent.*would bring nothing/s);
      assert.equal((await texts(page, "#purse td.name")).at(-1), "short.desc");
      assert.deepEqual(await column(page, "Coins"), ["300", "300", "300"]);
      await page.tap("#purse .dot");
      assert.equal(await reading(page), "0 coins: 0 points more than they cost");
    },
    PHONE,
  ),
);
