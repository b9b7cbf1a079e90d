// One task: its kept answer, its score in every run, and what the chosen run wrote.

/** @returns {Promise<Content[]>} */
async function taskPage() {
  const view = await load("task", chosen("task"));
  const { attempts } = view;
  const attemptOf = (/** @type {string} */ name) =>
    attempts.find(({ step }) => idOf(step) === chosen(name));
  const attempt = attemptOf("run") ?? attempts.find(({ step }) => step === view.opening);
  keepUnlessChosen("task", { run: idOf(attempt?.step) });
  const baseline = [attemptOf("against")].find((other) => other !== attempt);
  return [
    taskCard(view),
    attempt
      ? h(
          "div",
          { id: "attempts-and-trial", class: "halves" },
          attemptsCard(view, attempt),
          await trialCard(view, attempt, baseline),
        )
      : h("p", "card notice quiet", "No run has come to this task."),
  ];
}

/** @param {TaskView} view */
function taskCard({ kept, reason, best, features, neighbours, input, visualiser }) {
  const { task, score, gains, gap } = kept;
  const same = { run: chosen("run"), against: chosen("against") };
  /** @type {(href: string | false | null, words: string, id: string) => Content} */
  const button = (href, words, id) =>
    href && h("a", { id, href, class: "button", target: href.startsWith("/") && "_blank" }, words);
  const [before, after] = neighbours.map(
    (other) => other && addressOf("task", { task: other, ...same }),
  );
  const controls = [
    button(kept.replay, "Replay", "replay"),
    button(
      visualiser && kept.text && addressOf("visualiser", { task }),
      "Visualiser",
      "visualise-kept",
    ),
    button(input, "Input", "input"),
    button(kept.text, "Answer", "answer"),
    h("span", "choice", button(before, "‹ Previous", "previous"), button(after, "Next ›", "next")),
  ];
  const figures = facts([
    [
      "Kept",
      score === null ? stateCell(kept) : scoreWords(score),
      score !== null && stateCell(kept),
    ],
    ["Best known", best !== null && best !== score && !kept.purchases && scoreWords(best)],
    ["Bought", kept.purchases],
    ["Points", kept.points !== null && figure(kept.points)],
    [
      "Reference",
      kept.reference && scoreWords(kept.reference),
      gap !== null && `gap ${signedPercent(gap)}`,
    ],
    [
      `${header.against}`,
      kept.rival && scoreWords(kept.rival),
      kept.ratio !== null && `ratio ${kept.ratio.toFixed(3)}`,
    ],
    [
      "Found by",
      gains.length > 0 &&
        score !== null &&
        h("span", "", ...[finderCell(task, gains.at(-1))].flat()),
    ],
    ["Solver", kept.solver],
    ["Features", Object.keys(features).length > 0 && h("span", "plain", ...settings(features))],
  ]);
  const words = h("div", "", figures, reason && h("p", "cause", reason));
  const picture = h("div", "small-picture", pictureOf(kept, `${task}, the kept answer`, true));
  return card({ id: "task", title: task }, controls, h("div", "with-picture", words, picture));
}

/**
 * The new best of an attempt whose score is the mean of several seeds.
 * @param {Attempt} attempt
 */
function bestSeedOf({ isNewBest, gained, result }) {
  return (
    isNewBest && result && result.seeds > 1 && gained !== result.score && scoreWords(gained ?? "")
  );
}

/**
 * @param {TaskView} view
 * @param {Attempt} shown
 */
function attemptsCard({ attempts, omitted }, shown) {
  const choicesOf = (/** @type {Attempt} */ { step }) => ({ run: idOf(step), which: "" });
  const nameCell = (/** @type {Attempt} */ it) => {
    const button = chooser(`show-${idOf(it.step)}`, choicesOf(it), labelOf(it.step));
    Object.assign(button, { className: "link", ariaPressed: `${it === shown}` });
    button.dataset.reveal = "trial";
    return [
      button,
      " ",
      it.isNewBest && badge(joined(["new best", bestSeedOf(it)], ": "), "better"),
      small(joined([moment(header.steps[it.step].started), it.solver, it.host], " · ")),
    ];
  };
  const lackOf = (/** @type {Attempt} */ { isOutdated, status, gained }) =>
    gained
      ? scoreWords(gained)
      : h("span", "quiet", isOutdated ? "an earlier version" : status.replace("_", " "));
  const time = numberColumn(
    "Time",
    (/** @type {Attempt} */ it) => it.result?.seconds ?? null,
    duration,
  );
  /** @type {Column<Attempt>[]} */
  const columns = [
    { name: "Run", class: "name", key: (it) => it.step, cell: nameCell },
    {
      name: "Score",
      class: "number",
      key: (it) => numberIn(it.result ? it.result.score : it.gained),
      cell: (it) => scoreCell(it.result) || lackOf(it),
    },
    numberColumn("Of the best", (it) => it.result?.share ?? null, percent),
    { ...time, class: "number wide-only" },
  ];
  const rows = attempts.toReversed();
  const classOf = (/** @type {Attempt} */ it) => (it === shown ? "chosen" : "");
  const table = {
    id: "attempts",
    isNarrow: true,
    rows,
    columns,
    classOf,
    nameOf: (/** @type {Attempt} */ it) => idOf(it.step),
  };
  return card(
    { id: "attempts", title: "Its score in every run" },
    [],
    attempts.length > 1 && attemptsChart(attempts, shown, choicesOf),
    ...sortedTable(table, rows, Math.max(10, rows.indexOf(shown) + 1)),
    omitted > 0 &&
      h("p", "quiet fine", `This report leaves out ${counted(omitted, "earlier run")}.`),
  );
}

/**
 * @param {Attempt[]} attempts
 * @param {Attempt} shown
 * @param {(attempt: Attempt) => Choices} choicesOf
 */
function attemptsChart(attempts, shown, choicesOf) {
  const dots = attempts.flatMap((it, x) => {
    const y = numberIn(it.result ? it.result.score : it.gained);
    if (y === null && it.result?.score !== null) return [];
    const result = it.result ? resultWords(it.result) : scoreWords(it.gained ?? "");
    const [name, best, choices] = [labelOf(it.step), bestSeedOf(it), choicesOf(it)];
    const mean = it.result && it.result.seeds > 1 && `the mean of ${it.result.seeds} seeds`;
    const className = joined(
      [y === null ? "loss" : it.isNewBest && !best ? "win" : "own", it === shown && "shown"],
      " ",
    );
    const dot = { x, y, className, choices, words: joined([`${name}: ${result}`, mean]) };
    if (!best) return [dot];
    const words = `${name}: ${best}, its best seed`;
    return [dot, { x, y: numberIn(it.gained), className: "win", choices, words }];
  });
  const kept = attempts.flatMap((it, x) =>
    numberIn(it.kept) === null ? [] : [{ x, y: Number(it.kept) }],
  );
  const values = dots.flatMap(({ y }) => y ?? []);
  const broken = axisWithBreak(values);
  const isInside = (/** @type {Spot} */ { y }) =>
    broken.apart?.includes(y) || (y >= Number(broken.range?.[0]) && y <= Number(broken.range?.[1]));
  const plot = {
    label: "score by run",
    x: { names: attempts.map(({ step }) => labelOf(step)) },
    y: kept.every(isInside) ? broken : {},
    dots,
    lines: [{ className: "other", spots: stairs(kept) }],
  };
  const keys = legend([
    ["own", "a run's score"],
    ["win", "a new best"],
    ["other line", "the kept answer"],
  ]);
  return dots.length > 0 && h("div", "", keys, chart(plot));
}
