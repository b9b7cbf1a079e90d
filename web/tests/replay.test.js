import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { after, test } from "node:test";
import { HOSTILE, ready, scrollsSideways, startHarness } from "./harness.js";

/** @import { Page } from "playwright-core" */

const LIGHT_FLOOR = [0xf7, 0xf5, 0xf0];
const DARK_FLOOR = [0x4a, 0x52, 0x60];
const FAULT = [0xd7, 0x19, 0x1c];
const WASTE = [0xc8, 0x4b, 0x00];

const { path, write, run, visit, stop } = await startHarness();
after(stop);

const CORRIDOR = `${HOSTILE}.desc`;
write(CORRIDOR, "(0,0),(8,0),(8,3),(0,3)#(0,1)#(4,1),(5,1),(5,2),(4,2)#L(1,1);C(2,1);X(3,1)");
write("corridor.sol", "QQQQDDDCLDDD#WDDDD");
run(["show", CORRIDOR, "corridor.sol", "--output", "corridor.html"]);

/**
 * How many pixels of the board have exactly this colour.
 * @param {Page} page
 * @param {number[]} rgb
 */
async function pixelsOf(page, rgb) {
  await ready(page);
  return page.evaluate(([red, green, blue]) => {
    const board = /** @type {HTMLCanvasElement} */ (document.querySelector("#board"));
    const pen = new OffscreenCanvas(board.width, board.height).getContext("2d");
    pen?.drawImage(board, 0, 0);
    const pixels = new Uint32Array(
      pen?.getImageData(0, 0, board.width, board.height).data.buffer ?? [],
    );
    const [wanted] = new Uint32Array(Uint8Array.of(red, green, blue, 255).buffer);
    return pixels.filter((pixel) => pixel === wanted).length;
  }, rgb);
}

/** @type {(page: Page, name: string) => Promise<string>} */
const gauge = (page, name) =>
  page.locator("#gauges tr", { hasText: name }).locator("td").innerText();
/** @type {(page: Page) => Promise<string>} */
const clock = (page) => page.locator("#clock").innerText();

/**
 * Drags the scrubber's thumb from one end to past the other.
 * @param {Page} page
 */
async function scrubToEnd(page) {
  const box = await page.locator("#scrubber").boundingBox();
  assert(box);
  await page.mouse.move(box.x + 4, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width + 20, box.y + box.height / 2, { steps: 4 });
  await page.mouse.up();
}

test("scrubbing a 400 x 400 mine to the end wraps every square in the judge's time", async () => {
  write("large.desc", run(["generate", "wrappers", "--seed", "1", "--size", "400"]));
  run(["solve", "large.desc", "--strategy", "greedy", "--output", "large.sol"]);
  const time = run(["check", "large.desc", "large.sol"]).trim().replace("ok ", "");
  run(["show", "large.desc", "large.sol", "--output", "large.html"]);
  assert(statSync(path("large.html")).size < 2_000_000);
  await visit("large.html", async (page) => {
    await page.click("#first");
    const bare = await pixelsOf(page, LIGHT_FLOOR);
    assert(bare > 10_000);
    await scrubToEnd(page);
    assert.equal(await clock(page), `step ${time} of ${time}`);
    assert.equal(await gauge(page, "Left to wrap"), "0");
    assert.equal(await pixelsOf(page, LIGHT_FLOOR), 0);
    assert((await page.locator("#actors tr").count()) > 2, "the answer should use clones");
    await page.keyboard.press("Home");
    assert.equal(await pixelsOf(page, LIGHT_FLOOR), bare);
  });
});

test("a name is shown as typed", () =>
  visit("corridor.html", async (page) => {
    assert.equal(await page.locator("h1").innerText(), CORRIDOR);
    assert.equal(await page.title(), CORRIDOR);
    assert.equal(await page.locator("img").count(), 0);
  }));

