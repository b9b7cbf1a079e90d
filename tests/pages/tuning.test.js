// The report's section on a tuning.

import assert from "node:assert/strict";
import { inEachBrowser, PHONE, scrollsSideways, text, texts } from "./browsers.js";
import { HOSTILE, path, run, write } from "./folder.js";

for (let task = 0; task < 20; task++) {
  write(`in/${task}.txt`, `${task}\n`);
}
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
  '[ "$MOVE" = crash ] && exit 1; read n; echo x; echo Score = $((9000 + n + (STEP - 30) * (STEP - 30))) >&2',
);
const tuned = JSON.parse(
  run(["tune", "--runs", "80", "--cores", "1", "--seed", "1", "--json"]).trim().split("\n").pop() ??
    "",
);
run(["report", "--output", "site"]);

inEachBrowser("a tuning has its outcome, and a chart for each parameter, as text", (visit) =>
  visit(
    path("site/index.html"),
    async (page) => {
      const words = await text(page, "#tuning");
      assert.match(words, /beat the defaults\s+80 solver runs/);
      assert.ok(words.includes(tuned.set) && words.includes(`chosen: ${HOSTILE}`), words);
      assert.deepEqual(await texts(page, "#tuning h4"), ["STEP", "MOVE"]);
      assert.equal(await scrollsSideways(page), false);
    },
    PHONE,
  ),
);
