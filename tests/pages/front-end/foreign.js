// A contest's visualiser runs with the task and an answer, and can reach nothing else.

import assert from "node:assert/strict";
import { choose, go, inEachBrowser, PHONE, scrollsSideways, shows, text } from "../browsers.js";
import { Contest, shared } from "../folder.js";
import { pressOn } from "./reading.js";

// As AtCoder's do, it loads a module and WebAssembly, and then fills in an example of its own. It
// tells the page around it what it shows, and what it could learn from the dashboard's server.
const PAGE = `<html><body>
<textarea id="input" oninput="update()"></textarea><textarea id="output" oninput="update()"></textarea>
<script type="module">
import { start } from "./vis.js";
await start();
localStorage.setItem("language", "en");
const attempt = async (read) => { try { return String(await read()); } catch { return "refused"; } };
const get = (address) => attempt(async () => { const it = await fetch(address); return it.ok ? it.text() : "refused"; });
const learnt = await Promise.all([
  attempt(() => parent.location.href),
  attempt(() => parent.document.title),
  attempt(() => document.cookie),
  get("../../view?tasks"),
  get("..%2fin%2f0.txt"),
  get("notes.txt"),
]);
const known = [location.href, document.referrer, window.name, ...(location.ancestorOrigins ?? [])];
window.update = () => parent.postMessage({ shown: [input.value, output.value], learnt, known }, "*");
[input.value, output.value] = ["an example", ""];
update();
</script></body></html>`;

const url = shared(() => {
  const contest = Contest.ofNumbers(2, 'goal = "max"\nvisualiser = "vis/index.html"');
  contest.write({
    "vis/index.html": PAGE,
    "vis/vis.js":
      'export const start = () => WebAssembly.instantiateStreaming(fetch(new URL("vis.wasm", import.meta.url)));',
    "vis/vis.wasm": "\0asm\x01\0\0\0",
    "vis/notes.txt": "private",
  });
  contest.solve("good", "echo 9$n");
  contest.solve("poor", "echo 1$n");
  return contest.dashboard();
});

inEachBrowser("the visualiser gets the task and a run's answer, and nothing else", async (visit) =>
  visit(
    await url(),
    async (page) => {
      await page.evaluate(() =>
        addEventListener("message", ({ data }) => {
          if (data.shown) document.body.dataset.told = JSON.stringify(data);
        }),
      );
      const told = async (/** @type {string[]} */ ...shown) => {
        await page.waitForFunction(
          (it) => document.body.dataset.told?.includes(it),
          {},
          JSON.stringify(shown),
        );
        return JSON.parse(await page.evaluate(() => document.body.dataset.told ?? ""));
      };
      await go(page, { page: "task", task: "1.txt" });
      await page.click("#visualise");
      const { learnt, known } = await told("200 1\n", "1200\n");
      assert.deepEqual(learnt, Array(6).fill("refused"));
      const token = new URL(await url()).pathname.replaceAll("/", "");
      assert(!known.join().includes(token), `${known}`);
      await shows(page, "#missing", /view\?tasks.*cannot reach the network/);
      assert(!(await scrollsSideways(page)));

      await choose(page, "#run", "good: 9,200 (100.00%)");
      await told("200 1\n", "9200\n");
      await go(page, { page: "task", task: "0.txt" });
      await pressOn(page, "#visualise-kept", "Enter");
      await told("100 0\n", "9100\n");
      assert.equal(await text(page, "#visualiser h2"), "0.txt");
    },
    { ...PHONE, expected: /view\?tasks|404|update is not defined/ },
  ),
);
