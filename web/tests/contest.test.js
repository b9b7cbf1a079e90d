// The report on a heuristic contest: the last run, where it loses, and what its judge draws.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { HOSTILE, ready, scrollsSideways, startHarness } from "./harness.js";

/** @import { Page } from "playwright-core" */

const { write, run, visit, stop } = await startHarness();
after(stop);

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

/** @type {(use: (page: Page) => Promise<void>, options?: object) => Promise<void>} */
const visitReport = (use, options) => visit("site/index.html", use, options, /Blocked script/);

test("the last run is set against an earlier one of the reader's choice", () =>
  visitReport(async (page) => {
    const verdict = page.locator("#verdict");
    assert.match(
      await verdict.innerText(),
      /and second\n.*\(1 failed\).*6 wins, 0 ties, 3 losses/s,
    );
    await page.selectOption("#baseline", { label: "first" });
    assert.equal(
      await verdict.locator("h2").innerText(),
      `No clear difference between ${HOSTILE} and first`,
    );
    const column = (/** @type {string} */ name) =>
      page.locator(`#runs [data-label="${name}"]`).allInnerTexts();
    assert.deepEqual(await column("Verdicts"), [
      "8 accepted\n1 invalid",
      "9 accepted",
      "9 accepted",
    ]);
    assert.deepEqual((await column("Sum")).slice(1), ["0.00000459", "0.0000045"]);
    assert.deepEqual(await page.locator("#runs mark").allInnerTexts(), ["GAIN=10", "GAIN=0"]);
  }));

test("gains are plotted by a feature, and read by keyboard", () =>
  visitReport(async (page) => {
    const [plot, reading] = [page.locator("#where svg"), page.locator("#where .reading")];
    assert.equal(await page.inputValue("#feature"), "M", "the feature that explains the most");
    assert.equal(await plot.locator(".loss").count(), 3);
    await page.selectOption("#feature", "N");
    await ready(page);
    await plot.press("End");
    assert.match(
      await reading.innerText(),
      /^8\.txt, N=900: .* invalid; second 9\.1e-7 \(100\.00%\)$/,
    );
    await page.selectOption("#feature", "mode");
    await page.selectOption("#measure", "score");
    await ready(page);
    await plot.press("Home");
    assert((await reading.innerText()).includes(`mode=${HOSTILE}0`));
    assert.equal(await plot.locator(".dot").count(), 18);
  }));

test("the worst tasks have their logs, and pictures whose scripts never run", () =>
  visitReport(async (page) => {
    const cards = page.locator("#worst .card");
    assert.deepEqual((await cards.locator("h4").allInnerTexts()).slice(0, 3), [
      "8.txt",
      "2.txt",
      "5.txt",
    ]);
    await cards.nth(1).getByText("Standard error").click();
    assert.equal(await cards.nth(1).locator("pre").innerText(), `[DATA] mode = ${HOSTILE}2\n`);
    assert.equal(await cards.nth(1).locator("iframe").getAttribute("sandbox"), "");
    await cards.nth(1).frameLocator("iframe").getByText("drawn 151").waitFor();
    await page.locator("#rows .picture button").first().press("Enter");
    const image = page.locator("#viewer img");
    await image.evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
    await page.keyboard.press("Escape");
    assert(await image.isHidden());
    assert.equal(await page.locator("img[onerror]").count(), 0);
  }));

test("on a phone nothing scrolls sideways, and a tap reads a dot", () =>
  visitReport(
    async (page) => {
      assert(!(await scrollsSideways(page)));
      await page.locator("#where .cross").tap();
      assert.match(await page.locator("#where .reading").innerText(), /^8\.txt/);
    },
    { hasTouch: true, viewport: { width: 320, height: 640 } },
  ));
