// The latest tuning: its outcome, and each trial's score against each parameter.

/** Of the dots on one chart. Its means are of all the trials. */
const MOST_TUNING_DOTS = 800;

/**
 * @param {Tuning} tuning
 * @param {Step[]} steps
 */
function tuningSection(tuning, steps) {
  const { step, parameters, runs, tuned } = tuning;
  const outcome = tuned?.gain_shown ? "beat the defaults" : "showed no gain over the defaults";
  const headline = `The tuning ${steps[step].run} ${tuned ? outcome : "is unfinished"}`;
  const race = tuned?.race;
  const interval = race?.interval?.map(signedPercent).join(" to ");
  const facts = joined(
    [
      `${counted(runs, "solver run")} from ${moment(steps[step].started)}.`,
      race && `In the race on ${counted(race.pairs, "pair")} of runs: ${signedPercent(race.gain)}.`,
      race && interval && `The ${figure(100 * race.confidence)}% interval is ${interval}.`,
    ],
    " ",
  );
  const words = element("div", "", element("h2", "", headline), element("p", "", facts));
  if (tuned?.set) words.append(commandLine("Use:", tuned.set));
  const banner = element("article", `card ${tuned?.gain_shown ? "better" : "unclear"}`, words);
  const key = "Each dot is a run: how much better than its task's median it scored. Up is better.";
  const cards = parameters.map((_, place) => parameterCard(tuning, place));
  const charts = element("div", "cards", ...cards);
  const section = element("section", "stack", banner, element("p", "quiet", key), charts);
  return Object.assign(section, { id: "tuning" });
}

/**
 * @param {Tuning} tuning
 * @param {number} place
 */
function parameterCard({ parameters, trials, tuned }, place) {
  const parameter = parameters[place];
  const { name, values: names, min = 0, max = 0, log } = parameter;
  /** @type {Axis} */
  const axis = { names, log, range: [min, max] };
  const placed = trials.flatMap(({ task, setting: { [place]: x }, gain: y }) =>
    x === null ? [] : [{ task, x, y }],
  );
  const spots = placed.flatMap(({ x, y }) => (y === null ? [] : [{ x, y }]));
  const every = Math.ceil(placed.length / MOST_TUNING_DOTS);
  const dots = placed.flatMap(({ task, x, y }, at) => {
    if (at % every) return [];
    const result = y === null ? "failed" : signedPercent(y);
    const words = `${name}=${names?.[x] ?? x} on ${task}: ${result}`;
    // The dots of a choice are spread out, or they would hide each other.
    const spread = names ? 0.4 * (((at * 0.618034) % 1) - 0.5) : 0;
    return [{ x: x + spread, y, words, className: y === null ? "loss" : "own" }];
  });
  const range = usualSpanOf(spots.map(({ y }) => y));
  const chosen = tuned?.params[name];
  const chosenAt = names ? names.indexOf(`${chosen}`) : Number(chosen);
  const lines = meanLines(spots, axis, "mean");
  // An expression has no one place on the axis.
  const hasLine = chosen !== undefined && (names ? chosenAt >= 0 : !Number.isNaN(chosenAt));
  if (hasLine) lines.push({ className: "chosen", spots: range.map((y) => ({ x: chosenAt, y })) });
  const y = { range, words: (/** @type {number} */ value) => signed(value, roundPercent) };
  const chart = new Chart({ label: `score by ${name}`, x: axis, y, dots, lines });
  const importance = tuned?.importance[name];
  const weight = importance ? `matters ${(100 * importance).toFixed(0)}%` : "not seen to matter";
  /** @type {[string, string][]} */
  const keys = [["mean", "mean"]];
  if (chosen !== undefined) keys.push([hasLine ? "chosen" : "", `chosen: ${chosen}`]);
  keys.push(["", `default: ${parameter.default}`]);
  const heading = element("header", "", element("h4", "", name), small(tuned ? weight : ""));
  return element("article", "card", heading, legend(keys), chart.node);
}
