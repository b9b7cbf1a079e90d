// What a replay says and shows. controls.test.js tests its controls.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { around, centreOf, pixelsOf } from "./board.js";
import {
  boxOf,
  drawn,
  inEachBrowser,
  open,
  PHONE,
  press,
  scrollsSideways,
  text,
  texts,
} from "./browsers.js";
import { HOSTILE, path, replayOf, run, write } from "./folder.js";

/** @import { Page } from "puppeteer-core" */

const ZOOM_HINT = "Zoom in to see the numbers";
const LIGHT_FLOOR = [0xf7, 0xf5, 0xf0];
const DARK_FLOOR = [0x4a, 0x52, 0x60];
const FOREGROUND = [0x1d, 0x23, 0x2c];
const FAULT = [0xd7, 0x19, 0x1c];
/** The colour of the first worker's arms. */
const ARM = [10, 86, 131];
/** The colours of wasted steps, for the first worker and the second. */
const WASTE = [
  [4, 102, 158],
  [200, 140, 7],
];

write("large.desc", run(["generate", "wrappers", "--seed", "1", "--size", "400"]));
run(["solve", "large.desc", "--strategy", "greedy", "--output", "large.sol"]);
const LARGE_STEPS = run(["show", "large.desc", "large.sol", "--output", "large.html"]).slice(3, -1);

inEachBrowser("a 400 x 400 mine is wrapped in the judge's time, and shows trails at Fit", (visit) =>
  visit(path("large.html"), async (page) => {
    assert(statSync(path("large.html")).size < 2_000_000);
    await page.click("#first");
    const bare = await pixelsOf(page, LIGHT_FLOOR);
    assert(bare > 10_000);
    const { x, y, width, height } = await boxOf(page, "#scrubber");
    await page.mouse.move(x + 4, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width + 10, y + height / 2, { steps: 2 });
    await page.mouse.up();
    assert.equal(await text(page, "#clock"), `step ${LARGE_STEPS} of ${LARGE_STEPS}`);
    assert.equal(await text(page, "#verdict"), `Wraps the mine in ${LARGE_STEPS} steps`);
    assert.match(await text(page, "#gauges"), /Left to wrap\s+0\n/);
    assert.equal(await pixelsOf(page, LIGHT_FLOOR), 0);
    const wrapped = () => pixelsOf(page, [124, 180, 209]);
    const betweenTrails = await wrapped();
    await press(page, "t");
    assert((await wrapped()) > 1.5 * betweenTrails);
    await press(page, "Home");
    assert.equal(await pixelsOf(page, LIGHT_FLOOR), bare);
  }),
);

/** @param {Page} page */
async function assertWallsDiffer(page) {
  const [seen, unseen] = await page.$$eval("#legend li", (entries) =>
    entries
      .filter((entry) => entry.textContent.startsWith("wall"))
      .map((entry) => entry.querySelector("span")?.style.background.match(/\d+/g) ?? []),
  );
  assert(seen.some((channel, index) => Math.abs(+channel - +unseen[index]) > 40));
}

const KINDS = [
  { kind: "Maze", score: /^Reaches the goal in \d+ steps$/, legend: ["wall", "start", "goal"] },
  {
    kind: "Dungeon",
    score: /^Escapes at time \d+$/,
    legend: ["no passage", "one-way passage", "time to leave by that side", "water"],
  },
  { kind: "Rectangles", score: /^Exactly 1 way to cut this board$/, legend: ["clue", "border"] },
  { kind: "Troll", score: /^Reaches the gold in \d+ turns$/, legend: ["wall", "stack", "gold"] },
];
for (const { kind, score, legend } of KINDS) {
  write(`${kind}.txt`, run(["generate", kind.toLowerCase(), "--seed", "1"]));
  run(["solve", `${kind}.txt`, "--output", `${kind}.sol`]);
  run(["show", `${kind}.txt`, `${kind}.sol`, "--output", `${kind}.html`]);
  inEachBrowser(`${kind} is explained on a dark phone`, (visit) =>
    visit(
      path(`${kind}.html`),
      async (page) => {
        assert.equal(await text(page, "#kind"), kind);
        assert.match(await text(page, "#goal"), /\w+ .*\.$/);
        assert.match(await text(page, "#verdict"), score);
        const entries = await text(page, "#legend li");
        for (const entry of legend) assert(entries.includes(entry), entry);
        assert(!(await scrollsSideways(page)));
        if (kind === "Troll") await assertWallsDiffer(page);
        if (kind === "Dungeon") assert.equal(await text(page, "#hint"), ZOOM_HINT);
        const atEnd = await pixelsOf(page, DARK_FLOOR);
        await press(page, "Home");
        assert.notEqual(await pixelsOf(page, DARK_FLOOR), atEnd);
      },
      { ...PHONE, dark: true },
    ),
  );
}

