// Where a run gains and loses: each task's result against a feature of the reader's choice.

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {(result: TaskScore) => number | null} of Null for a failure.
 * @property {(value: number) => string} words
 */

/** What the chart can plot, keyed by the field of `Means`. @type {Record<keyof Means, Measure>} */
const MEASURES = {
  share: {
    name: "share of the best",
    of: ({ score, share }) => (score === null ? null : share),
    words: roundPercent,
  },
  score: { name: "score", of: ({ score }) => numberIn(score), words: tickWords },
  seconds: { name: "time", of: ({ seconds }) => seconds, words: (value) => `${figure(value)} s` },
};

/** @param {CompareView} view */
function whereCard(view) {
  const [own, other] = view.runs.map(({ step }) => labelOf(step));
  /** @type {[string, string][]} */
  const measures = Object.entries(MEASURES).map(([key, { name }]) => [key, name]);
  if (other) measures.unshift(["gain", "gain"]);
  const names = view.features.map(({ name }) => name);
  /** @type {[string, string][]} */
  const options = names.toSorted(NATURAL_ORDER.compare).map((name) => [name, name]);
  // A space is the key of "task", since no feature's name can clash with it.
  options.push([" ", "task"]);
  const [measured, by] = [
    chosenAmong("measure", measures, other ? "gain" : "score"),
    chosenAmong("feature", options, names[0]),
  ];
  const field = measured === "gain" ? null : /** @type {keyof Means} */ (measured);
  const feature = view.features.find(({ name }) => name === by);
  const keys = field
    ? legend([
        ["own", own],
        other !== undefined && ["other", other],
        feature && ["mean line", "mean"],
      ])
    : legend([
        ["win", `better than ${other}`],
        ["loss", "worse"],
        feature && ["mean line", "gain of the group"],
      ]);
  const controls = [
    list({ name: "measure", label: "Show", value: measured }, measures),
    list({ name: "feature", label: "by", value: by }, options),
  ];
  const plot = h("div", "", keys, chart(wherePlot(view, feature, field)));
  const beside = h("div", feature ? "beside" : "", plot, feature && groupTable(view, feature));
  return card({ id: "where", title: other ? "Where they differ" : "By feature" }, controls, beside);
}

/**
 * @param {CompareView} view
 * @param {Feature} feature
 */
function groupTable({ runs }, { name, groups }) {
  const gainCell = (/** @type {number} */ gain) =>
    h("span", gain > 0 ? "good" : gain < 0 ? "bad" : "", signedPercent(gain));
  /** @type {Column<Feature["groups"][number]>[]} */
  const columns = [
    { name, class: "name", cell: (group) => group.name },
    numberColumn("Tasks", (group) => group.tasks.length),
    runs.length > 1
      ? numberColumn("Gain", (group) => group.gain, gainCell)
      : numberColumn("Share", (group) => group.means[0]?.share ?? null, percent),
  ];
  return plainTable({
    isNarrow: true,
    id: "groups",
    rows: groups,
    columns: columns.map(unsorted),
    nameOf: (group) => group.name,
  });
}

/**
 * Each task's place on the axis of a feature; null where it lacks it.
 * @param {TaskPair[]} tasks
 * @param {string | undefined} feature Undefined for the tasks' own order.
 * @returns {{axis: Axis, places: (number | null)[]}}
 */
function featureAxis(tasks, feature) {
  if (!feature) return { axis: { title: "task" }, places: tasks.map((_, at) => at + 1) };
  const values = tasks.map(({ features }) =>
    Object.hasOwn(features, feature) ? features[feature] : null,
  );
  const known = [...new Set(values.filter((value) => value !== null))];
  if (known.every((value) => numberIn(value) !== null)) {
    const [low, high] = spanOf(known.map(Number));
    return {
      axis: { title: feature, log: low > 0 && high / low >= 100 },
      places: values.map(numberIn),
    };
  }
  const names = known.sort(NATURAL_ORDER.compare);
  const placeOf = new Map(names.map((name, at) => [name, at]));
  const places = values.map((value) => (value === null ? null : (placeOf.get(value) ?? null)));
  return { axis: { title: feature, names, showsEveryName: names.length <= 12 }, places };
}

/**
 * Null where the run failed, and undefined where there is nothing to measure it by.
 * @param {TaskPair} pair
 */
function gainOn({ results, ratio, order }) {
  if (order !== null && results[0]?.score === null) return null;
  return ratio === null ? undefined : ratio - 1;
}

/**
 * @param {CompareView} view
 * @param {Feature | undefined} feature
 * @param {keyof Means | null} field Null for gains.
 * @returns {Plot}
 */
function wherePlot({ runs, tasks }, feature, field) {
  const { axis, places } = featureAxis(tasks, feature?.name);
  const [steps, measure] = [runs.map(({ step }) => step), field && MEASURES[field]];
  /** @type {(pair: TaskPair, gain: number | null) => string} */
  const wordsFor = ({ task, features, results }, gain) => {
    const each = results.map((result, side) => {
      const time = result && field === "seconds" ? `, ${duration(result.seconds)}` : "";
      return result && `${labelOf(steps[side])} ${resultWords(result)}${time}`;
    });
    const where = joined([task, feature && `${feature.name}=${features[feature.name]}`]);
    return `${where}: ${joined([gain !== null && signedPercent(gain), ...each], "; ")}`;
  };
  const sides = measure ? [...steps.keys()] : [0];
  const dots = sides.toReversed().flatMap((side) =>
    tasks.flatMap((pair, at) => {
      const [x, result] = [places[at], pair.results[side]];
      const y = measure ? (result ? measure.of(result) : undefined) : gainOn(pair);
      if (x === null || y === undefined) return [];
      const className = measure
        ? ["own", "other"][side]
        : y === 0
          ? "other"
          : (y ?? -1) > 0
            ? "win"
            : "loss";
      // Of thousands of dots only a few are read, so their texts are made when they are needed.
      return {
        x,
        y,
        className,
        key: `${side} ${pair.task}`,
        get href() {
          return taskAddress(pair.task, ...steps);
        },
        get words() {
          return wordsFor(pair, measure ? null : y);
        },
      };
    }),
  );
  // A group's figure is drawn at the middle of its tasks.
  const means = sides.map((side) =>
    (feature?.groups ?? []).flatMap((group) => {
      const sorted = group.tasks
        .flatMap((task) => places[task] ?? [])
        .sort((one, other) => one - other);
      const y = (field ? group.means[side]?.[field] : group.gain) ?? null;
      return y === null || !sorted.length ? [] : [{ x: sorted[sorted.length >> 1], y }];
    }),
  );
  const lines = means.flatMap((spots, side) =>
    linesThrough(spots, axis, measure ? ["own", "other"][side] : "mean"),
  );
  /** @type {Axis} */
  const gains = {
    range: spanOf([
      0,
      ...usualSpanOf(dots.flatMap(({ y }) => y ?? [])),
      ...means[0].map(({ y }) => y),
    ]),
    words: (value) => signed(value, roundPercent),
  };
  const label = `${measure?.name ?? "gain"} by ${feature?.name ?? "task"}`;
  return { label, x: axis, y: measure ? { words: measure.words } : gains, dots, lines };
}
