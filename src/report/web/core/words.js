// Numbers and times as the pages word them.

/** A judge's score keeps all its digits, up to the precision of a float. */
const SCORES = new Intl.NumberFormat("en", { maximumSignificantDigits: 15 });
/** A mean or a total has two decimals, or six digits if that is more. */
const DECIMALS = new Intl.NumberFormat("en", {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 6,
  roundingPriority: "morePrecision",
});
const WHOLES = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });
const TIMES = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/** @type {Record<Verdict, string>} */
const VERDICTS = {
  accepted: "accepted",
  over_time: "over time",
  invalid: "invalid",
  over_memory: "over memory",
  crashed: "crashed",
  unjudged: "not judged",
};

/**
 * A whole number that is given as text keeps all its digits.
 * @param {number | string} number
 */
function figure(number, format = DECIMALS) {
  if (typeof number === "string" && /^-?\d+$/.test(number)) return WHOLES.format(BigInt(number));
  return (Number.isInteger(Number(number)) ? WHOLES : format).format(Number(number) + 0);
}

/**
 * A score may also be words, such as "impossible", or a count of very many digits.
 * @param {string} score
 * @param {number} seeds Of which it is the mean.
 */
function scoreWords(score, seeds = 1) {
  const digits = score.match(/\d{25,}/)?.[0];
  if (digits) return score.replace(digits, `${digits.slice(0, 12)}… (${digits.length} digits)`);
  return numberIn(score) === null ? score : figure(score, seeds > 1 ? DECIMALS : SCORES);
}

/**
 * For an axis, where room is scarce: 1.5M for 1,500,000, if that loses no digit.
 * @param {number} number
 */
function tickWords(number) {
  const isRound = Math.abs(number) >= 1e6 && Number(number.toPrecision(6)) === number;
  return isRound ? SHORT.format(number) : figure(number, SCORES);
}

/**
 * A short form of a value that is not a tick, and so may be rounded.
 * @param {number} number
 */
function roughWords(number) {
  return Math.abs(number) < 1e7 ? figure(number) : tickWords(Number(number.toPrecision(4)));
}

/**
 * Only the best itself reads 100.00%.
 * @param {number} share
 */
function percent(share) {
  return `${(100 * (share < 1 ? Math.min(share, 0.9999) : share)).toFixed(2)}%`;
}

/** @param {number} share */
function roundPercent(share) {
  return `${figure(Number((100 * share).toPrecision(9)))}%`;
}

/**
 * @param {number} number
 * @param {(size: number) => string} words
 */
function signed(number, words = figure) {
  return `${number < 0 ? "−" : number > 0 ? "+" : ""}${words(Math.abs(number))}`;
}

/**
 * A change that is not 0 never reads as 0.
 * @param {number} share
 */
function signedPercent(share) {
  return signed(share, (size) => (size && size < 5e-5 ? "<0.01%" : `${(100 * size).toFixed(2)}%`));
}

/** @param {string} timestamp */
function moment(timestamp) {
  return TIMES.format(new Date(timestamp));
}

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 10) return `${Number(seconds.toFixed(seconds < 1 ? 3 : 2))} s`;
  const [whole, minutes] = [Math.round(seconds), Math.round(seconds / 60)];
  if (whole < 120) return `${whole} s`;
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun, plural = `${noun}s`) {
  return `${figure(count)} ${count === 1 ? noun : plural}`;
}

/**
 * Joins the parts, leaving out empty ones.
 * @param {(string | false | 0 | null | undefined)[]} parts
 */
function joined(parts, separator = ", ") {
  return parts.filter(Boolean).join(separator);
}

/**
 * The number that a text spells, or null.
 * @param {string | null | undefined} text
 */
function numberIn(text) {
  return text && /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) && Number.isFinite(+text)
    ? +text
    : null;
}

/** @param {number} step */
function labelOf(step) {
  return header.steps[step].label;
}

/**
 * Labels that say how a run differs from a finished one on all tasks.
 * @param {number} step
 */
function caveatsOf(step) {
  const { state, part } = header.steps[step];
  const tasks = part && `${figure(part[0])} of ${counted(part[1], "task")}`;
  return [state !== "finished" && state, tasks].filter((it) => typeof it === "string");
}

/** @param {number} step */
function labelAndCaveats(step) {
  const caveats = joined(caveatsOf(step));
  return caveats ? `${labelOf(step)} (${caveats})` : labelOf(step);
}

/** @param {TaskScore} result */
function resultWords({ score, share, verdict, seeds }) {
  const scored = score !== null && `${scoreWords(score, seeds)} (${percent(share)})`;
  return joined([scored, (verdict !== "accepted" || !scored) && VERDICTS[verdict]]);
}

/** @param {{new: number, improved: number, failed: number}} counts */
function countWords(counts, added = "new", replaced = "improved") {
  return joined([
    counts.new && `${figure(counts.new)} ${added}`,
    counts.improved && `${figure(counts.improved)} ${replaced}`,
    counts.failed && `${figure(counts.failed)} failed`,
  ]);
}