const INNER_ROWS = ["#@o.G#", ...Array(15).fill("#....#")].map((row) => row.padEnd(18, "#"));
/** @type {[string, RegExp][]} */
const IMPOSSIBLE = [
  [
    replayOf(
      "poor",
      ["troll 1", "#".repeat(18), ...INNER_ROWS, "#".repeat(18)].join("\n"),
      "impossible: no",
    ),
    /only 1 of the 22 blocks/,
  ],
  [replayOf("sealed", `{"x"} {"x"} {"x"} {"x"} 0 0`, "-1"), /No passages lead/],
  [replayOf("deep", `{"1","9"} {"x","x"} {"x","x"} {"x","x"} 1 0`, "-1"), /the water cuts off/],
  [replayOf("odd", "+--+--+\n| 3   |\n+--+--+\n"), /add up to 3, but the board's area is 2/],
];
inEachBrowser("an impossible task gives its reason", (visit) =>
  visit(IMPOSSIBLE[0][0], async (page) => {
    for (const [file, reason] of IMPOSSIBLE) {
      await open(page, file);
      assert.match(await text(page, "#result"), /^Impossible: /);
      assert.match(await text(page, "#detail"), reason);
    }
  }),
);

const DROWNED = replayOf("drowned", `{"1","9"} {"x","x"} {"x","x"} {"x","x"} 1 0`, "10\nUU", 1);
inEachBrowser("a dungeon's squares, steps and times are those of its judge", (visit) =>
  visit(DROWNED, async (page) => {
    assert.match(await text(page, "#verdict"), /step 1, time 0, level 1, column 0: 'U' .* time 9/);
    assert.equal(await text(page, "#clock"), "time 9 of 9");
    assert.match(await text(page, "#gauges"), /Steps taken\s+1\n/);
    assert.equal(await text(page, ".action.bad"), "✗ goes up: U (refused)");
    await press(page, "f");
    assert.match(await text(page, "#pointed"), /^level 1, column 0.*↑9/);
    await press(page, "i i");
    assert.equal(await text(page, "#place"), "surface, column 0");
    await press(page, "ArrowLeft");
    assert.equal(await text(page, ".action:not(.bad)"), "goes up: U", "the move takes a while");
  }),
);

const TILED = replayOf("tiled", "+--+--+--+\n| 1  1  1|\n+--+--+--+\n");
inEachBrowser("a rectangle's border appears with it", (visit) =>
  visit(TILED, async (page) => {
    const borderAfter = async (/** @type {number} */ column) =>
      pixelsOf(page, FOREGROUND, { box: around(await centreOf(page, [3, 1], column + 0.5, 0), 8) });
    await press(page, "Home");
    assert.deepEqual([await borderAfter(0), await borderAfter(1)], [0, 0]);
    assert((await borderAfter(2)) > 0, "the board keeps its outline");
    await press(page, "ArrowRight");
    assert((await borderAfter(0)) > 0);
    assert.equal(await borderAfter(1), 0);
  }),
);

// Worker 1 needs the wheels that worker 3 collects, and the beacon that it plants.
const CREW = "(0,0),(12,0),(12,3),(0,3)#(0,1)##C(1,1);C(2,1);X(3,1);R(3,0);F(4,0)";
const UNREADABLE = ["xDD#SRDZ", "B(1,"].map((rest, number) =>
  replayOf(`unreadable-${number}`, CREW, `DDDCCZZZZFT(3,0)ZZ#DDDDDDD${rest}`, 1),
);
inEachBrowser("the ring is on the worker whose route cannot be read", (visit) =>
  visit(UNREADABLE[0], async (page) => {
    const others = ["teleports: T(3,0)", "takes no action"];
    for (const [number, file] of UNREADABLE.entries()) {
      await open(page, file);
      assert.match(await text(page, "#detail"), /^Worker 2 reaches this text after step 11/);
      assert.equal((await texts(page, ".action"))[0].replace(" (wasted)", ""), others[number]);
      assert.match(await text(page, "#gauges"), /wheels \(F\)\s+0\n/);
      const box = around(await centreOf(page, [12, 3], 10, 1), 56);
      const ringed = await pixelsOf(page, FAULT, { box });
      assert(ringed > 300);
      assert.equal(await pixelsOf(page, FAULT), ringed);
      await page.click("#to-fault");
      assert.match(await text(page, "#pointed"), /^\(10,1\).*fault · worker 2$/);
      await page.click("#back");
      assert.equal(await pixelsOf(page, FAULT), 0);
    }
  }),
);

const POCKETS = [250, 150, 50];
const OUTLINE = POCKETS.map((x) => `(${x + 3},3),(${x + 3},11),(${x},11),(${x},3)`).join(",");
const COMB = `(0,0),(300,0),(300,3),${OUTLINE},(0,3)#(0,1)##`;
const BARE = replayOf("bare", COMB, "D".repeat(298) + "A".repeat(297), 1);
inEachBrowser(
  "unwrapped clusters are ringed, and the worker and the cursor hide nothing",
  (visit) =>
    visit(BARE, async (page) => {
      assert.match(await text(page, "#verdict"), /74 squares are unwrapped, the first at \(0,0\)/);
      for (const x of POCKETS) {
        const beside = around(await centreOf(page, [300, 11], x - 5, 3.5), 5);
        assert((await pixelsOf(page, FAULT, { box: beside, tolerance: 70 })) > 5, `at x = ${x}`);
      }
      const named = await centreOf(page, [300, 11], 0, 10);
      assert.equal(await pixelsOf(page, FAULT, { box: around(named, 1), tolerance: 70 }), 4);
      const ring = around({ x: named.x, y: named.y + 15 }, 1);
      assert.equal(await pixelsOf(page, FAULT, { box: ring, tolerance: 70 }), 4);

      const worker = await centreOf(page, [300, 11], 1, 9);
      const disc = () => pixelsOf(page, [0, 0x72, 0xb2], { box: around(worker, 6) });
      const uncovered = await disc();
      assert(uncovered > 20);
      await page.mouse.move(worker.x, worker.y);
      assert.match(await text(page, "#pointed"), /worker 1/);
      assert.equal(await disc(), uncovered);
      await press(page, "l");
      assert.equal(await text(page, "#place"), "(2,1)");
      assert.equal(await disc(), uncovered, "with the cursor on the next square");
      assert((await pixelsOf(page, FOREGROUND, { box: around(worker, 20), tolerance: 40 })) > 20);

      await press(page, "f");
      assert.equal(await text(page, "#pointed"), "(0,0) unwrapped · fault");
    }),
);

const DETOUR = replayOf("detour", "(0,0),(6,0),(6,2),(0,2)#(0,0)##F(1,1)", "DWZZSDDD", 1);
const IDLERS = replayOf("idlers", CREW, "DDDCAAZ#DDZDDD", 1);
inEachBrowser("the step onto a booster is not wasted, and waste has its worker's colour", (visit) =>
  visit(DETOUR, async (page) => {
    await press(page, "Home ArrowRight ArrowRight");
    assert.equal(await text(page, ".action"), "goes up: W");
    await press(page, "ArrowRight");
    assert.equal(await text(page, ".action"), "waits: Z (wasted)");
    assert.equal((await texts(page, "#actors td.number"))[3], "1");

    await open(page, IDLERS);
    const wasteAt = async (/** @type {number} */ worker, /** @type {number} */ column) => {
      const box = around(await centreOf(page, [12, 3], column, 1), 36);
      return pixelsOf(page, WASTE[worker], { box, tolerance: 2 });
    };
    assert.equal(await wasteAt(1, 5), 0);
    await press(page, "v");
    assert((await wasteAt(0, 2)) > 100 && (await wasteAt(1, 5)) > 100);
    assert.deepEqual([await wasteAt(1, 2), await wasteAt(0, 5)], [0, 0]);
    const { x, y } = await centreOf(page, [12, 3], 5, 1);
    await page.mouse.click(x, y);
    assert.match(await text(page, "#pointed"), /1 wasted by worker 2/);
  }),
);

write("block.txt", run(["generate", "block", "--seed", "1", "--size", "20"]));
const BLOCK = replayOf("block", readFileSync(path("block.txt"), "utf8"));
const MISSED = replayOf(
  "missed",
  "1,1,5,4,4,0,0,0,0,0,0#(11,21)#(14,22)",
  "(10,20),(15,20),(15,23),(10,23)#(10,20)##",
  1,
);
inEachBrowser("a block puzzle states its conditions, and marks a misplaced square", (visit) =>
  visit(BLOCK, async (page) => {
    assert.match(await text(page, "#verdict"), /^Meets the conditions with \d+ vertices$/);
    assert.match(await text(page, "#detail"), /a longer side of 18 to 20, an area of at least 80/);
    await open(page, MISSED);
    await press(page, "f");
    assert.equal(await text(page, "#pointed"), "(14,22) mine · fault · to exclude");
  }),
);

// Dominoes fit this board in far more ways than the judge's search can count.
const CHECKERED = Array.from({ length: 64 }, (_, y) => (y % 2 ? ". 2 " : "2 . ").repeat(32));
write("cut.txt", run(["generate", "rectangles", "--seed", "1", "--size", "64"]));
const NO_ANSWER = replayOf("cut", readFileSync(path("cut.txt"), "utf8"), "No Answer.");
const COUNTED = replayOf("counted", CHECKERED.join("\n"), "Answers: 123456789");
inEachBrowser(
  "a large board has dots for clues, a hint to zoom and an unconfirmed count",
  (visit) =>
    visit(NO_ANSWER, async (page) => {
      assert.equal(await text(page, "#verdict"), "Unconfirmed claim: no way to cut this board");
      await open(page, COUNTED);
      assert.match(await text(page, "#verdict"), /^Unconfirmed claim: exactly 123456789 ways/);
      const darkPixelsAt = async (/** @type {number} */ column) => {
        const box = around(await centreOf(page, [64, 64], column, 10), 2);
        return pixelsOf(page, FOREGROUND, { box, tolerance: 40 });
      };
      assert((await darkPixelsAt(10)) > 4);
      assert.equal(await darkPixelsAt(11), 0);
      assert.equal(await text(page, "#hint"), ZOOM_HINT);
      await press(page, "+");
      assert.equal(await text(page, "#hint"), "Point or tap to read a square");
    }),
);

const RENUMBERED = replayOf(
  "renumbered",
  "+--+--+--+\n| 1  2   |\n+--+--+--+\n",
  "+--+--+--+\n| 1| 1| 1|\n+--+--+--+\n",
  1,
);
const BUMPED = replayOf("bumped", CREW, "DDDCWW#DDD", 1);
const WALLED = replayOf("walled", "#####\n#S E#\n#####", "RU", 1);
inEachBrowser("a changed clue is ringed, and a refused action is marked", (visit) =>
  visit(RENUMBERED, async (page) => {
    const { x, y } = await centreOf(page, [3, 1], 1, 0);
    assert((await pixelsOf(page, FAULT, { box: around({ x, y: y - 51 }, 4) })) > 8);
    await press(page, "f");
    assert.match(await text(page, "#pointed"), /^row 1, column 2 .*fault$/);

    await open(page, BUMPED);
    const refused = "✗ goes up: W (refused)";
    assert.deepEqual(await texts(page, ".action"), [refused, "does not get its turn"]);
    assert.deepEqual(await texts(page, ".action.bad"), [refused]);
    const aboveTheMine = around(await centreOf(page, [12, 3], 4, -1), 8);
    assert.equal(await pixelsOf(page, ARM, { box: aboveTheMine, tolerance: 4 }), 0);
    const inTheMine = around(await centreOf(page, [12, 3], 4, 0), 8);
    assert((await pixelsOf(page, ARM, { box: inTheMine, tolerance: 4 })) > 0);

    await open(page, WALLED);
    assert.match(await text(page, "#verdict"), /^invalid: step 2,/);
    assert.equal(await text(page, "#clock"), "step 2 of 2");
    assert.equal(await text(page, ".action.bad"), "✗ goes up: U (refused)");
  }),
);

const WHEELS = Array.from({ length: 12 }, (_, x) => `F(${x + 1},0)`).join(";");
const CROWDED = replayOf(
  "crowded",
  `(0,0),(14,0),(14,1),(0,1)#(0,0)##${WHEELS}`,
  "D".repeat(13) + "FZ".repeat(12) + "Z".repeat(600),
);
inEachBrowser("a click on overlapping ticks goes to the one that the tooltip names", (visit) =>
  visit(CROWDED, async (page) => {
    const first = await boxOf(page, "#ticks span");
    const y = first.y + first.height / 2;
    for (let x = Math.ceil(first.x) + 1; x < first.x + 30; x += 2) {
      const tooltip = await page.evaluate(
        (x, y) => document.elementFromPoint(x, y)?.getAttribute("title") ?? "",
        x,
        y,
      );
      await page.mouse.click(x, y);
      assert.equal(await text(page, "#clock"), `${tooltip.split(":")[0]} of 637`);
    }
  }),
);

// The long title and message, and the row of marks, leave little room for the controls.
const WORDY = replayOf(HOSTILE, CREW, "DDDCWW?#DDD", 1);
inEachBrowser("a phone shows the title as typed, and Play whichever way it is held", (visit) =>
  visit(
    WORDY,
    async (page) => {
      const title = `${HOSTILE}.sol on ${HOSTILE}.txt`;
      assert.deepEqual([await text(page, "h1"), await page.title()], [title, title]);
      assert.equal(await page.$("img"), null);
      for (const [width, height] of [
        [320, 568],
        [568, 320],
        [844, 390],
      ]) {
        await page.setViewport({ ...page.viewport(), width, height });
        await drawn(page);
        const [play, board] = [await boxOf(page, "#play"), await boxOf(page, "#board")];
        for (const box of [play, board]) {
          assert(box.y >= 0 && box.y + box.height <= height, `${width} x ${height}`);
        }
        assert(board.height > 150 && !(await scrollsSideways(page)), `${width} x ${height}`);
      }
    },
    PHONE,
  ),
);
