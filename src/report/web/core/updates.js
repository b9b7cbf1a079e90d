// Follows the dashboard's server. The live runs are asked for every second or so, which is cheap.
// The page itself is read again when the contest has changed, within a budget of time while runs
// are live, since that time is taken from their solvers.

/** Between polls. A run tells its news within a quarter of a second, so they show within two. */
const POLL_MILLISECONDS = { live: 1400, idle: 700 };
const CORES = navigator.hardwareConcurrency || 2;
/** The part of one core's time that updates may take, and the most that can be saved up. */
const UPDATE_SHARE = Math.min(0.05, 0.002 * CORES);
const MOST_CREDIT_MILLISECONDS = 50 * CORES;
/** However much an update costs, the next is due after this long. */
const LONGEST_PAUSE_MILLISECONDS = 120_000;

/** @type {Live | null} */
let live = null;
let isDisconnected = false;

async function followServer() {
  let [credit, then] = [MOST_CREDIT_MILLISECONDS, performance.now()];
  for (;;) {
    if (!document.hidden) await poll();
    const now = performance.now();
    [credit, then] = [
      Math.min(MOST_CREDIT_MILLISECONDS, credit + UPDATE_SHARE * (now - then)),
      now,
    ];
    if (live && !document.hidden && isOutdated() && (credit > 0 || !live.runs.length)) {
      await refresh();
      const cost = live.runs.length ? performance.now() - now : 0;
      credit = Math.max(credit - cost, -UPDATE_SHARE * LONGEST_PAUSE_MILLISECONDS);
    }
    await new Promise((resolve) =>
      setTimeout(resolve, POLL_MILLISECONDS[live?.runs.length ? "live" : "idle"]),
    );
  }
}

async function poll() {
  try {
    live = await (await fetch("live")).json();
  } catch {
    live = null;
  }
  isDisconnected = live === null;
  showLive();
}

function isOutdated() {
  return live !== null && live.version > loadedVersion;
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
        { id: "age", class: `quiet fine ${isOutdated() ? "" : "unseen"}` },
        `Below is as of ${new Date(header.made || 0).toLocaleTimeString()}. `,
        update,
      ),
  ]);
}
