// The tasks on which the last run did worst, with its logs and the judge's pictures.

/**
 * @param {Race} race
 * @param {ReportData} data
 */
function worstTasks(race, data) {
  const last = race.runs[race.runs.length - 1];
  const cards = data.worst.flatMap((exhibit) => {
    const at = race.tasks.findIndex(([task]) => task === exhibit.task);
    const earned = last.results[at];
    const replay = data.rows.find(({ task }) => task === exhibit.task)?.replay ?? null;
    return earned ? [exhibitCard(exhibit, earned, race.tasks[at][1], replay)] : [];
  });
  const isBestOnAll = last.results.every((earned) => !earned || earned.share === 1);
  const order = isBestOnAll
    ? "It has the best score on every task, so these are its poorest scores."
    : "By their share of the best score.";
  const heading = element("h3", "", `The worst tasks of ${data.steps[last.step].run}`);
  const grid = element("div", "exhibits", ...cards);
  const section = element("section", "", heading, element("p", "quiet", order), grid);
  return Object.assign(section, { id: "worst" });
}

/**
 * @param {Exhibit} exhibit
 * @param {Earned} earned
 * @param {Record<string, string>} features
 * @param {string | null} replay
 */
function exhibitCard(exhibit, { score, share, verdict, seconds, memory }, features, replay) {
  const { task, best, failure, lack } = exhibit;
  const isSound = verdict === "accepted" && score !== null;
  const standing = joined([score !== null && percent(share), !isSound && GRADES[verdict]]);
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
    exhibitPictures(exhibit),
    ...line("quiet", lack && `No picture: ${lack}`),
    exhibitLog(exhibit),
  );
}

/** @param {Exhibit} exhibit */
function exhibitPictures({ task, picture, keptPicture }) {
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

/** @param {Exhibit} exhibit */
function exhibitLog({ log, isCut, command }) {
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
