// The banner that says how a run, a sweep, a race or a tuning came out.

/**
 * @typedef {object} Banner
 * @property {string} tone
 * @property {string} headline
 * @property {Content} [facts]
 * @property {Estimate | null} [estimate]
 * @property {(string | false | 0)[]} [remarks]
 * @property {string[]} [warnings] What the commands warn of with the same figures.
 * @property {Content} [action]
 */

/**
 * @param {string} id
 * @param {Banner} about
 */
function banner(id, { tone, headline, facts, estimate, remarks = [], warnings = [], action }) {
  const hasGain = estimate && estimate.ratio !== null;
  const gain =
    hasGain &&
    h(
      "div",
      "gain",
      h("strong", "", signedPercent(Number(estimate.ratio) - 1)),
      intervalBar(estimate, tone),
      small(estimate.interval ? intervalWords(estimate) : "no interval yet"),
    );
  const words = h(
    "div",
    "words",
    h("h2", "", headline),
    facts,
    h("p", "quiet", joined(remarks, " ")),
    ...warnings.map((warning) => h("p", "caveats", warning)),
    action,
  );
  return h("section", { id, class: `card banner ${tone}` }, words, gain);
}

/** @param {number[]} steps */
function filterRemarks(steps) {
  return steps.map((step) => {
    const { label, filter } = header.steps[step];
    return filter && `${label} ran with ${filter}.`;
  });
}

/**
 * @param {number[]} steps
 * @param {string[]} inequalities
 */
function warningsOf(steps, inequalities = []) {
  const own = steps.flatMap((step) => header.steps[step].warning ?? []);
  return [...inequalities.map((it) => `They had ${it}`), ...own].map((it) => `${it}.`);
}

/**
 * @param {RunRow} run
 * @param {Versus | null} versus
 * @returns {Banner}
 */
function runBanner({ step, total, ...counts }, versus) {
  const name = labelAndCaveats(step);
  if (!versus) {
    const result = total
      ? `${totalWords(total)} ${FORMULAS[total.formula].words}`
      : countWords(counts) || "nothing improved";
    const failed = total?.failed ? `${counted(total.failed, "trial")} failed.` : "";
    return {
      tone: "unclear",
      headline: `${name}: ${result}`,
      remarks: [failed, ...filterRemarks([step])],
      warnings: warningsOf([step]),
    };
  }
  const { against, tasks, wins, ties, losses, mean, basis, verdict } = versus;
  const other = labelAndCaveats(against);
  if (!tasks) return { tone: "unclear", headline: `${name} and ${other} have no task in common` };
  const headline = {
    better: `${name} is better than ${other}`,
    worse: `${name} is worse than ${other}`,
    unclear: `No clear difference between ${name} and ${other}`,
  }[verdict];
  const [theirs, ours] = versus.totals.map(
    (it) => totalWords(it) + (it.failed ? ` (${it.failed} failed)` : ""),
  );
  const record = joined([
    counted(wins, "win"),
    counted(ties, "tie"),
    counted(losses, "loss", "losses"),
  ]);
  const how = FORMULAS[versus.totals[0].formula].words;
  const failures = versus.totals.some((it) => it.void)
    ? "One failure voids a run, so the failures decide."
    : "A failure would flatter this sum, so the failures decide.";
  const certainty = mean?.interval
    ? `The bar is the 95% interval${basis === "seeds" ? " from the seeds, for these tasks only" : ""}.`
    : "Too few tasks differ for an interval.";
  return {
    tone: verdict,
    headline,
    facts: h("p", "totals", h("strong", "", ours), ` against ${theirs} ${how}; ${record}.`),
    estimate: basis === "failures" ? null : mean,
    remarks: [basis === "failures" ? failures : certainty, ...filterRemarks([step, against])],
    warnings: warningsOf([step, against], versus.warnings),
  };
}

/**
 * A run that has only just begun may not be among the steps yet.
 * @param {string} id
 */
function labelOfId(id) {
  return header.steps.find((step) => step.id === id)?.label ?? id;
}

/**
 * @param {Race} race
 * @param {boolean} isLive
 * @returns {Banner}
 */
function raceBanner(race, isLive) {
  const [run, against] = [race.run, race.against].map(labelOfId);
  const open = isLive
    ? `${run} is racing ${against}`
    : `The race of ${run} and ${against} was stopped`;
  const headline = {
    better: `${run} won its race against ${against}`,
    worse: `${run} lost its race against ${against}`,
    same: `${run} and ${against} are the same, by their race`,
    unclear: `The race of ${run} and ${against} ran out of tasks`,
    open,
  }[race.verdict ?? "open"];
  const basis = race.by_failure
    ? "A failure decided it."
    : "Its interval allows for stopping early.";
  return {
    tone: race.verdict ?? "unclear",
    headline,
    estimate: race,
    facts: h("p", "totals", `After ${counted(race.pairs, "pair")} of runs.`),
    remarks: [basis],
  };
}

/**
 * @param {number} step
 * @param {{tuned: Tuned | null, hadOtherGoal: boolean}} outcome
 * @returns {Banner}
 */
function tuningBanner(step, { tuned, hadOtherGoal }) {
  if (hadOtherGoal)
    return {
      tone: "unclear",
      headline: `The tuning ${labelOf(step)} had another goal`,
      remarks: ["So its verdict and its values are not shown.", ...filterRemarks([step])],
    };
  const outcome = tuned?.gain_shown ? "beat the defaults" : "showed no gain over the defaults";
  const state = header.steps[step].state === "running" ? "is running" : "is unfinished";
  const race = tuned?.race;
  const ends = race?.interval?.map((end) => 1 + end);
  const pairs = race && `with ${counted(race.pairs, "pair")} against the defaults`;
  return {
    tone: tuned?.gain_shown ? "better" : "unclear",
    headline: `The tuning ${labelOf(step)} ${tuned ? outcome : state}`,
    facts: tuned && h("p", "totals", `${joined([counted(tuned.runs, "solver run"), pairs])}.`),
    estimate: race && { ratio: 1 + race.gain, interval: ends ? [ends[0], ends[1]] : null },
    remarks: [
      ends ? `The bar is the ${figure(100 * Number(race?.confidence))}% interval.` : "",
      ...filterRemarks([step]),
    ],
    action: tuned?.set && commandLine(tuned.gain_shown ? "Use:" : "Best guess:", tuned.set),
  };
}

/**
 * @param {Item} item
 * @returns {Banner}
 */
function itemBanner(item) {
  const { type, runs, race, hadOtherGoal } = item;
  const [first] = runs;
  const state = header.steps[first.step].state;
  if (type === "tuning") return tuningBanner(first.step, item);
  if (race) return raceBanner(race, state === "running");
  const about = runBanner(first, first.versus);
  if (hadOtherGoal)
    return { ...about, warnings: ["Its race had another goal, and so has no verdict."] };
  if (type !== "sweep") return about;
  const stands = state === "finished" ? "is the best of" : `leads the ${state} sweep of`;
  const headline = `${labelOf(first.step)} ${stands} ${counted(runs.length, "setting")}`;
  return { ...about, headline, remarks: [`${about.headline}.`, ...(about.remarks ?? [])] };
}
