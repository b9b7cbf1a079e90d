// A card for each kind of task: what its last run gained, and its total after each run.

/**
 * @param {KeptAnswers} kept
 * @param {ReportData} data
 */
function kindCard(kept, data) {
  const { kind, tasks, answered, highestIsBest, points } = kept;
  const direction = small(`${highestIsBest ? "higher" : "lower"} is better`);
  const total =
    kept.total === null ? [] : [element("strong", "", `total ${figure(kept.total)}`), direction];
  const unchecked = kept.unchecked && "unchecked: the kind has no judge";
  const facts = joined([`${answered} of ${tasks} answered`, unchecked, referenceWords(kept)]);
  const card = element(
    "article",
    "card",
    element("header", "", element("h3", "", kind), element("div", "number", ...total)),
    element("p", "quiet", facts),
  );
  const lastRun = points.findLastIndex(({ cause }) => cause === "run");
  for (const point of points.slice(Math.max(lastRun, 0)).filter(({ cause }) => cause !== "start"))
    card.append(
      element("p", point.cause === "loss" ? "gained bad" : "gained", gainsAt(point, data.steps)),
    );
  // Flat lines for kinds that are solved once and for all would only push the table down.
  const hasMoved = points.some((point) => point.total !== points[0].total);
  if (points.length > 1 && (hasMoved || kept === data.kept[0])) {
    card.classList.add("wide");
    card.append(...progressChart(kept, data.steps));
  }
  return card;
}

/** @param {KeptAnswers} kept */
function referenceWords({ reference, tasks }) {
  if (!reference) return "";
  const part = reference.tasks < tasks ? ` on ${counted(reference.tasks, "task")}` : "";
  return joined([
    reference.ratio && `mean ratio ${reference.ratio.toFixed(3)}${part} (above 1 is better)`,
    reference.lacking && `${reference.lacking} at 0`,
  ]);
}

/**
 * @param {Point} point
 * @param {Step[]} steps
 */
function nameOfPoint({ cause, step }, steps) {
  if (cause === "run") return steps[step].run;
  return { start: "start", arrival: "merged", loss: "lost" }[cause];
}

/**
 * Such as "wednesday: 19 improved, −482 (4.5%)".
 * @param {Point} point
 * @param {Step[]} steps
 */
function gainsAt(point, steps) {
  const { cause, step, change, part } = point;
  if (cause === "start") return "Before any recorded run";
  const size = Math.abs(100 * (part ?? 0));
  const share = size ? ` (${size < 0.1 ? size.toPrecision(1) : size.toFixed(1)}%)` : "";
  const moved = Number(change) && signed(Number(change), () => figure(change.replace("-", "")));
  const [added, replaced] = cause === "loss" ? ["gone or invalid", "worse"] : ["new", "improved"];
  const gains = joined([
    point.new && `${point.new} ${added}`,
    point.improved && `${point.improved} ${replaced}`,
    point.failed && `${point.failed} failed`,
    moved && moved + share,
  ]);
  const others = { arrival: "Merged, or not from a recorded run", loss: "Answers lost" };
  const name = cause === "run" ? nameAndState(steps[step]) : others[cause];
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
 * @param {KeptAnswers} kept
 * @param {Step[]} steps
 */
function progressChart(kept, steps) {
  const { kind, tasks, points } = kept;
  const hasTotal = kept.total !== null;
  const dots = points.map((point, x) => {
    const amount = joined([
      hasTotal && `total ${figure(point.total)}`,
      (!hasTotal || point.answered < tasks) && `${point.answered} of ${tasks} answered`,
    ]);
    const when = point.cause === "run" && moment(steps[point.step].started);
    const words = joined([gainsAt(point, steps), amount, when], "; ");
    const className = { run: "own", loss: "loss", start: "other", arrival: "other" }[point.cause];
    return { x, y: hasTotal ? Number(point.total) : point.answered, words, className };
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
