// The tasks on which a run did worst, with its logs and the judge's pictures.

/** @param {CompareView} view */
async function worstTasks({ runs, tasks, worst }) {
  const steps = runs.map(({ step }) => step);
  const cards = await Promise.all(worst.map((at) => worstCard(tasks[at], steps)));
  const isBestOnAll = tasks.every(({ results: [own] }) => !own || own.share === 1);
  const order = isBestOnAll
    ? "It has the best score on every task, so these are its poorest scores."
    : "By their share of the best score.";
  const title = h(
    "header",
    "",
    h("h2", "", `The worst tasks of ${labelOf(steps[0])}`),
    h("p", "quiet", order),
  );
  return cards.length > 0 && h("section", { id: "worst" }, title, h("div", "cards", ...cards));
}

/**
 * @param {TaskPair} pair
 * @param {number[]} steps
 */
async function worstCard({ task, best, results }, steps) {
  // A report holds only some runs' trials.
  const [own, trial] = await Promise.all([
    load("task", task).catch(() => null),
    load("trial", task, idOf(steps[0]), "").catch(() => null),
  ]);
  const { score, share, verdict, seconds, seeds } = /** @type {TaskScore} */ (results[0]);
  const isSound = verdict === "accepted" && score !== null;
  const standing = joined([score !== null && percent(share), !isSound && VERDICTS[verdict]]);
  const figures = joined(
    [
      score !== null && `score ${scoreWords(score, seeds)}`,
      best !== null && best !== score && `best ${scoreWords(best)}`,
      duration(seconds),
    ],
    " · ",
  );
  const name = h("h3", "", taskLink(task, taskAddress(task, ...steps)));
  return h(
    "article",
    { class: "card", "data-key": task },
    h("header", "", name, h("strong", isSound ? "" : "bad", standing)),
    h("p", "fine", figures),
    h("p", "quiet fine features", ...settings({ ...own?.features, ...trial?.data })),
    trial?.failure && h("p", "cause", trial.failure),
    h(
      "div",
      "figures",
      trial &&
        captionedPicture(
          trial.links,
          task,
          trial.isTheKeptAnswer ? "this run, which is kept" : "this run",
        ),
      own && !trial?.isTheKeptAnswer && captionedPicture(own.kept, task, "the kept answer"),
    ),
    trial && logOf(trial, false),
  );
}
