// Where the last run gains and loses: each task's result against a feature of the reader's choice.

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {(earned: Earned) => number | null} of Null for a failure.
 * @property {(value: number) => string} [words]
 */

/** @param {number} share */
const roundPercent = (share) => `${figure(Number((100 * share).toPrecision(9)))}%`;

/** @type {Record<string, Measure>} */
const MEASURES = {
  share: {
    name: "share of the best",
    of: ({ score, share }) => (score === null ? null : share),
    words: roundPercent,
  },
  score: { name: "score", of: ({ score }) => numberIn(score) },
  time: { name: "time", of: ({ seconds }) => seconds, words: (value) => `${figure(value)} s` },
};

/** @param {Earned} earned */
function earnedWords({ score, share, verdict }) {
  const scored = score !== null && `${score} (${percent(share)})`;
  return joined([scored, (verdict !== "accepted" || !scored) && GRADES[verdict]]);
}

/**
 * Each task's place on the axis of a feature; null where it lacks it.
 * @param {Race} race
 * @param {string} feature Empty for the tasks' own order.
 * @returns {{axis: Axis, places: (number | null)[]}}
 */
function featureAxis({ tasks }, feature) {
  if (!feature) return { axis: { title: "task" }, places: tasks.map((_, at) => at + 1) };
  const values = tasks.map(([, all]) => (Object.hasOwn(all, feature) ? all[feature] : null));
  const known = [...new Set(values.filter((value) => value !== null))];
  if (known.every((value) => numberIn(value) !== null)) {
    const [low, high] = spanOf(known.map(Number));
    const axis = { title: feature, log: low > 0 && high / low >= 100 };
    return { axis, places: values.map(numberIn) };
  }
  const names = known.sort(NATURAL_ORDER.compare);
  const placeOf = new Map(names.map((name, at) => [name, at]));
  const places = values.map((value) => (value === null ? null : (placeOf.get(value) ?? null)));
  return { axis: { title: feature, names }, places };
}

/**
 * How much better the last run did than the baseline on each task. Null where it failed, and
 * undefined where there is nothing to measure it by.
 * @param {Entrant} last
 * @param {Entrant} baseline
 */
function changes(last, baseline) {
  return last.results.map((own, at) => {
    const theirs = baseline.results[at];
    if (!own || !theirs) return undefined;
    if (own.score === null) return null;
    return theirs.share > 0 ? own.share / theirs.share - 1 : undefined;
  });
}

/**
 * The features that tell tasks apart, and first the one that best explains `values`.
 * @param {Race} race
 * @param {(number | null | undefined)[]} values
 */
function featuresOf(race, values) {
  const names = new Set(race.tasks.flatMap(([, features]) => Object.keys(features)));
  const explained = [...names].flatMap((name) => {
    const { axis, places } = featureAxis(race, name);
    if (new Set(places).size < 2) return [];
    const spots = places.flatMap((x, at) => {
      const y = values[at];
      return x === null || typeof y !== "number" ? [] : [{ x, y }];
    });
    const [means, mean] = [groupMeans(spots, axis), meanOf(spots.map(({ y }) => y))];
    const spread = meanOf(means.map(({ y, count }) => count * (y - mean) ** 2));
    return [{ name, spread: spread || 0 }];
  });
  return explained.sort((one, other) => other.spread - one.spread).map(({ name }) => name);
}

/**
 * @param {Race} race
 * @param {Entrant | undefined} baseline
 * @param {Step[]} steps
 */
function whereCard(race, baseline, steps) {
  const last = race.runs[race.runs.length - 1];
  const gains = baseline && changes(last, baseline);
  const features = featuresOf(race, gains ?? last.results.map((it) => numberIn(it?.score)));
  /** @type {[string, string][]} */
  const measures = Object.entries(MEASURES).map(([key, { name }]) => [key, name]);
  if (baseline) measures.unshift(["gain", "gain"]);
  /** @type {[string, string][]} */
  const options = features.toSorted(NATURAL_ORDER.compare).map((name) => [name, name]);
  options.push(["", "task"]);
  const usual = baseline ? "gain" : "score";
  const measure = choice({ name: "measure", label: "Show", options: measures, usual }, show);
  const feature = choice({ name: "feature", label: "by", options, usual: features[0] }, show);
  const holder = element("div", "");

  function show() {
    const runs = baseline ? [last, baseline] : [last];
    const chosen = MEASURES[measure.list.value];
    const series = chosen
      ? runs.map((run) => run.results.map((earned) => (earned ? chosen.of(earned) : undefined)))
      : [gains ?? []];
    const plot = wherePlot({ race, runs, steps }, feature.list.value, series, chosen);
    /** @type {[string, string][]} */
    const keys = chosen
      ? runs.map((run, at) => [at ? "other" : "own", steps[run.step].run])
      : [
          ["win", `better than ${steps[runs[1].step].run}`],
          ["loss", "worse"],
        ];
    if (plot.lines.length) keys.push(["mean", "mean"]);
    holder.replaceChildren(legend(keys), new Chart(plot).node);
  }

  show();
  const controls = element("div", "controls", measure.control, feature.control);
  const heading = element("header", "", element("h3", "", "Where"), controls);
  return Object.assign(element("article", "card", heading, holder), { id: "where" });
}

/**
 * @param {{race: Race, runs: Entrant[], steps: Step[]}} about The last run comes first.
 * @param {string} feature
 * @param {(number | null | undefined)[][]} series For each run, or else of the gains.
 * @param {Measure | undefined} measure Undefined for gains.
 * @returns {Plot}
 */
function wherePlot({ race, runs, steps }, feature, series, measure) {
  const { axis, places } = featureAxis(race, feature);
  /** @type {(task: number, y: number | null) => string} */
  const wordsFor = (task, y) => {
    const [name, features] = race.tasks[task];
    const results = runs.map(({ step, results: { [task]: earned } }) => {
      const time = measure === MEASURES.time ? `, ${earned?.seconds.toFixed(3)} s` : "";
      return earned && `${steps[step].run} ${earnedWords(earned)}${time}`;
    });
    const where = joined([name, feature && `${feature}=${features[feature]}`]);
    return `${where}: ${joined([!measure && y !== null && signedPercent(y), ...results], "; ")}`;
  };
  const classOf = (/** @type {number} */ run, /** @type {number | null} */ y) =>
    measure ? (run ? "other" : "own") : y === 0 ? "other" : (y ?? -1) > 0 ? "win" : "loss";
  const dots = series.map((values, run) =>
    values.flatMap((y, task) => {
      const x = places[task];
      if (x === null || y === undefined) return [];
      return [{ x, y, words: wordsFor(task, y), className: classOf(run, y) }];
    }),
  );
  const lines = dots.flatMap((own, run) => {
    const spots = own.flatMap(({ x, y }) => (y === null ? [] : [{ x, y }]));
    return feature ? meanLines(spots, axis, measure ? classOf(run, 0) : "mean") : [];
  });
  const [low, high] = usualSpanOf(dots[0].flatMap(({ y }) => y ?? []));
  /** @type {Axis} */
  const gain = {
    range: [Math.min(low, 0), Math.max(high, 0)],
    words: (value) => signed(value, roundPercent),
  };
  const label = `${measure?.name ?? "gain"} by ${feature || "task"}`;
  const y = measure ? { words: measure.words } : gain;
  return { label, x: axis, y, dots: dots.toReversed().flat(), lines };
}
