// What one run did on one task: its picture, its score against time, its log and its answer.

/**
 * @param {TrialView} trial
 * @param {boolean} isOpen
 */
function logOf({ log }, isOpen) {
  if (log === null) return h("p", "quiet fine", "No standard error is kept for it.");
  if (!log.text) return h("p", "quiet fine", "It wrote nothing to standard error.");
  return excerptOf("Standard error", log, { isLog: true, isOpen });
}

/**
 * @param {TaskView} view
 * @param {Attempt} attempt
 * @param {Attempt | undefined} baseline
 */
async function trialCard(view, attempt, baseline) {
  const { task } = view.kept;
  const trialOf = (/** @type {Attempt} */ { step }, which = "") =>
    load("trial", task, idOf(step), which);
  const [trial, other] = await Promise.all([
    trialOf(attempt, chosen("which")).catch((/** @type {Error} */ error) => error.message),
    baseline && trialOf(baseline).catch(() => undefined),
  ]);
  const { step, result, failure } = attempt;
  const about = { id: "trial", title: runName(step) };
  const figures = (/** @type {TrialView | null} */ known) =>
    facts([
      [result && result.seeds > 1 ? `Mean of ${result.seeds} seeds` : "Score", scoreCell(result)],
      ["Of the best", result?.score && percent(result.share)],
      ["Time", result && duration(result.seconds)],
      ["Memory", known?.memory && `${figure(Math.round(known.memory))} MB`],
      ["Solver", known?.solver],
      ["Host", known?.host],
    ]);
  if (typeof trial === "string")
    return card(
      about,
      [],
      figures(null),
      failure && h("p", "cause", failure),
      h("p", "quiet", trial),
    );
  const shown = { task, run: idOf(step), which: chosen("which") };
  const hasVisualiser = view.visualiser && trial.links.text;
  return card(
    about,
    [
      seedList(trial),
      hasVisualiser &&
        h(
          "a",
          { id: "visualise", class: "button", href: addressOf("visualiser", shown) },
          "Visualiser",
        ),
    ],
    figures(trial),
    h("p", "quiet fine", ...settings({ seed: `${trial.seed}`, ...trial.params, ...trial.data })),
    attempt.isOutdated && h("p", "cause", "The task has changed since this run."),
    trial.failure && h("p", "cause", trial.failure),
    trial.repeat && commandLine("Repeat:", trial.repeat),
    h(
      "div",
      "figures",
      captionedPicture(trial.links, task, labelOf(step)),
      baseline && other && captionedPicture(other.links, task, labelOf(baseline.step)),
    ),
    curveChart([
      [step, trial],
      ...(baseline && other ? [/** @type {const} */ ([baseline.step, other])] : []),
    ]),
    logOf(trial, true),
    trial.answer && excerptOf("Answer", trial.answer, { isLog: false }),
  );
}

/** @param {TrialView} trial */
function seedList({ choices, which }) {
  /** @type {[string, string][]} */
  const options = choices.map(({ round, score, verdict }, at) => {
    const name = round ? `seed ${round}` : at ? "the first failure" : "the best";
    return [
      `${at}`,
      joined([name, score === null ? verdict && VERDICTS[verdict] : scoreWords(score)], ": "),
    ];
  });
  return (
    isServed() &&
    options.length > 1 &&
    list({ name: "which", label: "Trial", value: `${which}` }, options)
  );
}

/**
 * The chart of score against time. It is left out unless some trial has an intermediate score.
 * @param {(readonly [step: number, trial: TrialView])[]} trials
 */
function curveChart(trials) {
  const curves = trials.flatMap(([step, { curves: seeds }], side) =>
    seeds.map((points, seed) => ({
      name: joined([labelOf(step), seeds.length > 1 && `seed ${seed + 1}`]),
      className: ["own", "other"][side],
      spots: points.map(([x, y]) => ({ x, y })),
    })),
  );
  if (curves.every(({ spots }) => spots.length < 2)) return null;
  const dots = curves.flatMap(({ name, className, spots }) =>
    spots.map(({ x, y }) => ({
      x,
      y,
      className: `${className} tiny`,
      words: `${name}: ${scoreWords(`${y}`)} after ${duration(x)}`,
    })),
  );
  const [, end] = spanOf(dots.map(({ x }) => x));
  const lines = curves.flatMap(({ className, spots }) =>
    spots.length
      ? [{ className, spots: stairs([...spots, { x: end, y: spots[spots.length - 1].y }]) }]
      : [],
  );
  const y = curves.length === 1 ? axisWithBreak(dots.map((dot) => dot.y)) : {};
  const plot = chart({
    label: "score against time",
    x: { title: "seconds", range: [0, end] },
    y,
    dots,
    lines,
  });
  const keys =
    trials.length > 1 &&
    legend(trials.map(([step], side) => [["own", "other"][side], labelOf(step)]));
  return h("div", { id: "curve" }, h("h3", "", "Score against time"), keys, plot);
}