test("stepping shows the stock and each worker's timers", () =>
  visit("corridor.html", async (page) => {
    const workers = () => page.locator("#actors td.number").allInnerTexts();
    await page.keyboard.press("Shift+ArrowLeft");
    for (let step = 3; step < 7; step++) await page.keyboard.press("ArrowRight");
    assert.equal(await clock(page), "step 7 of 13");
    assert.deepEqual([await gauge(page, "drills"), await gauge(page, "clones")], ["1", "1"]);
    assert.equal((await workers())[4], "–");
    for (let step = 7; step < 10; step++) await page.click("#forward");
    assert.deepEqual([await gauge(page, "drills"), await gauge(page, "clones")], ["0", "0"]);
    const [arms, wheels, drill, , clonesArms] = await workers();
    assert.deepEqual([arms, wheels, drill, clonesArms], ["3", "0", "29", "3"]);
  }));

test("playing starts over, pauses, and runs to the end at the chosen speed", () =>
  visit("corridor.html", async (page) => {
    await page.keyboard.press("Space");
    assert.equal(await page.locator("#play").innerText(), "Pause");
    await page.keyboard.press("Space");
    assert.equal(await page.locator("#play").innerText(), "Play");
    assert.notEqual(await clock(page), "step 13 of 13");
    for (let notch = 0; notch < 6; notch++) await page.keyboard.press("ArrowUp");
    assert.equal(await page.inputValue("#speed"), "100");
    await page.click("#play");
    await page.getByText("step 13 of 13").waitFor();
    assert.equal(await page.locator("#play").innerText(), "Play");
  }));

test("the mouse and the keys zoom and pan", () =>
  visit("corridor.html", async (page) => {
    const box = await page.locator("#board").boundingBox();
    assert(box);
    const [x, y] = [box.x + box.width / 2 + 20, box.y + box.height / 2];
    const squareAt = async (dx = 0) => {
      await page.mouse.move(x + dx, y, { steps: 2 });
      return page.locator("#pointed").innerText();
    };
    assert.deepEqual([await squareAt(216), await squareAt()], ["(7,1)", "(4,1)"]);
    await page.mouse.wheel(0, -2000);
    await ready(page);
    assert.deepEqual([await squareAt(216), await squareAt()], ["(5,1)", "(4,1)"]);
    await page.mouse.down();
    await page.mouse.move(x + 320, y);
    await page.mouse.up();
    assert.equal(await squareAt(), "(2,1)");
    for (const key of "0dd") await page.keyboard.press(key);
    assert.equal(await squareAt(), "(6,1)");
    for (const key of "0+") await page.keyboard.press(key);
    assert.equal(await squareAt(216), "(6,1)");
  }));

test("wasted steps are a view of their own", () =>
  visit("corridor.html", async (page) => {
    assert.equal(await pixelsOf(page, WASTE), 0);
    await page.keyboard.press("v");
    assert((await pixelsOf(page, WASTE)) > 100);
  }));

test("an invalid answer ends at its fault, which is marked", async () => {
  write("crash.sol", "DDDDDD");
  run(["show", CORRIDOR, "crash.sol", "--output", "crash.html"], 1);
  await visit("crash.html", async (page) => {
    assert.match(await page.locator("#verdict").innerText(), /^invalid: step 4, .*wall at \(4,1\)/);
    assert.equal(await clock(page), "step 4 of 4");
    assert((await pixelsOf(page, FAULT)) > 100);
    await page.click("#back");
    assert.equal(await pixelsOf(page, FAULT), 0);
  });
});

for (const kind of ["maze", "dungeon", "rectangles", "troll"]) {
  test(`${kind}: replays in a dark, narrow window`, async () => {
    write(`${kind}.txt`, run(["generate", kind, "--seed", "1"]));
    run(["solve", `${kind}.txt`, "--output", `${kind}.sol`]);
    const verdict = run(["show", `${kind}.txt`, `${kind}.sol`, "--output", `${kind}.html`]);
    const viewport = { width: 360, height: 740 };
    /** @param {Page} page */
    const check = async (page) => {
      assert.equal(await page.locator("#verdict").innerText(), verdict.trim());
      assert(!(await scrollsSideways(page)));
      const atEnd = await pixelsOf(page, DARK_FLOOR);
      await page.click("#first");
      assert.notEqual(await pixelsOf(page, DARK_FLOOR), atEnd);
    };
    await visit(`${kind}.html`, check, { colorScheme: "dark", viewport });
  });
}
