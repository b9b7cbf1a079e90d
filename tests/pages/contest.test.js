// The report on a heuristic contest: the last run, where it loses, and what its judge draws.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  boxOf,
  choose,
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

for (let task = 0; task < 9; task++) write(`in/${task}.txt`, `${100 * (task + 1)} ${task % 3}\n`);
write(
  "runner.toml",
  `directory = "in"
[kind.ahc]
tasks = "*.txt"
solver = "sh solver.sh"
judge = "sh judge.sh {answer}"
score = 'Score = (\\S+)'
invalid = 'Score = 0$'
goal = "max"
features = "N M"
picture = "vis.html"
[kind.ahc.params]
GAIN = { default = 0, min = 0, max = 50 }
`,
);
// Scores are tiny, so that rounding them would show. An odd answer gets a page, and no lone SVG.
write(
  "judge.sh",
  `read a < $1
svg="<svg xmlns=\\"http://www.w3.org/2000/svg\\" viewBox=\\"0 0 9 9\\"><script>alert(1)</script></svg>"
case $a in *[13579]) svg="<p>drawn $a</p>$svg"; esac
echo "<html><body>$svg</body></html>" > vis.html
case $a in no) printf 'Score = 0';; *) echo "Score = \${a}e-9"; esac`,
);
write(
  "solver.sh",
  `read n m; echo '[DATA] mode = ${HOSTILE}'$m >&2
case $GAIN,$n,$m in 20,900,*) echo no;; 20,*,2) echo $((n / 2 + 1));; *) echo $((n + GAIN)); esac`,
);
run(["--name", "first"]);
run(["--name", "second", "--set", "GAIN=10"]);
run(["--name", HOSTILE, "--set", "GAIN=20"], 1);
run(["report", "--output", "site"]);

const INDEX = path("site/index.html");
const SANDBOXED = { expected: /Blocked script/ };

inEachBrowser("the last run is set against an earlier one of the reader's choice", (visit) =>
  visit(
    INDEX,
    async (page) => {
      assert.match(
        await text(page, "#verdict"),
        /and second\n.*\(1 failed\).*6 wins, 0 ties, 3 losses/s,
      );
      await choose(page, "#baseline", "first");
      assert.equal(
        await text(page, "#verdict h2"),
        `No clear difference between ${HOSTILE} and first`,
      );
      const column = (/** @type {string} */ name) => texts(page, `#runs [data-label="${name}"]`);
      assert.deepEqual(await column("Verdicts"), [
        "8 accepted\n1 invalid",
        "9 accepted",
        "9 accepted",
      ]);
      assert.deepEqual((await column("Sum")).slice(1), ["0.00000459", "0.0000045"]);
      assert.deepEqual(await texts(page, "#runs mark"), ["GAIN=10", "GAIN=0"]);
    },
    SANDBOXED,
  ),
);

inEachBrowser("gains are plotted by a feature, and read by keyboard", (visit) =>
  visit(
    INDEX,
    async (page) => {
      const readingAt = async (/** @type {string} */ key) => {
        await ready(page);
        await page.$eval("#where svg", (plot) => plot.focus());
        await press(page, key);
        return text(page, "#where .reading");
      };
      const feature = await page.$eval("select#feature", (list) => list.value);
      assert.equal(feature, "M", "the feature that explains the most");
      assert.equal((await page.$$("#where svg .loss")).length, 3);
      await page.select("#feature", "N");
      assert.match(
        await readingAt("End"),
        /^8\.txt, N=900: .* invalid; second 9\.1e-7 \(100\.00%\)$/,
      );
      await page.select("#feature", "mode");
      await page.select("#measure", "score");
      assert((await readingAt("Home")).includes(`mode=${HOSTILE}0`));
      assert.equal((await page.$$("#where svg .dot")).length, 18);
    },
    SANDBOXED,
  ),
);

inEachBrowser("the worst tasks have their logs, and pictures whose scripts never run", (visit) =>
  visit(
    INDEX,
    async (page) => {
      assert.deepEqual((await texts(page, "#worst .card h4")).slice(0, 3), [
        "8.txt",
        "2.txt",
        "5.txt",
      ]);
      const card = "#worst .card:nth-child(2)";
      await page.click(`${card} ::-p-text(Standard error)`);
      assert.equal(await text(page, `${card} pre`), `[DATA] mode = ${HOSTILE}2\n`);
      const frame = await page.$(`${card} iframe`);
      assert.equal(await frame?.evaluate((it) => it.getAttribute("sandbox")), "");
      const address = await frame?.evaluate((it) => it.src);
      assert.match(readFileSync(new URL(`${address}`), "utf8"), /drawn 151/);
      await page.focus("#rows .picture button");
      await press(page, "Enter");
      assert((await imageWidth(page, "#viewer img")) > 0);
      await press(page, "Escape");
      assert.deepEqual(await texts(page, "#viewer img"), []);
      assert.equal(await page.$("img[onerror]"), null);
    },
    SANDBOXED,
  ),
);

inEachBrowser("on a phone nothing scrolls sideways, and a tap reads a dot", (visit) =>
  visit(
    INDEX,
    async (page) => {
      assert(!(await scrollsSideways(page)));
      await page.select("#measure", "gain");
      await ready(page);
      const plot = await boxOf(page, "#where svg");
      const starts = await page.$$eval("#where svg text", (labels) =>
        labels.map((label) => label.getBoundingClientRect().x),
      );
      assert(Math.min(...starts) >= plot.x - 0.5, "a label has lost its sign");
      await page.tap("#where .cross");
      assert.match(await text(page, "#where .reading"), /^8\.txt/);
    },
    { ...PHONE, ...SANDBOXED },
  ),
);
