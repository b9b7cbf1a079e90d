// A card for each kind of task: what its last run gained, and its total after each run.

/**
 * @param {Progress} progress
 * @param {ReportData} data
 */
function kindCard(progress, data) {
  const { kind, hasTotal, highestIsBest, points } = progress;
  const rows = data.rows.filter((row) => row.kind === kind);
  const answered = rows.filter((row) => row.score !== null).length;
  const sum = rows.reduce((sum, row) => sum + (row.value ?? 0), 0);
  const direction = `${highestIsBest ? "higher" : "lower"} is better`;
  const total = hasTotal ? [element("strong", "", `total ${figure(sum)}`), small(direction)] : [];
  const unchecked = rows.some((row) => row.unchecked) && "unchecked: the kind has no judge";
  const facts = joined([`${answered} of ${rows.length} answered`, unchecked, meanRatio(rows)]);
  const card = element(
    "article",
    "card",
    element("header", "", element("h3", "", kind), element("div", "number", ...total)),
    element("p", "quiet", facts),
  );
  const lastRun = points.findLastIndex(({ cause }) => cause === "run");
  for (let at = lastRun; at >= 0 && at < points.length; at++)
    card.append(element("p", "gained", gainsAt(progress, at, data.steps)));
  // Flat lines for kinds that are solved once and for all would only push the table down.
  const hasMoved = points.some((point) => point.total !== points[0].total);
  if (points.length > 1 && (hasMoved || progress === data.progress[0])) {
    card.classList.add("wide");
    card.append(...progressChart(progress, data.steps));
  }
  return card;
}

/**
 * @param {Point} point
 * @param {Step[]} steps
 */
function nameOfPoint({ cause, step }, steps) {
  return cause === "run"
    ? steps[step].run
    : { start: "start", arrival: "merged", now: "now" }[cause];
}

/**
 * Such as "wednesday: 19 improved, −482 (4.5%)".
 * @param {Progress} progress
 * @param {number} at
 * @param {Step[]} steps
 */
function gainsAt({ points, hasTotal }, at, steps) {
  const [point, before] = [points[at], points[at - 1]?.total];
  if (point.cause === "start") return "Before any recorded run";
  if (point.cause === "now") return "Now: some answers are gone or worse, or cannot be judged";
  const moved = hasTotal && point.improved ? point.total - before : 0;
  const change = Number.isInteger(moved) ? moved : Number(moved.toPrecision(9));
  const size = Math.abs((100 * change) / before);
  const part = change && before ? ` (${size < 0.1 ? size.toPrecision(1) : size.toFixed(1)}%)` : "";
  const gains = joined([
    point.new && `${point.new} new`,
    point.improved && `${point.improved} improved`,
    change && signed(change) + part,
  ]);
  const name = point.cause === "run" ? steps[point.step].run : "Merged, or not from a recorded run";
  return `${name}: ${gains || "nothing improved"}`;
}

/**
 * The span of the later values, if the first gains are so large that they would flatten them.
 * It has room towards the first values, so that a line to the chart's edge still slopes.
 * @param {number[]} values
 * @returns {[number, number] | undefined}
 */
function laterSpan(values) {
  const size = (/** @type {[number, number]} */ [low, high]) => high - low;
  const spans = [1, 2].map((skipped) => spanOf(values.slice(skipped)));
  const later = spans.find((span) => size(span) > 0 && size(span) < size(spanOf(values)) / 5);
  if (!later) return undefined;
  const [[low, high], room] = [later, size(later) / 2];
  return values[0] > high ? [low, high + room] : [low - room, high];
}

/**
 * @param {Progress} progress
 * @param {Step[]} steps
 */
function progressChart(progress, steps) {
  const { kind, points, hasTotal } = progress;
  const dots = points.map((point, x) => {
    const amount = hasTotal ? `total ${figure(point.total)}` : `${point.answered} answered`;
    const when = point.cause === "run" && moment(steps[point.step].started);
    const words = joined([gainsAt(progress, x, steps), amount, when], "; ");
    const className = point.cause === "run" ? "own" : "other";
    return { x, y: hasTotal ? point.total : point.answered, words, className };
  });
  const names = points.map((point) => nameOfPoint(point, steps));
  const chart = (/** @type {[number, number] | undefined} */ range) => {
    const lines = [{ className: "own", spots: dots }];
    return new Chart({ label: `${kind} by run`, x: { names }, y: { range }, dots, lines }).node;
  };
  const later = laterSpan(dots.map(({ y }) => y));
  const holder = element("div", "", chart(later));
  if (!later) return [holder];
  const box = Object.assign(element("input", ""), { type: "checkbox" });
  box.addEventListener("change", () =>
    holder.replaceChildren(chart(box.checked ? undefined : later)),
  );
  return [holder, element("label", "choice quiet", box, "Fit the first gains too")];
}
