// Where the last run gains and loses: each task's result against a feature of the reader's choice.

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {(result: TaskScore) => number | null} of Null for a failure.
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

/** @param {TaskScore} result */
function resultWords({ score, share, verdict }) {
  const scored = score !== null && `${score} (${percent(share)})`;
  return joined([scored, (verdict !== "accepted" || !scored) && VERDICTS[verdict]]);
}

/**
 * Each task's place on the axis of a feature; null where it lacks it.
 * @param {RunsSection} section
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
 * @param {RunColumn} last
 * @param {Versus} versus
 */
function gainsOf(last, { ratios }) {
  return ratios.map((ratio, at) => {
    if (last.results[at]?.score === null) return null;
    return ratio === null ? undefined : ratio - 1;
  });
}

/**
 * The features that tell tasks apart.
 * @param {RunsSection} section
 */
function featuresOf(section) {
  const names = new Set(section.tasks.flatMap(([, features]) => Object.keys(features)));
  return [...names].filter((name) => new Set(featureAxis(section, name).places).size > 1);
}

/**
 * The gain on each group of tasks, at the middle of the group.
 * @param {Versus["features"][number]["groups"]} groups
 * @param {(number | null)[]} places
 * @returns {Spot[]}
 */
function groupSpots(groups, places) {
  return groups.flatMap(([tasks, y]) => {
    const sorted = tasks.flatMap((task) => places[task] ?? []).sort((one, other) => one - other);
    return y === null || !sorted.length ? [] : [{ x: sorted[sorted.length >> 1], y }];
  });
}

/**
 * @param {RunsSection} section
 * @param {RunColumn | undefined} baseline
 * @param {Step[]} steps
 */
function whereCard(section, baseline, steps) {
  const last = section.runs[section.runs.length - 1];
  const gains = baseline?.versus && gainsOf(last, baseline.versus);
  const features = featuresOf(section);
  const telling = baseline?.versus?.features[0]?.name ?? features[0];
  /** @type {[string, string][]} */
  const measures = Object.entries(MEASURES).map(([key, { name }]) => [key, name]);
  if (baseline) measures.unshift(["gain", "gain"]);
  /** @type {[string, string][]} */
  const options = features.toSorted(NATURAL_ORDER.compare).map((name) => [name, name]);
  options.push(["", "task"]);
  const usual = baseline ? "gain" : "score";
  const measure = choice({ name: "measure", label: "Show", options: measures, usual }, show);
  const feature = choice({ name: "feature", label: "by", options, usual: telling }, show);
  const holder = element("div", "");

  function show() {
    const runs = baseline ? [last, baseline] : [last];
    const chosen = MEASURES[measure.list.value];
    const series = chosen
      ? runs.map((run) => run.results.map((result) => (result ? chosen.of(result) : undefined)))
      : [gains ?? []];
    const plot = wherePlot({ section, runs, steps }, feature.list.value, series, chosen);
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
 * @param {{section: RunsSection, runs: RunColumn[], steps: Step[]}} about The last run comes first.
 * @param {string} feature
 * @param {(number | null | undefined)[][]} series For each run, or else of the gains.
 * @param {Measure | undefined} measure Undefined for gains.
 * @returns {Plot}
 */
function wherePlot({ section, runs, steps }, feature, series, measure) {
  const { axis, places } = featureAxis(section, feature);
  /** @type {(task: number, y: number | null) => string} */
  const wordsFor = (task, y) => {
    const [name, features] = section.tasks[task];
    const results = runs.map(({ step, results: { [task]: result } }) => {
      const time = measure === MEASURES.time ? `, ${result?.seconds.toFixed(3)} s` : "";
      return result && `${steps[step].run} ${resultWords(result)}${time}`;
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
  const groups = runs[1]?.versus?.features.find(({ name }) => name === feature)?.groups ?? [];
  const means = groupSpots(groups, places);
  const lines = dots.flatMap((own, run) => {
    if (!measure) return linesThrough(means, axis, "mean");
    // A failure has a share of 0, but no score.
    const failure = measure === MEASURES.share ? 0 : null;
    const spots = own.flatMap(({ x, y }) => ((y ?? failure) === null ? [] : [{ x, y: y ?? 0 }]));
    return feature ? meanLines(spots, axis, classOf(run, 0)) : [];
  });
  const usualSpan = usualSpanOf(dots[0].flatMap(({ y }) => y ?? []));
  const [low, high] = spanOf([...usualSpan, ...means.map(({ y }) => y)]);
  /** @type {Axis} */
  const gain = {
    range: [Math.min(low, 0), Math.max(high, 0)],
    words: (value) => signed(value, roundPercent),
  };
  const label = `${measure?.name ?? "gain"} by ${feature || "task"}`;
  const y = measure ? { words: measure.words } : gain;
  return { label, x: axis, y, dots: dots.toReversed().flat(), lines };
}
