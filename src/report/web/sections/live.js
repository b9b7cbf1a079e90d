// A live run: its progress, its latest results, a race's interval, and each solver and host.

/** A run whose status is this old is suspended, or its disk is stuck. */
const SILENCE_SECONDS = 10;

/**
 * @param {string} earlier
 * @param {string} later
 */
function secondsBetween(earlier, later) {
  return Math.max(0, (Date.parse(later) - Date.parse(earlier)) / 1000);
}

/**
 * @param {LiveRun} run
 * @param {string} now
 * @param {boolean} isWhole Or else it is one line, above another page.
 */
function liveCard(run, now, isWhole) {
  const { id, status, solvers } = run;
  const isSweep = status && status.runs > 1 && !status.race;
  const label = isSweep ? `A sweep of ${status.runs} settings` : run.label;
  const title = h(
    "h2",
    "",
    badge("running", "running"),
    " ",
    linked(!isWhole && addressOf("overview"), label),
  );
  const about = { id: `live-${id}`, class: `card live ${isWhole ? "" : "slim"}` };
  if (!status) return h("section", about, h("header", "", title, h("p", "quiet", "Starting")));
  const { share, done, left } = progressOf(run, status, now);
  const last = status.results.at(-1);
  const latest = !isWhole && last && `${last.task}: ${scoreWords(last.own)}`;
  const words = h("p", "progress", joined([done, countWords(status), latest, left], " · "));
  const top = [h("header", "", title, words), meter(share)];
  if (!isWhole) return h("section", about, ...top);
  return h(
    "section",
    about,
    ...top,
    status.race && banner(`race-${id}`, raceBanner(status.race, true)),
    h("div", "feeds", ...liveFeeds(status, now)),
    solvers.length > 0 && solverTable(`solvers-${id}`, solvers),
    status.hosts.length > 0 && hostTable(`hosts-${id}`, status.hosts),
  );
}

/**
 * @param {string} id
 * @param {Host[]} rows
 */
function hostTable(id, rows) {
  const load = (/** @type {Host} */ { running, slots }) =>
    slots ? [meter(running / slots), `${running} of ${slots}`] : `${running}`;
  /** @type {Column<Host>[]} */
  const columns = [
    { name: "Host", class: "name", cell: (host) => host.name },
    { name: "Running", class: "share", cell: load },
    unsorted(numberColumn("Trials", (host) => host.trials)),
    {
      name: "State",
      class: "loose",
      cell: ({ lost }) => h("span", lost ? "bad" : "quiet", lost ? `lost: ${lost}` : "in use"),
    },
  ];
  return plainTable({ id, rows, columns, nameOf: (host) => host.name });
}

/**
 * @param {LiveRun} run
 * @param {Status} status
 * @param {string} now
 */
function progressOf({ started, night }, status, now) {
  const { tasks, reached, trials, planned_trials: planned, expected_end: end, updated } = status;
  const [elapsed, silence] = [secondsBetween(started, now), secondsBetween(updated, now)];
  const done =
    planned === null
      ? counted(trials, "trial")
      : planned === tasks && status.runs < 2
        ? `${figure(reached)} of ${counted(tasks, "task")}`
        : `${figure(trials)} of ${counted(planned, "trial")}`;
  // A race ends as soon as its result is clear, so its end cannot be predicted.
  const rest =
    end && !status.race
      ? `${duration(Math.ceil(secondsBetween(now, end)))} left`
      : `for ${duration(Math.ceil(elapsed))}`;
  return {
    share: night ? elapsed / night : planned ? trials / planned : reached / tasks,
    done,
    left:
      silence > SILENCE_SECONDS ? `no news for ${duration(silence)}: it may be suspended` : rest,
  };
}

/**
 * The lists of latest events. Each has its full height from the start, so nothing below it moves.
 * @param {Status} status
 * @param {string} now
 */
function liveFeeds({ working, results, gains, failures }, now) {
  /** @type {(name: string, lines: [task: string, words: string][], className?: string) => Node} */
  const feed = (name, lines, className = "") => {
    const line = (/** @type {[string, string]} */ [task, words]) =>
      h("li", "", taskLink(task), h("span", { class: className, title: words }, words));
    const none = !lines.length && h("li", "quiet", "None");
    return h(
      "div",
      { "data-key": name },
      h("h3", "", name),
      h("ul", "", ...lines.slice(0, 5).map(line), none),
    );
  };
  const age = (/** @type {string} */ since) => duration(Math.floor(secondsBetween(since, now)));
  const change = (/** @type {Status["gains"][number]} */ { before, after }) =>
    before === null ? `new: ${scoreWords(after)}` : `${scoreWords(before)} → ${scoreWords(after)}`;
  return [
    feed(
      working.length > 5 ? `Working on ${working.length}` : "Working on",
      working.map((it) => [it.task, joined([it.host, age(it.since)], " · ")]),
      "quiet",
    ),
    feed(
      "Latest results",
      results.toReversed().map((it) => [it.task, scoreWords(it.own)]),
    ),
    feed(
      "Latest gains",
      gains.toReversed().map((it) => [it.task, change(it)]),
      "good",
    ),
    feed(
      "Latest failures",
      failures.toReversed().map((it) => [it.task, it.failure]),
      "bad",
    ),
  ];
}
