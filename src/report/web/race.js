// Is the last run better? Its verdict against an earlier one, and the latest runs side by side.

const RUNS_AT_FIRST = 6;

/** @type {Record<Formula, {heading: string, words: string}>} */
const FORMULAS = {
  relative: { heading: "Share of the best", words: "by the share of the best score" },
  sum: { heading: "Sum", words: "by the sum" },
  rank: { heading: "By rank", words: "by rank among these runs" },
};

/**
 * @param {Standing} standing
 * @param {Formula} formula
 */
function totalOf({ total }, formula) {
  return formula === "sum" ? figure(total) : percent(total);
}

/** @param {ReportData} data */
function raceSection(data) {
  const holder = element("div", "stack");
  /** @type {[string, string][]} */
  const options = data.races.map(({ kind }) => [kind, kind]);
  const kind = choice({ name: "race", label: "Runs on", options }, show);
  function show() {
    holder.replaceChildren(...raceParts(data.races[kind.list.selectedIndex], data));
  }
  show();
  return element("section", "stack", ...(options.length > 1 ? [kind.control] : []), holder);
}

/**
 * @param {Race} race
 * @param {ReportData} data
 */
function raceParts(race, data) {
  const earlier = race.runs.slice(0, -1).reverse();
  const names = earlier.map(({ step }) => data.steps[step].run);
  /** @type {[string, string][]} */
  const options = earlier.map(({ step }, at) => {
    const isUnique = names.indexOf(names[at]) === names.lastIndexOf(names[at]);
    return [`${step}`, isUnique ? names[at] : `${names[at]}, ${at + 1} back`];
  });
  const usual = `${earlier.find(({ tally }) => tally.tasks > 0)?.step}`;
  const against = choice({ name: "baseline", label: "Against", options, usual }, show);
  const [words, where] = [element("div", ""), element("div", "")];
  const banner = element("article", "", words, ...(earlier.length > 1 ? [against.control] : []));
  banner.id = "verdict";
  function show() {
    const baseline = earlier.at(against.list.selectedIndex);
    banner.className = `card ${baseline?.tally.verdict ?? "unclear"}`;
    words.replaceChildren(...verdictWords(race, baseline, data.steps));
    where.replaceChildren(whereCard(race, baseline, data.steps));
  }
  show();
  return [banner, runsTable(race, data.steps), where, worstTasks(race, data)];
}

/**
 * @param {Race} race
 * @param {Entrant | undefined} baseline
 * @param {Step[]} steps
 */
function verdictWords({ runs, formula }, baseline, steps) {
  const last = runs[runs.length - 1];
  const [name, how] = [steps[last.step].run, FORMULAS[formula].words];
  if (!baseline) {
    const total = `${totalOf(last.standing, formula)} ${how}.`;
    return [element("h2", "", `${name} has no earlier run to beat`), element("p", "", total)];
  }
  const [other, { tally, leftOut, warnings }] = [steps[baseline.step].run, baseline];
  if (!tally.tasks) return [element("h2", "", `${name} and ${other} have no task in common`)];
  const headline = {
    better: `${name} is better than ${other}`,
    worse: `${name} is worse than ${other}`,
    unclear: `No clear difference between ${name} and ${other}`,
  }[tally.verdict];
  const [theirs, ours] = tally.totals.map(
    (standing) =>
      totalOf(standing, formula) + (standing.failed ? ` (${standing.failed} failed)` : ""),
  );
  const record = joined([
    counted(tally.wins, "win"),
    counted(tally.ties, "tie"),
    counted(tally.losses, "loss", "losses"),
  ]);
  const remarks = [
    certainty(tally),
    leftOut && `${counted(leftOut, "task")} left out, which only one of them tried.`,
    ...warnings.map((warning) => `${warning}.`),
  ];
  return [
    element("h2", "", headline),
    element("p", "", element("strong", "", ours), ` against ${theirs} ${how}; ${record}.`),
    element("p", "quiet", joined(remarks, " ")),
  ];
}

