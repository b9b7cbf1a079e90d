// Controls a replay by mouse, by keyboard and by touch.

import assert from "node:assert/strict";
import { centreOf } from "./board.js";
import {
  boxOf,
  choose,
  inEachBrowser,
  PHONE,
  press,
  scrollsSideways,
  text,
  texts,
} from "./browsers.js";
import { replayOf } from "./folder.js";

/** @import { Page } from "puppeteer-core" */

const CORRIDOR = replayOf(
  "corridor",
  "(0,0),(8,0),(8,3),(0,3)#(0,1)#(4,1),(5,1),(5,2),(4,2)#L(1,1);C(2,1);X(3,1)",
  "QQQQDDDCLDDD#WDDDD",
);

/** @type {(page: Page, x: number, y: number) => ReturnType<typeof centreOf>} */
const centre = (page, x, y) => centreOf(page, [8, 3], x, 2 - y);
/** @type {(page: Page) => Promise<number>} */
const step = async (page) => Number((await text(page, "#clock")).split(" ")[1]);
/** @type {(page: Page) => Promise<string>} */
const place = (page) => text(page, "#place");
/** @type {(page: Page, selector: string) => Promise<boolean>} */
const isChecked = (page, selector) => page.$eval(selector, (box) => box.matches(":checked"));

inEachBrowser("stepping shows the stock, and each worker's action and timers", (visit) =>
  visit(CORRIDOR, async (page) => {
    await press(page, "Shift+ArrowLeft ArrowRight ArrowRight ArrowRight ArrowRight");
    assert.equal(await text(page, "#clock"), "step 7 of 13");
    assert.match(await text(page, "#gauges"), /drills \(L\)\s+1\n.*clones \(C\)\s+1/s);
    assert.equal((await texts(page, ".action"))[1], "not there yet");
    for (let time = 7; time < 10; time++) await page.click("#forward");
    assert.match(await text(page, "#gauges"), /drills \(L\)\s+0\n.*clones \(C\)\s+0/s);
    assert.deepEqual(await texts(page, ".action"), ["goes right: D", "goes right: D (wasted)"]);
    assert.equal((await texts(page, "#actors thead th"))[2], "Drill, steps left");
    assert.deepEqual((await texts(page, "#actors td.number")).slice(0, 3), ["3", "0", "29"]);
  }),
);

inEachBrowser("keys, ticks and a list lead to where boosters are used", (visit) =>
  visit(CORRIDOR, async (page) => {
    const here = async () => [await step(page), (await texts(page, ".action"))[0]];
    const [clone, drill] = [
      [8, "makes a clone: C"],
      [9, "starts a drill: L"],
    ];
    await press(page, "[");
    assert.deepEqual(await here(), drill);
    assert.equal(await place(page), "(3,1)");
    await press(page, "Home ]");
    assert.deepEqual(await here(), clone);
    await page.click("#ticks span:last-child");
    assert.deepEqual(await here(), drill);
    await choose(page, "#mark-list", "step 8: worker 1 makes a clone: C");
    assert.deepEqual(await here(), clone);
  }),
);

inEachBrowser("Space plays after a click on a check box, but toggles one reached by Tab", (visit) =>
  visit(CORRIDOR, async (page) => {
    for (const target of ["#trails", "#waste-choice"]) {
      await page.click(target);
      await press(page, "Space");
      assert.equal(await text(page, "#play"), "Pause");
      await press(page, "Space");
      assert.equal(await text(page, "#play"), "Play");
    }
    assert.deepEqual(
      [await isChecked(page, "#trails"), await isChecked(page, "#waste")],
      [false, true],
    );
    assert((await step(page)) < 13);
    await page.click("#trails");
    await press(page, "Tab Space");
    assert.deepEqual([await isChecked(page, "#waste"), await text(page, "#play")], [false, "Play"]);
    await press(page, "ArrowUp ArrowUp ArrowUp ArrowUp ArrowUp ArrowUp");
    assert.equal(await page.$eval("select", (speed) => speed.value), "100");
    await page.click("#play");
    await page.waitForFunction(() => document.querySelector("#play")?.textContent === "Play");
    assert.equal(await step(page), 13);
  }),
);

