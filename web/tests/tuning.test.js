import assert from "node:assert/strict";
import { after, test } from "node:test";
import { HOSTILE, scrollsSideways, startHarness } from "./harness.js";

const { write, run, visit, stop } = await startHarness();
after(stop);

write("in/a.txt", "1\n");
write(
  "runner.toml",
  `directory = "in"
[kind.own]
tasks = "*.txt"
solver = "sh solver.sh"
score = 'Score = (\\d+)'
goal = "min"
params.STEP = { default = 90, min = 0, max = 100 }
params.MOVE = { default = "${HOSTILE}", values = ["${HOSTILE}", "crash"] }
`,
);
write(
  "solver.sh",
  '[ "$MOVE" = crash ] && exit 1; echo x; echo Score = $((9000 + (STEP - 30) * (STEP - 30))) >&2',
);
const tuned = JSON.parse(
  run(["tune", "--runs", "80", "--cores", "1", "--seed", "1", "--json"]).trim().split("\n").pop() ??
    "",
);
run(["report", "--output", "site"]);

test("a tuning gives its outcome, and a chart for each parameter whose values stay text", () =>
  visit(
    "site/index.html",
    async (page) => {
      const words = await page.locator("#tuning").innerText();
      assert.match(words, /beat the defaults\s+80 solver runs/);
      assert.ok(words.includes(tuned.set) && words.includes(`chosen: ${HOSTILE}`), words);
      assert.deepEqual(await page.locator("#tuning h4").allInnerTexts(), ["STEP", "MOVE"]);
      assert.equal(await scrollsSideways(page), false);
    },
    { viewport: { width: 360, height: 700 } },
  ));
