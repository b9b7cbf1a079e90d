// The arithmetic of a chart: ranges, ticks, and means by group.

/**
 * @typedef {object} Axis
 * @property {string} [title]
 * @property {string[]} [names] Its values are then places in this list.
 * @property {boolean} [log]
 * @property {[number, number]} [range] Default: that of the values.
 * @property {(value: number) => string} [words]
 *
 * @typedef {{x: number, y: number}} Spot
 */

/**
 * @param {number[]} values
 * @returns {[number, number]}
 */
function spanOf(values) {
  if (!values.length) return [0, 0];
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

/**
 * The span of all but the outliers, which would flatten the rest.
 * @param {number[]} values
 * @returns {[number, number]}
 */
function usualSpanOf(values) {
  const sorted = values.toSorted((one, other) => one - other);
  const [low, high] = [0.1, 0.9].map((part) => sorted[Math.round(part * (sorted.length - 1))]);
  const reach = 3 * (high - low) || Number.POSITIVE_INFINITY;
  return spanOf(sorted.filter((value) => value >= low - reach && value <= high + reach));
}

/**
 * About `count` round numbers within a range.
 * @param {[number, number]} range
 * @param {{count: number, log?: boolean, whole?: boolean}} manner
 */
function ticksFor([low, high], { count, log, whole }) {
  if (low === high) return [low];
  if (log && high / low >= 100) {
    const [first, last] = [Math.ceil(Math.log10(low)), Math.floor(Math.log10(high))];
    const powers = Array.from({ length: last - first + 1 }, (_, at) => Number(`1e${first + at}`));
    return powers.filter((_, at) => at % Math.ceil(powers.length / count) === 0);
  }
  const rough = Math.max((high - low) / count, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => 1.4 * multiple * power >= rough) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(15)));
}

/**
 * The mean spot of each value of x, or of each of a few runs of about equally many spots.
 * @param {Spot[]} spots
 * @param {Axis} axis
 */
function groupMeans(spots, { names, log }) {
  const sorted = spots.toSorted((one, other) => one.x - other.x);
  const most = Math.min(10, Math.max(2, Math.round(Math.sqrt(spots.length / 2))));
  const isEach = names || new Set(spots.map(({ x }) => x)).size <= Math.max(most, 8);
  /** @type {Spot[][]} */
  const groups = [];
  sorted.forEach((spot, at) => {
    const isDue = isEach || at * most >= groups.length * sorted.length;
    if (isDue && spot.x !== sorted[at - 1]?.x) groups.push([]);
    groups.at(-1)?.push(spot);
  });
  return groups.map((group) => {
    const x = meanOf(group.map(({ x }) => (log ? Math.log(x) : x)));
    return { x: log ? Math.exp(x) : x, y: meanOf(group.map(({ y }) => y)) };
  });
}
