// A tuning's page.

import assert from "node:assert/strict";
import { inEachBrowser, PHONE, scrollsSideways, shows, text, texts } from "../browsers.js";
import { Contest, HOSTILE, shared } from "../folder.js";
import { axisLabels, gain } from "./reading.js";

const MOVES = [HOSTILE, "crash", "relocate", "exchange", "reverse", "rotate"];

const tuning = shared(() => {
  const contest = Contest.ofNumbers(
    20,
    `goal = "min"
params.STEP = { default = 900, min = 20, max = 1000, log = true }
params.MOVE = { default = "${HOSTILE}", values = ${JSON.stringify(MOVES)} }`,
  );
  contest.write({
    "solver.sh": '[ "$MOVE" = crash ] && exit 1; read n m; echo $((9000 + n + 9 * STEP))',
  });
  const [tuned] = contest.json("tune --runs 80 --cores 1 --seed 1 --where N>100", "tuned");
  return { tuned, index: contest.report("--where M<9") };
});

inEachBrowser(
  "a tuning has its outcome and its filter, and a labelled chart for each parameter",
  (visit) =>
    visit(
      tuning().index,
      async (page) => {
        const { set, race } = tuning().tuned;
        assert.match(await text(page, "#subtitle"), /with --where 'M<9'/);
        await page.tap("#tuned .onward");
        await shows(page, "#parameters h2", /^STEP\nMOVE$/);
        const words = await text(page, "#tuned");
        assert.match(words, /beat the defaults\s+80 solver runs.*ran with --where 'N>100'/s);
        assert(words.includes(set) && words.includes(gain(1 + race.gain)), words);
        const steps = (await axisLabels(page, "#parameter-0", ".across")).map((it) =>
          Number(it.replace(",", "")),
        );
        assert(steps.length >= 3 && Math.min(...steps) < 100, `${steps}`);
        assert.equal((await axisLabels(page, "#parameter-1", ".across")).length, MOVES.length);
        assert.deepEqual(await texts(page, ".key.default"), [
          "default: 900",
          `default: ${HOSTILE}`,
        ]);
        assert.equal((await page.$$("polyline.default")).length, 2);
        assert(!(await scrollsSideways(page)));
      },
      PHONE,
    ),
);
