// Follows the dashboard's server. The live runs are asked for every second or so, which is cheap.
// The page itself is read again when the contest has changed, within a budget of time while runs
// are live, since that time is taken from their solvers.

/** The pause between polls. A run writes its status every 250 ms, so changes show within 2 s. */
const POLL_MILLISECONDS = { live: 1400, task: 1000, idle: 700 };
const CORES = navigator.hardwareConcurrency || 2;
/** The part of one core's time that updates may take, and the most that can be saved up. */
const UPDATE_SHARE = Math.min(0.1, 0.004 * CORES);
const MOST_CREDIT_MILLISECONDS = 50 * CORES;
/** A task's new results are rare but come in bursts, so its page may exceed the budget by this. */
const TASK_OVERDRAFT_MILLISECONDS = 1000 * CORES;
/** However much an update costs, the next is due after this long. */
const LONGEST_PAUSE_MILLISECONDS = 120_000;

/** @type {Live | null} */
let live = null;
let isDisconnected = false;

async function followServer() {
  let [credit, then, updated] = [MOST_CREDIT_MILLISECONDS, performance.now(), performance.now()];
  for (;;) {
    if (!document.hidden) await poll();
    const now = performance.now();
    [credit, then] = [
      Math.min(MOST_CREDIT_MILLISECONDS, credit + UPDATE_SHARE * (now - then)),
      now,
    ];
    const isAffordable = isBehind() && credit > (loadedRevision ? -TASK_OVERDRAFT_MILLISECONDS : 0);
    const isDue = !live?.runs.length || isAffordable || now - updated > LONGEST_PAUSE_MILLISECONDS;
    if (!document.hidden && isOutdated() && isDue) {
      await refresh();
      updated = performance.now();
      const cost = live?.runs.length ? updated - now : 0;
      credit = Math.max(credit - cost, -2 * TASK_OVERDRAFT_MILLISECONDS);
    }
    const pace = !live?.runs.length ? "idle" : loadedRevision ? "task" : "live";
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS[pace]));
  }
}

async function poll() {
  try {
    live = await (await fetch(`live?${encodeURIComponent(chosen("task"))}`)).json();
  } catch {
    live = null;
  }
  isDisconnected = live === null;
  showLive();
}

function isOutdated() {
  return live !== null && live.version > loadedVersion;
}

/** Whether this page is out of date. A task's page is not, if only other tasks have changed. */
function isBehind() {
  return isOutdated() && (loadedRevision === null || loadedRevision !== live?.revision);
}

async function refresh() {
  forgetViews();
  await render();
}

function showLive() {
  const isWhole = !chosen("page") || chosen("page") === "overview";
  const lost = "The dashboard does not answer, so this page no longer changes.";
  const runs =
    live?.runs.map((run) => liveCard(run, /** @type {Live} */ (live).now, isWhole)) ?? [];
  const update = h("button", { id: "update", class: "slight" }, "Update now");
  patch(byId("live", HTMLElement), [
    isDisconnected && h("p", { class: "card notice bad", role: "alert" }, lost),
    ...runs,
    runs.length > 0 &&
      h(
        "p",
        { id: "age", class: `quiet fine ${isBehind() ? "" : "unseen"}` },
        `Below is as of ${new Date(header.made || 0).toLocaleTimeString()}. `,
        update,
      ),
  ]);
}
