// Totals, verdicts and intervals, as words and as small bars.

/** @type {Record<Formula, {heading: string, words: string}>} */
const FORMULAS = {
  relative: { heading: "Share of the best", words: "by the share of the best score" },
  sum: { heading: "Sum", words: "by the sum" },
  rank: { heading: "By rank", words: "by rank among the latest runs" },
  points: { heading: "Points", words: "by points" },
};

/** @param {Total} total */
function totalWords({ total, formula, void: isVoid }) {
  if (isVoid) return "void";
  return formula === "sum" || formula === "points" ? figure(total) : percent(Number(total));
}

/** @param {Estimate} estimate */
function intervalWords({ interval }) {
  const ends = interval?.map((end, at) =>
    end === null ? ["any loss", "any gain"][at] : signedPercent(end - 1),
  );
  return ends?.join(" to ") ?? "";
}

/**
 * How far from no gain the bars of these estimates reach.
 * @param {(Estimate | null | undefined)[]} estimates
 */
function reachOf(estimates) {
  const ratios = estimates.flatMap((it) => [it?.ratio ?? 1, ...(it?.interval ?? [])]);
  return 1.1 * Math.max(1e-9, ...ratios.map((ratio) => Math.abs((ratio ?? 1) - 1)));
}

/**
 * A gain and its interval, on a line whose middle is no gain.
 * @param {Estimate} estimate
 * @param {string} tone
 */
function intervalBar(estimate, tone, reach = reachOf([estimate])) {
  const at = (/** @type {number} */ ratio) =>
    Number(Math.min(100, Math.max(0, 50 + (50 * (ratio - 1)) / reach)).toFixed(1));
  const { ratio, interval } = estimate;
  const [low, high] = [at(interval?.[0] ?? -Infinity), at(interval?.[1] ?? Infinity)];
  return h(
    "span",
    { class: `interval ${tone}`, "aria-hidden": "true" },
    interval && h("i", { style: `left:${low}%;right:${100 - high}%` }),
    ratio !== null && h("b", { style: `left:${at(ratio)}%` }),
  );
}

/**
 * A bar that is filled to a share from 0 to 1.
 * @param {number} share
 */
function meter(share) {
  const width = `width:${(100 * Math.min(1, Math.max(0, share))).toFixed(1)}%`;
  return h("span", { class: "meter", "aria-hidden": "true" }, h("i", { style: width }));
}

/**
 * A run's name, with a badge for each thing that sets it apart.
 * @param {number} step
 * @param {string | false} href
 */
function runName(step, href = false) {
  const badges = caveatsOf(step).map((it) => badge(it, it === "running" ? "running" : "caveat"));
  return h("span", "run-name", linked(href, labelOf(step)), ...badges.flatMap((it) => [" ", it]));
}

/**
 * The address at which a run is set against another, or against its usual baseline.
 * @param {number} run
 * @param {number} [against]
 */
function compareAddress(run, against) {
  const choices = { run: idOf(run), against: idOf(against) };
  const isThere = isHeld("compare", chosenKind(), choices.run, choices.against);
  return isThere && addressOf("compare", choices);
}

/** @param {TaskScore | null | undefined} result */
function scoreCell(result) {
  if (!result) return "";
  const { score, seeds, verdict } = result;
  const fault = (verdict !== "accepted" || score === null) && h("div", "bad", VERDICTS[verdict]);
  return h("div", "", score !== null && scoreWords(score, seeds), fault);
}