inEachBrowser("the square under the mouse is named through zooms and pans", (visit) =>
  visit(CORRIDOR, async (page) => {
    const { x, y } = await centre(page, 4, 1);
    const placeAt = async (/** @type {number} */ dx) => {
      await page.mouse.move(x + dx, y);
      return place(page);
    };
    assert.deepEqual([await placeAt(216), await placeAt(0)], ["(7,1)", "(4,1)"]);
    await press(page, "d d");
    assert.equal(await place(page), "(6,1)");
    await press(page, "0");
    await page.mouse.wheel({ deltaY: -2000 });
    assert.deepEqual([await placeAt(216), await placeAt(0)], ["(5,1)", "(4,1)"]);
    await page.mouse.down();
    await page.mouse.move(x + 320, y);
    await page.mouse.up();
    assert.equal(await placeAt(0), "(2,1)");
  }),
);

inEachBrowser("keys are listed, and move a cursor that follows the view", (visit) =>
  visit(CORRIDOR, async (page) => {
    assert((await boxOf(page, "#show-keys")).y < 40);
    await page.click("#show-keys");
    assert.match(await text(page, "#keys"), /I J K L\s+Read a square/);
    await press(page, "j Escape");
    assert.deepEqual([await text(page, "#keys"), await place(page)], ["", "(4,1)"]);
    await press(page, "?");
    assert.notEqual(await text(page, "#keys"), "");
    await press(page, "?");
    await press(page, "j j");
    assert.equal(await text(page, "#pointed"), "(2,1) wrapped · clones, collected");
    await press(page, "+ + Shift+L i i");
    assert.equal(await place(page), "(7,2)");
    const { x, y, width, height } = await boxOf(page, "#board");
    const placeFromRight = async (/** @type {number} */ distance) => {
      await page.mouse.move(x + width - distance, y + height / 2);
      return place(page);
    };
    assert.equal(await placeFromRight(8), "(7,1)", "the view has followed the cursor");
    await press(page, "Escape");
    assert.equal(await place(page), "");

    // Pan until only a strip of column 0 is left, at the right edge.
    await press(page, `0 ${"a ".repeat(10)}j`);
    assert.equal(await place(page), "(0,1)", "the cursor starts again in the view");
    const places = [await placeFromRight(9), await placeFromRight(40)];
    assert.deepEqual(places, ["(0,1)", ""], "the view has not moved");
  }),
);

inEachBrowser("a finger reads, pans, pinches, scrubs and jumps at 320 pixels", (visit) =>
  visit(
    CORRIDOR,
    async (page) => {
      assert(!(await scrollsSideways(page)));
      const { touchscreen } = page;
      const { x, y } = await centre(page, 4, 1);
      const placeAt = async (/** @type {number} */ dx) => {
        await touchscreen.tap(x + dx, y);
        return place(page);
      };
      assert.deepEqual([await placeAt(-108), await placeAt(0)], ["(1,1)", "(4,1)"]);
      const finger = await touchscreen.touchStart(x - 36, y);
      await finger.move(x + 36, y);
      await finger.end();
      assert.deepEqual([await place(page), await placeAt(0)], ["(4,1)", "(2,1)"]);

      await page.tap("#fit");
      const [resting, moving] = [
        await touchscreen.touchStart(x, y),
        await touchscreen.touchStart(x + 30, y),
      ];
      await moving.move(x + 110, y);
      await moving.end();
      await resting.end();
      assert.equal(await placeAt(-108), "(3,1)");

      const slider = await boxOf(page, "#scrubber");
      assert(slider.height >= 32);
      await touchscreen.tap(slider.x + 10 + ((slider.width - 20) * 4) / 13, slider.y + 4);
      assert.equal(await step(page), 4);
      await page.tap("#ticks span");
      assert.equal(await step(page), 8);
      await page.tap("#next-mark");
      assert.equal(await step(page), 9);
    },
    PHONE,
  ),
);
