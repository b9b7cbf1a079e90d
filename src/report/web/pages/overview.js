// The first page: how the latest run did, what is kept, and what has failed.

const FAILURES_AT_FIRST = 5;

/** @returns {Promise<Content[]>} */
async function overviewPage() {
  const { headline, tuning, latest, kept, solvers, failures, purse } = await load(
    "overview",
    chosenKind(),
  );
  // The dashboard has a live race above the page.
  const isRacing =
    isServed() && headline?.race && header.steps[headline.runs[0].step].state === "running";
  const hasRival = headline?.race || headline?.runs[0].versus?.tasks;
  const onward = hasRival ? "See where, and what changed" : "See it task by task";
  const allRuns = h("a", { href: addressOf("runs") }, "All runs");
  const none = "No run is on record yet. `runner` makes one.";
  return [
    tuning && linkedBanner("tuned", tuning, "Its parameters"),
    headline && !isRacing && linkedBanner("verdict", headline, onward),
    h("div", { id: "kinds" }, ...kept.map((kind) => keptCard(kind, kept.length === 1))),
    purse && purseCard(purse),
    purse && purse.purchases.length > 0 && purchasesCard(purse.purchases),
    solvers.length > 0 &&
      card(
        { id: "solvers", title: "The solvers, over all runs" },
        [],
        solverTable("solvers", solvers),
      ),
    card(
      { id: "runs", title: "The latest runs" },
      [kindList(), allRuns],
      latest.length ? runsTable(latest) : h("p", "quiet empty", none),
    ),
    failures.length > 0 && failuresCard(failures),
  ];
}

/**
 * @param {string} id
 * @param {Item} item
 * @param {string} words
 */
function linkedBanner(id, item, words) {
  const [about, href] = [itemBanner(item), itemAddress(item, item.runs[0])];
  const link = href && h("p", "", h("a", { href, class: "onward" }, words));
  return banner(id, { ...about, action: h("div", "", about.action, link) });
}

/** @param {Failure[]} failures */
function failuresCard(failures) {
  const most = Number(chosen("failures")) || FAILURES_AT_FIRST;
  const entry = (/** @type {Failure} */ { task, cause, step, repeat, log }) =>
    h(
      "li",
      { "data-key": `${task} ${step}` },
      h("strong", "", task && taskLink(task, taskAddress(task, step ?? undefined))),
      step !== null && h("span", "quiet", ` in ${labelOf(step)}`),
      h("p", "cause", cause),
      repeat && commandLine("Repeat:", repeat),
      log && commandLine("Standard error:", log),
    );
  return card(
    { id: "failures", title: counted(failures.length, "failure") },
    [],
    h("ul", { id: "failure-list" }, ...failures.slice(0, most).map(entry)),
    most < failures.length && chooser("failures-more", { failures: `${10 * most}` }, "Show more"),
  );
}
