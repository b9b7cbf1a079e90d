// The table of tasks: each one's kept answer, and how it came about.

/** @returns {Promise<Content[]>} */
async function tasksPage() {
  const { rows, gainsFrom, latest } = await load("tasks");
  const sourceOf = (/** @type {Gain} */ { arrived, step }) => (arrived ? "merged" : idOf(step));
  const gains = rows.flatMap((row) => row.gains.filter(({ step }) => step >= gainsFrom));
  const sources = new Map(
    gains
      .sort((one, other) => other.step - one.step)
      .map((it) => [sourceOf(it), it.arrived ? "a merge" : labelOf(it.step)]),
  );
  /** @type {(name: string, label: string, options: [string, string][], fewest?: number) => Content} */
  const filter = (name, label, options, fewest = 2) =>
    options.length >= fewest &&
    list({ name, label, value: chosen(name) }, [["", "any"], ...options]);
  /** @type {(field: "kind" | "state" | "solver", label: string) => Content} */
  const byField = (field, label) => {
    const values = [...new Set(rows.flatMap((row) => row[field] ?? []))].sort();
    return filter(
      `of-${field}`,
      label,
      values.map((value) => [value, value]),
    );
  };
  const [kind, state, solver, source] = ["of-kind", "of-state", "of-solver", "improved-by"].map(
    chosen,
  );
  const gainOf = (/** @type {TaskRow} */ row) =>
    row.gains.findLast((gain) => !source || sourceOf(gain) === source);
  return [
    tableCard({
      id: "tasks",
      title: "Tasks",
      rows: sortedBy(rows, (row) => row.task, false),
      nameOf: (row) => row.task,
      columns: taskColumns(gainOf, latest.length === 1 ? `In ${labelOf(latest[0])}` : "Latest run"),
      filters: [
        byField("kind", "Kind"),
        byField("state", "State"),
        byField("solver", "Solver"),
        filter("improved-by", "Improved by", [...sources], 1),
      ],
      passes: (row) =>
        ["", row.kind].includes(kind) &&
        ["", row.state].includes(state) &&
        ["", row.solver].includes(solver) &&
        (!source || gainOf(row) !== undefined),
    }),
  ];
}

/**
 * @param {(row: TaskRow) => Gain | undefined} gainOf
 * @param {string} latestName The heading for the run that the pages open with.
 * @returns {Column<TaskRow>[]}
 */
function taskColumns(gainOf, latestName) {
  /** @type {(name: string, of: (row: TaskRow) => string | null) => Column<TaskRow>} */
  const textColumn = (name, of) => ({ name, key: (row) => of(row) || null, cell: of, has: of });
  /** @type {(name: string, of: (row: TaskRow) => string | null) => Column<TaskRow>} */
  const scoreColumn = (name, of) => ({
    name,
    class: "number",
    has: of,
    key: (row) => leadingNumber(of(row)),
    cell: (row) => h("span", of(row) === "invalid" ? "bad" : "", scoreWords(of(row) ?? "")),
  });
  // Having no answer is the weakest score, whichever way is better.
  const weakest = (/** @type {TaskRow} */ row) => (row.highestIsBest ? -1 : 1) * Number.MAX_VALUE;
  // Gains sort by when they came, so that those of different runs never mix.
  const byTime = (/** @type {TaskRow} */ row) => {
    const gain = gainOf(row);
    return gain ? [gain.step, Number(!gain.arrived), Math.abs(gain.share ?? 0)] : null;
  };
  return [
    {
      name: "",
      class: "small-picture",
      has: (row) => row.thumbnail ?? row.picture,
      cell: (row) => pictureOf(row, row.task, true),
    },
    taskColumn(),
    { ...textColumn("Kind", (row) => row.kind), has: () => header.kinds.length > 1 },
    {
      ...numberColumn("Size", ({ size }) => size && size[0] * size[1]),
      cell: ({ size }) => size?.join(" × "),
    },
    { name: "State", key: (row) => row.state, cell: stateCell },
    {
      ...scoreColumn("Score", (row) => row.score),
      has: undefined,
      key: (row) => (row.score === null ? weakest(row) : leadingNumber(row.score)),
    },
    textColumn("Bought", (row) => row.purchases),
    numberColumn("Points", (row) => row.points),
    scoreColumn("Reference", (row) => row.reference),
    numberColumn("Gap", (row) => row.gap, gapCell),
    scoreColumn("Against", (row) => row.rival),
    numberColumn(
      "Ratio",
      (row) => row.ratio,
      (ratio) => h("span", ratio < 1 ? "bad" : "", ratio.toFixed(3)),
    ),
    {
      ...numberColumn(latestName, ({ latest }) => latest?.share ?? null),
      cell: ({ latest }) =>
        latest && [latest.score !== null && percent(latest.share), small(scoreCell(latest))],
    },
    { name: "Last gain", class: "number", key: byTime, cell: (row) => gainCell(gainOf(row)) },
    {
      name: "Found by",
      class: "loose",
      key: byTime,
      cell: (row) => finderCell(row.task, gainOf(row)),
    },
    textColumn("Solver", (row) => row.solver),
  ];
}

/** @param {string | null} score */
function leadingNumber(score) {
  const number = Number.parseFloat(score?.replace("at least ", "") ?? "");
  return Number.isNaN(number) ? null : number;
}

/** @param {TaskRow} row */
function stateCell({ state, score, unchecked }) {
  return h("span", score === null ? "bad" : "quiet", unchecked ? "unchecked" : state);
}

/** @param {number} gap */
function gapCell(gap) {
  return h("span", gap <= 0 ? "good" : "", signedPercent(gap));
}

/** @param {Gain | undefined} gain */
function gainCell(gain) {
  if (!gain) return "";
  const { from, to, share } = gain;
  if (from === null) return h("span", "quiet", "new");
  return [share !== null && signedPercent(share), small(`${scoreWords(from)} → ${scoreWords(to)}`)];
}

/**
 * @param {string} task
 * @param {Gain | undefined} gain
 */
function finderCell(task, gain) {
  if (!gain) return "";
  if (gain.arrived) return ["merged", small("not from a recorded run")];
  const { label, state, started } = header.steps[gain.step];
  const name = state === "finished" ? label : `${label} (${state})`;
  return [linked(taskAddress(task, gain.step), name), small(moment(started))];
}
