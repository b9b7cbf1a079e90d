// A card for each kind of task, with a plot of its total after each run.

const LETTER_WIDTH = 7.5;
const [TOP, BOTTOM, RIGHT] = [8, 22, 8];

/**
 * @param {Progress} progress
 * @param {Row[]} rows The tasks of its kind.
 * @param {boolean} isMain Whether it is the kind with the most tasks.
 */
function kindCard(progress, rows, isMain) {
  const { kind, hasTotal, highestIsBest, points } = progress;
  const answered = rows.filter((row) => row.score !== null).length;
  const last = points.at(-1);
  const sum = rows.reduce((sum, row) => sum + (row.value ?? 0), 0);
  const total = hasTotal ? `total ${figure(sum)}` : "";
  const card = element(
    "article",
    "card",
    element("header", "", element("h2", "", kind), element("strong", "", total)),
    element("p", "quiet", `${answered} of ${rows.length} answered${meanRatio(rows)}`),
  );
  // Flat lines for kinds that are solved once and for all would only push the table down.
  const hasMoved = points.some((point) => point.total !== last?.total);
  const isUsersOwn = rows.every((row) => row.size === null);
  if (last && (isMain || hasMoved || isUsersOwn)) {
    card.classList.add("wide");
    if (hasTotal)
      card.lastElementChild?.append(`; ${highestIsBest ? "higher" : "lower"} is better`);
    const caveat =
      last.total - sum > 1e-9 * sum ? ", counting lost answers at their last score" : "";
    const reading = element("p", "quiet reading", describe(progress, last) + caveat);
    const plot = shape("svg", { class: "plot", role: "img", "aria-label": `${kind} by run` });
    new ResizeObserver(() => drawPlot(plot, progress, reading)).observe(plot);
    card.append(plot, reading);
  }
  return card;
}

/**
 * @param {Progress} progress
 * @param {Point} point
 */
function describe({ hasTotal }, { run, started, total, answered }) {
  const amount = hasTotal ? figure(total) : `${answered} answered`;
  return started === null ? `${amount} now` : `${amount} after ${run}, ${moment(started)}`;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * A few round numbers that span `values`.
 * @param {number[]} values
 */
function ticksFor(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (low === high) return [low];
  const rough = Math.max((high - low) / 3, values.every(Number.isInteger) ? 1 : 0.001);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, at) => (first + at) * step);
}

/**
 * @param {SVGElement} plot
 * @param {Progress} progress
 * @param {HTMLElement} reading Describes the point under the pointer.
 */
function drawPlot(plot, progress, reading) {
  const { points, hasTotal } = progress;
  const values = points.map((point) => (hasTotal ? point.total : point.answered));
  const ticks = ticksFor(values);
  const left = 10 + LETTER_WIDTH * Math.max(...ticks.map((tick) => figure(tick).length));
  const [right, bottom] = [plot.clientWidth - RIGHT, plot.clientHeight - BOTTOM];
  /** @type {(part: number, whole: number) => number} */
  const share = (part, whole) => (whole ? part / whole : 0.5);
  /** @type {(value: number) => number} */
  const yOf = (value) =>
    bottom - (bottom - TOP) * share(value - ticks[0], Math.max(...ticks) - ticks[0]);
  const spots = values.map((value, at) => [
    left + 12 + (right - left - 24) * share(at, values.length - 1),
    yOf(value),
  ]);
  const rules = ticks.flatMap((tick) => [
    shape("line", { x1: left, x2: right, y1: yOf(tick), y2: yOf(tick) }),
    shape("text", { x: left - 8, y: yOf(tick) + 4, "text-anchor": "end" }, figure(tick)),
  ]);
  const labelEvery = Math.ceil((60 * points.length) / Math.max(right - left, 60));
  const marks = spots.flatMap(([cx, cy], at) => {
    const words = describe(progress, points[at]);
    const dot = shape(
      "circle",
      { cx, cy, r: points.length > 40 ? 2 : 3.5 },
      shape("title", {}, words),
    );
    dot.addEventListener("pointerenter", () => reading.replaceChildren(words));
    if ((points.length - 1 - at) % labelEvery) return [dot];
    const label = points[at].run === null ? "now" : `run ${at + 1}`;
    return [dot, shape("text", { x: cx, y: bottom + 18, "text-anchor": "middle" }, label)];
  });
  plot.replaceChildren(...rules, shape("polyline", { points: spots.join(" ") }), ...marks);
}
