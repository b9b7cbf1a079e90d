// Is the last run better? Its verdict against an earlier one, and the latest runs side by side.

const RUNS_AT_FIRST = 6;

/** @type {Record<Formula, {heading: string, words: string}>} */
const FORMULAS = {
  relative: { heading: "Share of the best", words: "by the share of the best score" },
  sum: { heading: "Sum", words: "by the sum" },
  rank: { heading: "By rank", words: "by rank among these runs" },
};

/**
 * @param {Total} total
 * @param {Formula} formula
 */
function totalOf({ total }, formula) {
  return formula === "sum" ? figure(total) : percent(Number(total));
}

/** @param {ReportData} data */
function runsSection(data) {
  const holder = element("div", "stack");
  /** @type {[string, string][]} */
  const options = data.latest.map(({ kind }) => [kind, kind]);
  const kind = choice({ name: "runs-on", label: "Runs on", options }, show);
  function show() {
    holder.replaceChildren(...runsParts(data.latest[kind.list.selectedIndex], data));
  }
  show();
  return element("section", "stack", ...(options.length > 1 ? [kind.control] : []), holder);
}

/**
 * @param {RunsSection} section
 * @param {ReportData} data
 */
function runsParts(section, data) {
  const earlier = section.runs.slice(0, -1).reverse();
  const names = earlier.map(({ step }) => data.steps[step].run);
  /** @type {[string, string][]} */
  const options = earlier.map(({ step }, at) => {
    const isUnique = names.indexOf(names[at]) === names.lastIndexOf(names[at]);
    return [`${step}`, isUnique ? names[at] : `${names[at]}, ${at + 1} back`];
  });
  const usual = `${earlier.find(({ versus }) => versus?.tasks)?.step}`;
  const against = choice({ name: "baseline", label: "Against", options, usual }, show);
  const [words, where] = [element("div", ""), element("div", "")];
  const banner = element("article", "", words, ...(earlier.length > 1 ? [against.control] : []));
  banner.id = "verdict";
  function show() {
    const baseline = earlier.at(against.list.selectedIndex);
    banner.className = `card ${baseline?.versus?.verdict ?? "unclear"}`;
    words.replaceChildren(...verdictWords(section, baseline, data.steps));
    where.replaceChildren(whereCard(section, baseline, data.steps));
  }
  show();
  return [banner, runsTable(section, data.steps), where, worstTasks(section, data)];
}

/**
 * @param {RunsSection} section
 * @param {RunColumn | undefined} baseline
 * @param {Step[]} steps
 */
function verdictWords({ runs, formula }, baseline, steps) {
  const last = runs[runs.length - 1];
  const [name, how] = [nameAndState(steps[last.step]), FORMULAS[formula].words];
  if (!baseline?.versus) {
    const total = `${totalOf(last.total, formula)} ${how}.`;
    return [element("h2", "", `${name} has no earlier run to beat`), element("p", "", total)];
  }
  const [other, versus] = [nameAndState(steps[baseline.step]), baseline.versus];
  const { leftOut, warnings } = versus;
  if (!versus.tasks) return [element("h2", "", `${name} and ${other} have no task in common`)];
  const headline = {
    better: `${name} is better than ${other}`,
    worse: `${name} is worse than ${other}`,
    unclear: `No clear difference between ${name} and ${other}`,
  }[versus.verdict];
  const [theirs, ours] = versus.totals.map(
    (total) => totalOf(total, formula) + (total.failed ? ` (${total.failed} failed)` : ""),
  );
  const record = joined([
    counted(versus.wins, "win"),
    counted(versus.ties, "tie"),
    counted(versus.losses, "loss", "losses"),
  ]);
  const remarks = [
    certainty(versus),
    leftOut && `${counted(leftOut, "task")} left out, which only one of them tried.`,
    ...warnings.map((warning) => `${warning}.`),
  ];
  return [
    element("h2", "", headline),
    element("p", "", element("strong", "", ours), ` against ${theirs} ${how}; ${record}.`),
    element("p", "quiet", joined(remarks, " ")),
  ];
}

/** @param {Versus} versus */
function certainty({ mean, basis }) {
  if (basis === "failures") return "A failure would flatter this sum, so the failures decide.";
  if (!mean) return "";
  const gain = `Gain ${signedPercent(mean.ratio - 1)}`;
  if (!mean.interval) return `${gain}; too few tasks differ for an interval.`;
  const [low, high] = mean.interval.map((end) =>
    end === null ? "any gain" : signedPercent(end - 1),
  );
  const caveat = basis === "seeds" ? " from the seeds, for these tasks only" : "";
  return `${gain}, with a 95% interval of ${low} to ${high}${caveat}.`;
}

/**
 * @param {RunsSection} section
 * @param {Step[]} steps
 */
function runsTable({ runs, formula }, steps) {
  const last = runs[runs.length - 1];
  /** @type {[heading: string, className: string, (run: RunColumn) => (Node | string)[]][]} */
  const all = [
    ["Run", "name", ({ step }) => [nameAndState(steps[step]), small(moment(steps[step].started))]],
    [FORMULAS[formula].heading, "number total", (run) => [totalOf(run.total, formula)]],
    [
      "Sum",
      "number",
      ({ total: { sum } }) => (formula === "sum" || sum === null ? [] : [figure(sum)]),
    ],
    ["Tasks", "number", (run) => [figure(run.tasks)]],
    ["Verdicts", "", verdictCounts],
    ["Slowest", "number", (run) => [`${run.slowest.toFixed(3)} s`]],
    ["Parameters", "loose", (run) => parameterList(run, last)],
    ["The last run is", "", (run) => (run.versus ? verdictOnLast(run.versus) : [])],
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

/** @param {RunColumn} run */
function verdictCounts({ verdicts }) {
  const counts = Object.entries(VERDICTS).flatMap(([verdict, words]) => {
    const count = verdicts[/** @type {Verdict} */ (verdict)];
    return count ? [element("div", verdict === "accepted" ? "" : "bad", `${count} ${words}`)] : [];
  });
  return counts;
}

/**
 * Those that differ from the last run's are marked.
 * @param {RunColumn} run
 * @param {RunColumn} last
 */
function parameterList({ params }, last) {
  return Object.entries(params).flatMap(([name, value]) => [
    element(last.params[name] === value ? "span" : "mark", "setting", `${name}=${value}`),
    " ",
  ]);
}

/** @param {Versus} versus */
function verdictOnLast({ tasks, verdict, mean, basis }) {
  if (!tasks) return [small("no task in common")];
  const words = verdict === "unclear" ? "not clearly different" : verdict;
  const gain = basis === "failures" ? "by failures" : mean && signedPercent(mean.ratio - 1);
  const detail = joined([gain, `on ${counted(tasks, "task")}`], " ");
  return [element("span", verdict, words), small(detail)];
}
