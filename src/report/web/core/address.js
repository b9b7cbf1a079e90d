// What the reader has chosen. All of it lives in the address, so it survives a reload and an update.

/** @typedef {Record<string, string>} Choices An empty value stands for the default. */

/** @param {string} name */
function chosen(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
}

/** @param {Choices} choices */
function hashOf(choices) {
  return `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;
}

/**
 * The address of another page, for the same kind of task.
 * @param {string} page
 * @param {Choices} choices
 */
function addressOf(page, choices = {}) {
  return hashOf({ page, kind: chosen("kind"), ...choices });
}

/**
 * Changes choices on this page. It makes no entry in the browser's history.
 * @param {Choices} choices
 */
function choose(choices) {
  remember(choices);
  return render();
}

/**
 * Changes choices in the address without rendering the page again.
 * @param {Choices} choices
 */
function remember(choices) {
  const present = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  history.replaceState(history.state, "", hashOf({ ...present, ...choices }));
}

/**
 * Writes the defaults that a page opened with into the address, so that a newer run does not
 * replace them while the page is being read.
 * @param {string} page
 * @param {Choices} defaults
 */
function keepUnlessChosen(page, defaults) {
  const open = Object.entries(defaults).filter(([name, value]) => value && !chosen(name));
  if (isServed() && chosen("page") === page && open.length) remember(Object.fromEntries(open));
}

/**
 * Takes the runs that are no longer on record out of the address, so that the defaults stand in.
 * @returns {boolean} Whether there were any.
 */
function forgetMissingRuns() {
  const isMissing = (/** @type {string} */ name) =>
    !["", NO_BASELINE].includes(chosen(name)) &&
    header.steps.every(({ id }) => id !== chosen(name));
  if (!isServed() || !(isMissing("run") || isMissing("against"))) return false;
  const page = chosen("page") === "tuning" ? "runs" : chosen("page");
  remember({ page, against: "", ...(isMissing("run") && { run: "", which: "" }) });
  return true;
}

function chosenKind() {
  return chosen("kind") || (isServed() ? "" : header.kinds[0]);
}

/** @param {number | undefined} step */
function idOf(step) {
  return step === undefined ? "" : header.steps[step].id;
}

/**
 * @param {string} task
 * @param {number} [run] A step.
 * @param {number} [against]
 */
function taskAddress(task, run, against) {
  return addressOf("task", { task, run: idOf(run), against: idOf(against) });
}
