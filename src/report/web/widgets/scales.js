// The arithmetic of a chart: ranges, ticks and scales.

/**
 * @typedef {object} Axis
 * @property {string} [title]
 * @property {string[]} [names] Its values are then places in this list.
 * @property {boolean} [showsEveryName] Names that have no room then take further rows.
 * @property {boolean} [log]
 * @property {number[]} [apart] Values far outside the range, each of which gets a row beyond a break.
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
 * @param {{count: number, log?: boolean, whole?: boolean}} options
 */
function ticksFor([low, high], { count, log, whole }) {
  if (low === high) return [low];
  if (log && high / low >= 8) {
    const [first, last] = [Math.floor(Math.log10(low)), Math.floor(Math.log10(high))];
    const powers = Array.from({ length: last - first + 1 }, (_, at) => first + at);
    const ticksAt = (/** @type {number[]} */ multiples) =>
      powers
        .flatMap((power) => multiples.map((multiple) => Number(`${multiple}e${power}`)))
        .filter((tick) => tick >= low && tick <= high);
    const sets = [[1, 2, 5], [1, 3], [1]].map(ticksAt);
    const ticks = sets.find((set) => set.length <= Math.max(4, 1.6 * count)) ?? sets[2];
    return ticks.filter((_, at) => at % Math.ceil(ticks.length / Math.max(4, 1.6 * count)) === 0);
  }
  const rough = Math.max((high - low) / count, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => 1.4 * multiple * power >= rough) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(15)));
}

/**
 * Maps a range to pixels. What lies outside it is pinned to the edge.
 * @param {[number, number]} range
 * @param {[number, number]} pixels
 */
function scaleOf(range, [from, to], log = false) {
  const flat = log ? Math.log : Number;
  const [low, high] = range.map((end) => flat(end));
  return (/** @type {number} */ value) => {
    const part = high > low ? (flat(value) - low) / (high - low) : 0.5;
    return from + (to - from) * Math.min(1, Math.max(0, part));
  };
}

/**
 * An axis for values that come one after another. If the first one or two are so far off that they
 * would flatten the rest, they are set apart.
 * @param {number[]} values
 * @returns {Axis}
 */
function axisWithBreak(values) {
  const size = (/** @type {[number, number]} */ [low, high]) => high - low;
  const spans = [1, 2].map((skipped) => spanOf(values.slice(skipped)));
  const range = spans.find((span) => size(span) > 0 && size(span) < size(spanOf(values)) / 5);
  if (!range) return {};
  return { range, apart: [...new Set(values.filter((it) => it < range[0] || it > range[1]))] };
}
