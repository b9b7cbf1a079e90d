// Shows the page that the address names, and performs the actions that its controls declare.

/** For each page, the function that builds its content and the tab that it belongs to. */
const PAGES = new Map([
  ["overview", { build: overviewPage, tab: "overview" }],
  ["runs", { build: runsPage, tab: "runs" }],
  ["tuning", { build: tuningPage, tab: "runs" }],
  ["compare", { build: comparePage, tab: "compare" }],
  ["tasks", { build: tasksPage, tab: "tasks" }],
  ["task", { build: taskPage, tab: "tasks" }],
  ["visualiser", { build: visualiserPage, tab: "tasks" }],
]);
const TABS = { overview: "Overview", runs: "Runs", compare: "Compare", tasks: "Tasks" };

/** Only the latest of several renderings at once is shown. */
let renderings = 0;
let isOpening = true;
/** Whether this page's address named a run that is no longer on record. */
let hadMissingRun = false;

/** @returns {Promise<void>} */
async function render() {
  const [holder, rendering] = [byId("page", HTMLElement), ++renderings];
  const page = PAGES.get(chosen("page")) ?? { build: overviewPage, tab: "overview" };
  holder.ariaBusy = "true";
  const built = await page.build().catch((/** @type {Error} */ error) => {
    // Any other sort of error is a fault in these scripts.
    if (error.name !== "Error") reportError(error);
    return [h("p", { id: "problem", class: "card notice", role: "alert" }, error.message)];
  });
  if (rendering !== renderings) return;
  if (forgetMissingRuns()) {
    hadMissingRun = true;
    return render();
  }
  const content = [...notices(), ...built];
  showHeader(page.tab);
  showLive();
  if (isOpening) {
    holder.replaceChildren(...present(content));
    if (!document.activeElement?.closest("nav")) holder.focus({ preventScroll: true });
    returnToPlace();
  } else {
    patch(holder, content);
  }
  Chart.showAll(holder);
  isOpening = false;
  holder.ariaBusy = "false";
}

/** The warnings that apply to every page. */
function notices() {
  const missing = "A run that this page showed is no longer on record, so it shows the latest.";
  return [
    ...header.notices.map((it) => h("p", "card notice bad warning", `Warning: ${it}`)),
    hadMissingRun && h("p", { id: "missing-run", class: "card notice quiet" }, missing),
  ];
}

/** @param {string} tab */
function showHeader(tab) {
  const { title, folder, tasks, filter, against, made, steps } = header;
  const names = /** @type {Record<string, string>} */ (TABS);
  document.title = joined([chosen("task") || names[tab], title], " · ");
  patch(byId("title", HTMLElement), [title || "runner"]);
  const facts = [
    `${counted(tasks, "task")} in ${folder.replace(/\/?$/, "/")}${filter ? ` with ${filter}` : ""}`,
    counted(steps.length, "run"),
    against && `against ${against}`,
    !isServed() && `as of ${moment(made)}`,
  ];
  patch(byId("subtitle", HTMLElement), [title && joined(facts, " · ")]);
  const link = (/** @type {[string, string]} */ [page, name]) =>
    h(
      "a",
      { id: `tab-${page}`, href: addressOf(page), "aria-current": page === tab && "page" },
      name,
    );
  patch(byId("tabs", HTMLElement), Object.entries(TABS).map(link));
}

/**
 * Scrolls to a card that is below the window, as on a phone.
 * @param {HTMLElement} shown
 */
function reveal(shown) {
  if (shown.getBoundingClientRect().top > innerHeight) shown.scrollIntoView();
}

function listen() {
  addEventListener("hashchange", () => {
    [isOpening, hadMissingRun] = [true, false];
    if (isServed()) forgetViews();
    render();
  });
  document.addEventListener("click", ({ target, detail: clicks }) => {
    const button = target instanceof Element ? target.closest("button") : null;
    if (button?.dataset.choose) choose(JSON.parse(button.dataset.choose));
    // The keyboard's focus stays on the button, and so must stay in sight.
    if (button?.dataset.reveal && clicks) reveal(byId(button.dataset.reveal, HTMLElement));
    if (button?.dataset.enlarge) enlarge(button.dataset.enlarge, button.dataset.title ?? "");
    if (button?.classList.contains("copy")) copyCommand(button);
    if (button?.id === "update") refresh();
    const viewer = byId("viewer", HTMLDialogElement);
    if (target === viewer || button?.id === "viewer-close") viewer.close();
  });
  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLSelectElement || target instanceof HTMLInputElement)) return;
    choose({ ...JSON.parse(target.dataset.also ?? "{}"), [target.id]: target.value });
  });
  // Neither of these events bubbles.
  document.addEventListener("error", ({ target }) => showInAFrame(target), true);
  document.addEventListener("toggle", ({ target }) => scrollToTheEnd(target), true);
  addEventListener("message", answerVisualiser);
}

withData(async (/** @type {ReportData | null} */ data) => {
  useSource(data);
  startKeepingPlaces();
  listen();
  if (!data) await poll();
  await render();
  if (!data) followServer();
});
