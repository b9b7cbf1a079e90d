// A tuning: its outcome, and each trial's score against each parameter.

/** @returns {Promise<Content[]>} */
async function tuningPage() {
  const view = await load("tuning", chosen("run"));
  const { step, runs, parameters } = view;
  const about = tuningBanner(step, view);
  const soFar = h(
    "p",
    "totals",
    `${counted(runs, "solver run")}${view.hadOtherGoal ? "" : " so far"}.`,
  );
  const key = "Each dot is a run: how much better than its task's median it scored. Up is better.";
  return [
    banner("tuned", { ...about, facts: about.facts || soFar }),
    h("p", "quiet", key),
    h(
      "div",
      { id: "parameters", class: "cards" },
      ...parameters.map((_, place) => parameterCard(view, place)),
    ),
  ];
}

/**
 * @param {TuningView} view
 * @param {number} place
 */
function parameterCard({ parameters, trials, tuned }, place) {
  const parameter = parameters[place];
  const { name, values: names, min = 0, max = 0, log, trend, defaultAt } = parameter;
  /** @type {Axis} */
  const axis = { names, log, range: [min, max], showsEveryName: Boolean(names) };
  const dots = trials.flatMap(({ task, setting: { [place]: x }, gain: y }, at) => {
    if (x === null) return [];
    const words = `${name}=${names?.[x] ?? x} on ${task}: ${y === null ? "failed" : signedPercent(y)}`;
    // The dots of a choice are spread out, or they would hide each other.
    const spread = names ? 0.4 * (((at * 0.618034) % 1) - 0.5) : 0;
    return [{ x: x + spread, y, words, className: y === null ? "loss" : "own" }];
  });
  const means = trend.map(([x, y]) => ({ x, y }));
  const range = spanOf([
    ...usualSpanOf(dots.flatMap(({ y }) => y ?? [])),
    ...means.map(({ y }) => y),
  ]);
  const picked = tuned?.params[name];
  // An expression has no one place on the axis.
  const pickedAt = names
    ? names.includes(`${picked}`)
      ? names.indexOf(`${picked}`)
      : null
    : numberIn(`${picked}`);
  /** @type {(className: string, x: number | null) => Plot["lines"]} */
  const upright = (className, x) =>
    x === null ? [] : [{ className, spots: range.map((y) => ({ x, y })) }];
  const lines = [
    ...upright("default", defaultAt),
    ...upright("chosen", pickedAt),
    ...linesThrough(means, axis, "mean"),
  ];
  const y = { range, words: (/** @type {number} */ value) => signed(value, roundPercent) };
  const importance = tuned?.importance[name];
  const weight = importance ? `matters ${(100 * importance).toFixed(0)}%` : "not seen to matter";
  const keys = legend([
    ["mean line", "mean"],
    picked !== undefined && [pickedAt === null ? "" : "chosen line", `chosen: ${picked}`],
    [defaultAt === null ? "" : "default line", `default: ${parameter.default}`],
  ]);
  const plot = chart({ label: `score by ${name}`, x: axis, y, dots, lines });
  return card({ id: `parameter-${place}`, title: name }, [tuned && small(weight)], keys, plot);
}
