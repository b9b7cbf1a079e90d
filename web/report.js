// The report's front page.

withData((/** @type {ReportData} */ data) => {
  const replays = new Map(data.rows.map((row) => [row.task, row.replay]));

  /** @param {Failure} failure */
  function failureItem({ task, cause, run, repeat, log }) {
    const name = element("strong", "", linked({ replay: replays.get(task) ?? null }, task));
    const when = element("span", "quiet", run === null ? "" : ` in ${run}`);
    /** @type {(label: string, text: string | null) => HTMLElement[]} */
    const hint = (label, text) =>
      text ? [element("p", "quiet", label, element("code", "", text))] : [];
    const hints = [...hint("Repeat: ", repeat), ...hint("Standard error: ", log)];
    return element("li", "", name, when, element("p", "", cause), ...hints);
  }

  document.title = byId("title", HTMLElement).textContent = `Report on ${data.folder}`;
  const against = data.against === null ? "" : ` A ratio above 1 beats ${data.against}.`;
  byId("subtitle", HTMLElement).textContent =
    `${counted(data.rows.length, "task")} and ${counted(data.runs, "run")}, as of ${moment(data.made)}.${against}`;

  for (const progress of data.progress) {
    const rows = data.rows.filter((row) => row.kind === progress.kind);
    byId("kinds", HTMLElement).append(kindCard(progress, rows, progress === data.progress[0]));
  }

  byId("failures", HTMLElement).hidden = data.failures.length === 0;
  byId("failures-heading", HTMLElement).textContent = counted(data.failures.length, "failure");
  for (const failure of data.failures)
    byId("failure-list", HTMLElement).append(failureItem(failure));

  new Table(data).show();
});
