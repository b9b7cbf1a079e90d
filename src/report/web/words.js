// Numbers and times as a report words them.

// Digits beyond these are the noise of adding decimals.
const DECIMALS = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });
const WHOLES = new Intl.NumberFormat("en");
const TIMES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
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
function figure(number) {
  if (typeof number === "string" && /^-?\d+$/.test(number)) return WHOLES.format(BigInt(number));
  return (Number.isInteger(number) ? WHOLES : DECIMALS).format(Number(number) + 0);
}

/**
 * A run's name, with its state unless it is finished.
 * @param {Step} step
 */
function nameAndState({ run, state }) {
  return state === "finished" ? run : `${run} (${state})`;
}

/**
 * Only the best itself reads 100.00%.
 * @param {number} share
 */
function percent(share) {
  return `${(100 * (share < 1 ? Math.min(share, 0.9999) : share)).toFixed(2)}%`;
}

/**
 * @param {number} number
 * @param {(size: number) => string} words
 */
function signed(number, words = figure) {
  return `${number < 0 ? "−" : number > 0 ? "+" : ""}${words(Math.abs(number))}`;
}

/** @param {number} share */
function signedPercent(share) {
  return signed(share, (size) => `${(100 * size).toFixed(2)}%`);
}

/** @param {string} timestamp */
function moment(timestamp) {
  return TIMES.format(new Date(timestamp));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun, plural = `${noun}s`) {
  return `${figure(count)} ${count === 1 ? noun : plural}`;
}

/**
 * Joins the parts that there are.
 * @param {(string | false | 0 | null | undefined)[]} parts
 */
function joined(parts, separator = ", ") {
  return parts.filter(Boolean).join(separator);
}

/** @param {Record<string, string | number>} values */
function assignments(values) {
  const pairs = Object.entries(values).map(([name, value]) => `${name}=${value}`);
  return pairs.join(" ");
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

/** @param {number[]} values */
function meanOf(values) {
  return values.reduce((sum, next) => sum + next, 0) / values.length;
}
