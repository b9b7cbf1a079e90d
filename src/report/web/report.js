// The report's front page.

/** @param {ReportData} data */
function showFailures({ failures, rows, steps }) {
  const replays = new Map(rows.map((row) => [row.task, row.replay]));
  byId("failures", HTMLElement).hidden = failures.length === 0;
  byId("failures-heading", HTMLElement).textContent = counted(failures.length, "failure");
  for (const { task, cause, step, repeat, log } of failures) {
    const name = element("strong", "", linked(replays.get(task) ?? null, task));
    const when = element("span", "quiet", step === null ? "" : ` in ${steps[step].run}`);
    const item = element("li", "", name, when, element("p", "", cause));
    if (repeat) item.append(commandLine("Repeat:", repeat));
    if (log) item.append(commandLine("Standard error:", log));
    byId("failure-list", HTMLElement).append(item);
  }
}

/**
 * The latest runs and the latest tuning, whichever is newer first.
 * @param {ReportData} data
 */
function showLatest(data) {
  const { latest, tuning, steps } = data;
  const holder = byId("latest", HTMLElement);
  holder.hidden = !latest.length && !tuning;
  if (latest.length) holder.append(runsSection(data));
  if (!tuning) return;
  const isNewer = latest.every(({ runs }) => runs.every(({ step }) => step < tuning.step));
  holder[isNewer ? "prepend" : "append"](tuningSection(tuning, steps));
}

withData((/** @type {ReportData} */ data) => {
  document.title = byId("title", HTMLElement).textContent = `Report on ${data.folder}`;
  const counts = `${counted(data.rows.length, "task")} and ${counted(data.steps.length, "run")}`;
  const against = data.against === null ? "" : ` The reference is ${data.against}.`;
  byId("subtitle", HTMLElement).textContent = `${counts}, as of ${moment(data.made)}.${against}`;
  showLatest(data);
  if (data.purse) byId("latest", HTMLElement).before(purseSection(data.purse, data.rows));
  byId("kinds", HTMLElement).append(...data.kept.map((kept) => kindCard(kept, data)));
  showFailures(data);
  new Table(data).show();
  const viewer = byId("viewer", HTMLDialogElement);
  byId("viewer-close", HTMLElement).addEventListener("click", () => viewer.close());
  viewer.addEventListener("click", ({ target }) => target === viewer && viewer.close());
  keepScrollPosition();
});
