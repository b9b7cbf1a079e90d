// Numbers and times as a report words them.

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const TIMES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} number */
function figure(number) {
  return NUMBERS.format(number);
}

/** @param {string} timestamp */
function moment(timestamp) {
  return TIMES.format(new Date(timestamp));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The geometric mean of the ratios that there are, or nothing.
 * @param {Row[]} rows
 */
function meanRatio(rows) {
  const logarithms = rows.flatMap(({ ratio }) => (ratio ? [Math.log(ratio)] : []));
  if (!logarithms.length) return "";
  const mean = Math.exp(logarithms.reduce((sum, next) => sum + next) / logarithms.length);
  const part = logarithms.length < rows.length ? ` on ${logarithms.length}` : "";
  return `, mean ratio ${mean.toFixed(3)}${part}`;
}
