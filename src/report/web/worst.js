// The tasks on which the last run did worst, with its logs and the judge's pictures.

/**
 * @param {RunsSection} section
 * @param {ReportData} data
 */
function worstTasks(section, data) {
  const last = section.runs[section.runs.length - 1];
  const cards = data.worst.flatMap((worst) => {
    const replay = data.rows.find(({ task }) => task === worst.task)?.replay ?? null;
    return worst.kind === section.kind ? [worstCard(worst, replay)] : [];
  });
  const isBestOnAll = last.results.every((result) => !result || result.share === 1);
  const order = isBestOnAll
    ? "It has the best score on every task, so these are its poorest scores."
    : "By their share of the best score.";
  const heading = element("h3", "", `The worst tasks of ${data.steps[last.step].run}`);
  const grid = element("div", "cards", ...cards);
  const all = element("section", "", heading, element("p", "quiet", order), grid);
  return Object.assign(all, { id: "worst" });
}

/**
 * @param {WorstTask} worst
 * @param {string | null} replay
 */
function worstCard(worst, replay) {
  const { task, best, features, failure, lack } = worst;
  const { score, share, verdict, seconds, memory } = worst.result;
  const isSound = verdict === "accepted" && score !== null;
  const standing = joined([score !== null && percent(share), !isSound && VERDICTS[verdict]]);
  const facts = joined([
    score !== null && `score ${score}`,
    best !== null && best !== score && `best ${best}`,
    `${seconds.toFixed(3)} s`,
    memory !== null && `${memory.toFixed(0)} MB`,
  ]);
  const line = (/** @type {string} */ className, /** @type {string | null} */ text) =>
    text ? [element("p", className, text)] : [];
  const name = element("h4", "", linked(replay, task));
  return element(
    "article",
    "card",
    element("header", "", name, element("strong", isSound ? "" : "bad", standing)),
    ...line("", facts),
    ...line("quiet", assignments(features)),
    ...line("cause", failure),
    worstPictures(worst),
    ...line("quiet", lack && `No picture: ${lack}`),
    worstLog(worst),
  );
}

/** @param {WorstTask} worst */
function worstPictures({ task, picture, keptPicture }) {
  /** @type {[Drawing | null, string][]} */
  const drawings = [
    [picture, "this run"],
    [keptPicture, "the kept answer"],
  ];
  const figures = drawings.flatMap(([drawing, whose]) => {
    if (!drawing) return [];
    const title = `${task}, ${whose}`;
    const shown = foreignPicture(drawing, title);
    const parts = drawing.framed
      ? [
          shown,
          element("figcaption", "quiet", whose, " ", pictureButton(drawing, title, "Enlarge")),
        ]
      : [pictureButton(drawing, title, shown), element("figcaption", "quiet", whose)];
    return [element("figure", "", ...parts)];
  });
  return element("div", "figures", ...figures);
}

/** @param {WorstTask} worst */
function worstLog({ log, isCut, command }) {
  if (log === null) return element("p", "quiet", "Its standard error is no longer kept.");
  if (!log) return element("p", "quiet", "It wrote nothing to standard error.");
  const text = Object.assign(element("pre", "", log), { tabIndex: 0 });
  const summary = element(
    "summary",
    "",
    isCut ? "The end of its standard error" : "Standard error",
  );
  const details = element("details", "", summary, text, commandLine("All of it:", command ?? ""));
  details.addEventListener("toggle", () => text.scrollTo(0, text.scrollHeight));
  return details;
}
