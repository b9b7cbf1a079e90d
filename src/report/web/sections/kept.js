// A card for each kind of task: its kept answers now, and their total after each command.

/**
 * @param {KeptAnswers} kept
 * @param {boolean} isAlone Whether there is no other kind.
 */
function keptCard(kept, isAlone) {
  const { kind, tasks, answered, highestIsBest, total, points, gaps, rival, history } = kept;
  const matched = gaps && `matched or beaten on ${gaps.matched} of ${counted(gaps.tasks, "task")}`;
  const covered = rival && rival.tasks < tasks && `on ${counted(rival.tasks, "task")}`;
  const figures = facts([
    ["Points", points !== null && figure(points)],
    ["Total", total !== null && figure(total), `${highestIsBest ? "higher" : "lower"} is better`],
    [
      "Answered",
      `${figure(answered)} of ${figure(tasks)}`,
      kept.unchecked && "unchecked: the kind has no judge",
    ],
    [
      "Gap to the reference",
      gaps && (gaps.mean === null ? "none known" : signedPercent(gaps.mean)),
      matched,
    ],
    [
      `Ratio to ${header.against}`,
      rival && (rival.ratio?.toFixed(3) ?? "0"),
      joined(["above 1 is better", covered, rival?.lacking && `${rival.lacking} at 0`]),
    ],
  ]);
  const lastRun = Math.max(
    0,
    history.findLastIndex(({ cause }) => cause === "run"),
  );
  const news = history.slice(lastRun).filter(({ cause }) => cause !== "start");
  // Flat lines for kinds that are solved once and for all would only push the rest down.
  const hasMoved = history.some((point) => point.total !== history[0].total);
  const hasChart = history.length > 1 && (hasMoved || isAlone);
  const line = (/** @type {Point} */ point) => {
    const parts = gainsAt(point)
      .split(/(?<=:) /)
      .flatMap((part) => [" ", h("span", "", part)]);
    return h("p", point.cause === "loss" ? "gained bad" : "gained", ...parts);
  };
  const title = isAlone ? "The kept answers" : `The kept answers: ${kind}`;
  return card(
    { id: `kept-${kind}`, title, class: hasChart || isAlone ? "kept wide" : "kept" },
    [],
    h(
      "div",
      hasChart ? "figures-and-chart" : "",
      h("div", "stack", figures, h("div", "", ...news.map(line))),
      hasChart && progressChart(kept),
    ),
  );
}

/**
 * Such as "wednesday: 19 improved, −482 (4.50%)".
 * @param {Point} point
 */
function gainsAt(point) {
  const { cause, change, part } = point;
  if (cause === "start") return "Before any recorded run";
  if (cause === "judge") return "The judge changed, and scores the kept answers differently";
  const share = part ? ` (${signedPercent(Math.abs(part)).slice(1)})` : "";
  const moved = Number(change) && signed(Number(change), () => figure(change.replace("-", "")));
  const counts = ["loss", "withdrawal"].includes(cause)
    ? countWords(point, "gone or invalid", "worse")
    : countWords(point);
  const others = {
    arrival: "Merged, or not from a recorded run",
    loss: "Answers lost",
    withdrawal: "Restored by you",
  };
  const name = cause === "run" ? commandWords(point) : others[cause];
  return `${name}: ${joined([counts, moved && moved + share]) || "nothing improved"}`;
}

/** @param {Point} point */
function commandWords({ step, runs, type }) {
  if (runs < 2) return labelAndCaveats(step);
  const { state } = header.steps[step];
  const names = header.steps.slice(step, step + runs).map(({ label }) => label);
  const members = runs > 3 ? counted(runs, "run") : new Intl.ListFormat("en").format(names);
  return `The ${type} of ${members}${state === "finished" ? "" : ` (${state})`}`;
}

/** @param {KeptAnswers} kept */
function progressChart({ kind, tasks, total, points, history }) {
  const dots = history.map((point, x) => {
    const { cause, step, answered } = point;
    const amount = joined([
      points !== null && `${figure(point.points ?? 0)} points`,
      total !== null && `total ${figure(point.total)}`,
      (total === null || answered < tasks) && `${answered} of ${tasks} answered`,
    ]);
    const words = joined(
      [gainsAt(point), amount, cause === "run" && moment(header.steps[step].started)],
      "; ",
    );
    const className = cause === "run" ? "own" : cause === "loss" ? "loss" : "other";
    const y =
      points !== null ? (point.points ?? 0) : total === null ? answered : Number(point.total);
    return { x, y, words, className };
  });
  const others = {
    start: "start",
    judge: "new judge",
    arrival: "merged",
    loss: "lost",
    withdrawal: "restored",
  };
  const names = history.map(({ cause, step, runs, type }) =>
    cause !== "run" ? others[cause] : runs > 1 ? `${type}` : labelOf(step),
  );
  const y = axisWithBreak(dots.map((dot) => dot.y));
  return chart({
    label: `${kind} by run`,
    x: { names },
    y,
    dots,
    lines: [{ className: "own", spots: dots }],
  });
}
