// The dashboard while runs go on. Their solvers wait for files, so no test depends on time.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, renameSync, rmSync } from "node:fs";
import {
  boxOf,
  fill,
  go,
  inEachBrowser,
  PHONE,
  scrollsSideways,
  shows,
  text,
} from "../browsers.js";
import { Contest } from "../folder.js";
import { cell, column, gain, sortBy } from "./reading.js";

/** @param {import("node:child_process").ChildProcess} running */
async function stop(running, signal = /** @type {NodeJS.Signals} */ ("SIGTERM")) {
  running.ref();
  running.kill(signal);
  await once(running, "exit");
}

inEachBrowser("results come in, and go, while the reader keeps their place", async (visit) => {
  const contest = Contest.ofNumbers(24, 'goal = "max"');
  contest.solve("first", "echo $n");
  contest.write({
    "solver.sh":
      "read n m; [ $n -gt 200 ] && until [ -e go$n ]; do sleep 0.1; done; [ $n != 200 ] && echo $((n + 7))",
  });
  const [url, running] = [
    await contest.dashboard(),
    contest.start("--name second --cores 4 --only [0-3].txt"),
  ];
  await visit(
    url,
    async (page) => {
      await shows(page, ".live", /second.*2 of 4 tasks · 1 improved, 1 failed/s);
      assert.match(await text(page, '.live [data-key="Working on"]'), /2\.txt/);
      assert.match(await text(page, '.live [data-key="Latest gains"]'), /0\.txt\s+100 → 107/);
      assert.match(await text(page, '.live [data-key="Latest failures"]'), /1\.txt\s+.*exit/);

      await go(page, { page: "task", task: "3.txt" });
      contest.write({ go400: "" });
      await shows(page, "#attempts tbody", /^\s*second new best.*407/s);
      assert.equal(await text(page, "#trial h2"), "first");

      await go(page, { page: "tasks" });
      await sortBy(page, "tasks", "Score");
      await fill(page, "#tasks-search", "txt");
      await page.evaluate(() => scrollTo(0, 500));
      const row = '#tasks [data-key="12.txt"]';
      const before = await boxOf(page, row);
      await page.$eval(`${row} a`, (name) => getSelection()?.selectAllChildren(name));
      await page.$eval(`${row} a`, (name) => name.focus({ preventScroll: true }));
      contest.write({ go300: "" });
      await shows(page, '#live, #tasks [data-key="2.txt"] [data-label="Score"]', /^\s*307$/);
      assert(Math.abs((await boxOf(page, row)).y - before.y) < 2, "the row has moved");
      const place = await page.evaluate(() => [
        document.activeElement?.textContent,
        `${getSelection()}`,
      ]);
      assert.deepEqual(place, ["12.txt", "12.txt"]);
      assert.equal(await page.$eval("input#tasks-search", (field) => field.value), "txt");
      assert.match(await cell(page, "tasks", "2.txt", "Found by"), /^second\n/);

      await go(page, { page: "compare" });
      rmSync(contest.path("best/.runner"), { recursive: true });
      contest.solve("anew", "echo 5", 0, "--only 0.txt");
      await shows(page, "#missing-run, #verdict h2", /no longer on record.*\nanew/s);
      await go(page, { page: "overview" });
      assert.equal(await text(page, "#verdict .onward"), "See it task by task");
      rmSync(contest.path("judge.sh"));
      await shows(page, ".warning", /the judge of ahc cannot start.*judge\.sh/);
    },
    { height: 500 },
  );
  running.kill();
});

inEachBrowser(
  "a race shows its interval, a night its solvers, and a run its hosts",
  async (visit) => {
    const race = Contest.ofNumbers(40, 'goal = "max"');
    race.solve("base", "echo $n");
    race.write({
      "solver.sh":
        "read n m; echo >> calls; [ $(wc -l < calls) -gt 12 ] && sleep 600; echo $((n + (m - 1) * n / 10))",
    });
    const racing = race.start("race --name new --cores 1 --seed 1");
    await visit(
      await race.dashboard(),
      async (page) => {
        await shows(page, ".live .banner", /new is racing base\s+After 12 pairs/);
        const [{ race: standing }] = race.json("status", "status");
        assert((await text(page, ".live .gain")).startsWith(gain(standing.ratio)));
        assert.equal(
          await text(page, ".live .gain small"),
          standing.interval.map(gain).join(" to "),
        );
        assert(!(await scrollsSideways(page)));

        // Hosts need other machines, so the suspended run's status is written as theirs would be.
        const [status] = race.json("status", "status");
        racing.kill("SIGSTOP");
        const file = `best/.runner/live/${readdirSync(race.path("best/.runner/live")).find((it) => it.endsWith(".json"))}`;
        const hosts = [
          { name: "near", slots: 8, running: 6, trials: 40, lost: null },
          { name: "far", slots: null, running: 0, trials: 2, lost: "no route" },
        ];
        race.write({ status: JSON.stringify({ ...status, hosts }) });
        renameSync(race.path("status"), race.path(file));
        await shows(
          page,
          '.live [id^="hosts"] tbody',
          /near\s+6 of 8\s+40\s+in use\s+far\s+0\s+2\s+lost: no route/,
        );
        const sweep = { ...status, race: null, runs: 2, tasks: 80, planned_trials: 80 };
        race.write({ status: JSON.stringify(sweep) });
        renameSync(race.path("status"), race.path(file));
        await shows(page, ".live header", /A sweep of 2 settings\s+\d+ of 80 trials/);
        await stop(racing, "SIGKILL");
        await shows(page, "#live, #runs .badge.caveat", /^\s*unfinished/);
      },
      PHONE,
    );

    const night = Contest.ofNumbers(
      1,
      `goal = "max"\nsolvers.quick.command = "sh -c 'sleep 0.05; echo 5'"\nsolvers.slow.command = "sh -c 'sleep 0.2; echo 9'"`,
    );
    const running = night.start("--hours 1 --cores 1");
    await visit(await night.dashboard(), async (page) => {
      await shows(page, '.live [data-label="Solver"]', /quick.*slow/s);
      const shares = await column(page, "live", "Share of the time");
      assert(
        Math.abs(Number.parseInt(shares[0], 10) + Number.parseInt(shares[1], 10) - 100) <= 1,
        `${shares}`,
      );
      assert.match(await text(page, ".live .progress"), /trials.*60 min left/);
    });
    await stop(running);
  },
);
