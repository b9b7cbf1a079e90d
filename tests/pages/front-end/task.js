// A task's page: its score in every run, and each run's log, answer, picture and curve.

import assert from "node:assert/strict";
import { go, imageWidth, inEachBrowser, press, shows, text, texts } from "../browsers.js";
import { HOSTILE } from "../folder.js";
import { column, fact, pressOn, readingAfter } from "./reading.js";
import { story } from "./story.js";

for (const source of /** @type {const} */ (["url", "index"]))
  inEachBrowser(
    `a task's page has every run's work, in the ${source === "url" ? "dashboard" : "report"}`,
    async (visit) => {
      const { contest, ids, [source]: address } = await story();
      await visit(
        address,
        async (page) => {
          await go(page, { page: "tasks" });
          await page.click('#tasks [data-key="2.txt"] .task a');
          await shows(page, "#task h2", /^2\.txt$/);
          const scores = contest.json("history 2.txt", "attempt").map(({ own }) => `${own}`);
          assert.deepEqual(await column(page, "attempts", "Score"), scores.reverse());
          assert.match(await fact(page, "#task", "Found by"), /^GAIN=30/);
          assert.equal(await text(page, "#trial h2"), HOSTILE);

          // This run's picture is a page, and the kept one's an image.
          await page.$eval("#trial figure", (it) => it.scrollIntoView());
          const frame = await page.waitForSelector("#trial figure iframe");
          assert.equal(await frame?.evaluate((it) => it.getAttribute("sandbox")), "");
          await pressOn(page, "#task .small-picture button", "Enter");
          assert((await imageWidth(page, "#viewer img")) > 0);
          await press(page, "Escape");
          assert.deepEqual(await texts(page, "#viewer img"), []);

          await page.click(`#show-${ids[1]}`);
          await shows(page, "#trial h2", /^wip #2$/);
          assert.match(
            await text(page, "#trial .log pre"),
            /^red plain\n\[DATA\] mode = <img.*found 151\n$/s,
          );
          assert.equal(await text(page, "#trial .log .colour-1"), "red");
          await pressOn(page, "#trial .answer summary", "Enter");
          assert.equal(
            await text(page, "#trial .answer pre"),
            contest.run(`log ${ids[1]} 2.txt --answer`),
          );
          assert.match(await readingAfter(page, "#curve", "Home"), /^wip #2: 15[01] after/);
          assert.match(await readingAfter(page, "#curve", "End"), /^wip #2: 310 after/);

          await pressOn(page, "#attempts svg", "Home Enter");
          await shows(page, "#trial h2", /^wip #1$/);
          await pressOn(page, "#next", "Enter");
          await shows(page, "#task h2, #trial h2", /^3\.txt\nwip #1$/);
        },
        { expected: /Blocked script/ },
      );
    },
  );