/** @param {Tally} tally */
function certainty({ mean, basis }) {
  if (basis === "failures") return "A failure would flatter this sum, so the fewer failures win.";
  if (!mean) return "";
  const gain = `Gain ${signedPercent(mean.ratio - 1)}`;
  if (!mean.interval) return `${gain}; too few tasks differ for an interval.`;
  const [low, high] = mean.interval.map((ratio) => signedPercent(ratio - 1));
  const caveat = basis === "seeds" ? " from the seeds, for these tasks only" : "";
  return `${gain}, with a 95% interval of ${low} to ${high}${caveat}.`;
}

/**
 * @param {Race} race
 * @param {Step[]} steps
 */
function runsTable({ runs, formula }, steps) {
  const last = runs[runs.length - 1];
  const tried = (/** @type {Entrant} */ run) => run.results.filter((earned) => earned !== null);
  const slowest = (/** @type {Entrant} */ run) => spanOf(tried(run).map((it) => it.seconds))[1];
  /** @type {[heading: string, className: string, (run: Entrant) => (Node | string)[]][]} */
  const all = [
    ["Run", "name", ({ step }) => [steps[step].run, small(moment(steps[step].started))]],
    [FORMULAS[formula].heading, "number total", (run) => [totalOf(run.standing, formula)]],
    [
      "Sum",
      "number",
      ({ standing: { sum } }) => (formula === "sum" || sum === null ? [] : [figure(sum)]),
    ],
    ["Tasks", "number", (run) => [figure(tried(run).length)]],
    ["Verdicts", "", verdictCounts],
    ["Slowest", "number", (run) => [`${slowest(run).toFixed(3)} s`]],
    ["Parameters", "loose", (run) => parameterList(run, last)],
    ["The last run is", "", (run) => (run === last ? [] : standingOfLast(run.tally))],
  ];
  const columns = all.filter(([, , content]) => runs.some((run) => content(run).length));
  const lines = runs.toReversed().map((run, at) => {
    const cells = columns.map(([name, sort, content]) => labelledCell(name, sort, ...content(run)));
    return Object.assign(element("tr", "", ...cells), { hidden: at >= RUNS_AT_FIRST });
  });
  const headings = columns.map(([name, className]) => element("th", className, name));
  const head = element("thead", "", element("tr", "", ...headings));
  const more = element("button", "slight", `Show the last ${runs.length} runs`);
  more.hidden = runs.length <= RUNS_AT_FIRST;
  more.addEventListener("click", () => {
    for (const line of lines) line.hidden = false;
    more.hidden = true;
  });
  const table = element("table", "", head, element("tbody", "", ...lines));
  return Object.assign(element("div", "scroller", table, more), { id: "runs" });
}

/** @param {Entrant} run */
function verdictCounts({ verdicts }) {
  const counts = Object.entries(GRADES).flatMap(([grade, words]) => {
    const count = verdicts[/** @type {Grade} */ (grade)];
    return count ? [element("div", grade === "accepted" ? "" : "bad", `${count} ${words}`)] : [];
  });
  return counts;
}

/**
 * Those that differ from the last run's are marked.
 * @param {Entrant} run
 * @param {Entrant} last
 */
function parameterList({ params }, last) {
  return Object.entries(params).flatMap(([name, value]) => [
    element(last.params[name] === value ? "span" : "mark", "setting", `${name}=${value}`),
    " ",
  ]);
}

/** @param {Tally} tally */
function standingOfLast({ tasks, verdict, mean, basis }) {
  if (!tasks) return [small("no task in common")];
  const words = verdict === "unclear" ? "not clearly different" : verdict;
  const gain = basis === "failures" ? "by failures" : mean && signedPercent(mean.ratio - 1);
  const detail = joined([gain, `on ${counted(tasks, "task")}`], " ");
  return [element("span", verdict, words), small(detail)];
}
