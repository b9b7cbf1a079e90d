// Any two runs side by side: the verdict, where they differ, what changed, and each task.

const NO_BASELINE = "none";

/** @returns {Promise<Content[]>} */
async function comparePage() {
  const view = await load("compare", chosenKind(), chosen("run"), chosen("against"));
  const { runs, versus, race, leftOut, warnings, changes } = view;
  keepUnlessChosen("compare", {
    run: idOf(runs[0].step),
    against: idOf(runs[1]?.step) || NO_BASELINE,
  });
  const about = runBanner(runs[0], versus);
  const remarks = [
    ...(about.remarks ?? []),
    leftOut && `${counted(leftOut, "task")} left out, which only one of them tried.`,
    ...warnings.map((warning) => `${warning}.`),
    race ? "This is the verdict of `compare`, which does not allow for the race's early stop." : "",
  ];
  return [
    pairControls(view),
    race && banner("race", raceBanner(race, header.steps[runs[0].step].state === "running")),
    banner("verdict", { ...about, remarks }),
    view.tasks.length > 0 && whereCard(view),
    changes && changesCard(changes, view),
    await worstTasks(view),
    pairsCard(view),
  ];
}

/** @param {CompareView} view */
function pairControls({ runs, choices }) {
  const [run, against] = [idOf(runs[0].step), idOf(runs[1]?.step) || NO_BASELINE];
  /** @type {[string, string][]} */
  const all = choices.map((step) => [idOf(step), labelAndCaveats(step)]);
  const holds = (/** @type {string[]} */ ...pair) => isHeld("compare", chosenKind(), ...pair);
  /** @type {[string, string][]} */
  const others = [...all.filter(([id]) => id !== run), [NO_BASELINE, "nothing"]];
  // A baseline that the reader has chosen stays, unless a report would then lack the pair.
  const also = isServed() ? undefined : { against: "" };
  return h(
    "div",
    { id: "pair", class: "controls" },
    kindList(),
    list(
      { name: "run", label: "Run", value: run, also },
      all.filter(([id]) => id === run || holds(id, "")),
    ),
    list(
      { name: "against", label: "against", value: against, also: { run } },
      others.filter(([id]) => holds(run, id)),
    ),
    runs.length > 1 &&
      holds(against, run) &&
      chooser("swap", { run: against, against: run }, "Swap"),
  );
}

/** @param {CompareView} view */
function pairsCard({ runs, tasks, features }) {
  const steps = runs.map(({ step }) => step);
  /** @type {(step: number, side: number) => Column<TaskPair>} */
  const sideColumn = (step, side) => ({
    name: labelOf(step),
    class: "number",
    key: ({ results }) => numberIn(results[side]?.score),
    cell: ({ results }) => scoreCell(results[side]),
  });
  /** @type {(feature: Feature) => Column<TaskPair>} */
  const featureColumn = ({ name }) => ({
    name,
    class: "number quiet",
    key: (pair) => numberIn(pair.features[name]),
    cell: (pair) => (Object.hasOwn(pair.features, name) ? pair.features[name] : ""),
  });
  /** @type {Column<TaskPair>} */
  const gain = {
    name: "Gain",
    class: "number",
    has: ({ order }) => order !== null,
    key: ({ ratio, order }) => (order === null ? null : (ratio ?? (order ? Number.MAX_VALUE : 1))),
    cell: ({ ratio, order }) => {
      const words = ratio === null ? order && "better" : signedPercent(ratio - 1);
      return h("span", order ? (order > 0 ? "good" : "bad") : "quiet", words);
    },
  };
  return tableCard({
    id: "pairs",
    title: "Task by task",
    rows: tasks,
    nameOf: ({ task }) => task,
    atFirst: 20,
    columns: [
      taskColumn(({ task }) => taskAddress(task, ...steps)),
      ...features.slice(0, 3).map(featureColumn),
      ...steps.map(sideColumn),
      gain,
      numberColumn("Of the best", ({ results }) => results[0]?.share ?? null, percent),
      numberColumn("Time", ({ results }) => results[0]?.seconds ?? null, duration),
    ],
  });
}
