// A chart of dots and lines, whose dots can be read by mouse, keyboard and touch.

/**
 * @typedef {object} Dot
 * @property {number} x
 * @property {number | null} y Null for a failure, which is a cross below the rest.
 * @property {string} words
 * @property {string} className
 *
 * @typedef {object} Plot
 * @property {string} label
 * @property {Axis} x
 * @property {Axis} y
 * @property {Dot[]} dots
 * @property {{className: string, spots: Spot[]}[]} lines
 * @property {string} [rest] The reading while no dot is chosen.
 */

/** Enough for the wide signs of "+70%" in the widest usual font. */
const LETTER_WIDTH = 8.5;
const MARGINS = { above: 10, below: 24, inner: 14, failures: 22 };
const KEY_STEPS = new Map([
  ["ArrowLeft", -1],
  ["ArrowRight", 1],
  ["PageUp", -10],
  ["PageDown", 10],
  ["Home", Number.NEGATIVE_INFINITY],
  ["End", Number.POSITIVE_INFINITY],
]);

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

class Chart {
  /** Where each dot is drawn. @type {Spot[]} */
  #places = [];
  #chosen = -1;
  #ring = shape("circle", { class: "ring", r: 7 });

  /** @param {Plot} plot */
  constructor(plot) {
    this.plot = plot;
    this.dots = plot.dots.toSorted((one, other) => one.x - other.x);
    const label = `${plot.label}. The arrow keys go from dot to dot.`;
    this.svg = shape("svg", { class: "plot", role: "img", tabindex: 0, "aria-label": label });
    this.reading = element("p", "reading", plot.rest ?? "Point at a dot, or use the arrow keys.");
    this.reading.ariaLive = "polite";
    const title = plot.x.title ? [element("p", "axis-title quiet", plot.x.title)] : [];
    this.node = element("div", "chart", this.svg, ...title, this.reading);
    this.svg.addEventListener("pointermove", (event) => this.#point(event));
    this.svg.addEventListener("pointerdown", (event) => this.#point(event));
    this.svg.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#draw()).observe(this.svg);
  }

  #draw() {
    const { x, y, lines } = this.plot;
    const { clientWidth: width, clientHeight: height } = this.svg;
    if (!width) return;
    const values = this.dots.flatMap((dot) => dot.y ?? []);
    const hasFailures = values.length < this.dots.length;
    const [yRange, floor] = [y.range ?? spanOf(values), height - MARGINS.below];
    const ticks = ticksFor(yRange, { count: height / 45, whole: values.every(Number.isInteger) });
    const yOf = scaleOf(yRange, [floor - (hasFailures ? MARGINS.failures : 6), MARGINS.above]);
    const rules = ticks.map((tick) => ({ at: yOf(tick), tick, words: (y.words ?? figure)(tick) }));
    if (hasFailures) rules.push({ at: floor - 4, tick: Number.NaN, words: "failed" });
    const left = 8 + LETTER_WIDTH * Math.max(0, ...rules.map(({ words }) => words.length));
    /** @type {[number, number]} */
    const xRange = x.names
      ? [-0.4, x.names.length - 0.6]
      : (x.range ?? spanOf(this.dots.map((dot) => dot.x)));
    const xOf = scaleOf(xRange, [left + MARGINS.inner, width - MARGINS.inner], x.log);
    this.#places = this.dots.map((dot) => ({
      x: xOf(dot.x),
      y: dot.y === null ? floor - 4 : yOf(dot.y),
    }));
    const grid = rules.flatMap(({ at, tick, words }) => [
      shape("line", { x1: left, x2: width, y1: at, y2: at, class: tick === 0 ? "zero" : "" }),
      shape("text", { x: left - 6, y: at + 4, "text-anchor": "end" }, words),
    ]);
    const paths = lines.map(({ className, spots }) => {
      const points = spots.map((spot) => `${xOf(spot.x)},${yOf(spot.y)}`).join(" ");
      return shape("polyline", { class: className, points });
    });
    const marks = this.dots.map((dot, at) => this.#mark(dot, this.#places[at], yRange));
    const labels = this.#labels(xRange, xOf, width).map(({ at, words }) =>
      shape("text", { x: at, y: height - 5, "text-anchor": "middle" }, words),
    );
    const dots = shape("g", { class: marks.length > 150 ? "crowd" : "" });
    for (const mark of marks) dots.append(mark);
    this.svg.replaceChildren(...grid, ...labels, dots, ...paths);
    if (this.#chosen >= 0) this.#choose(this.#chosen);
  }

  /**
   * @param {Dot} dot
   * @param {Spot} place
   * @param {[number, number]} range
   */
  #mark({ y: value, className }, { x, y }, [low, high]) {
    const path = (/** @type {string} */ sort, /** @type {string} */ d) =>
      shape("path", { class: `dot ${sort} ${className}`, d });
    if (value === null) return path("cross", `M${x - 3},${y - 3}l6,6m0,-6l-6,6`);
    if (value > high) return path("beyond", `M${x},${y - 5}l5,8h-10z`);
    if (value < low) return path("beyond", `M${x},${y + 5}l5,-8h-10z`);
    const r = this.dots.length > 150 ? 2.5 : 4;
    return shape("circle", { class: `dot ${className}`, cx: x, cy: y, r });
  }

  /**
   * Those of the x axis that have room, from the right.
   * @param {[number, number]} range
   * @param {(value: number) => number} xOf
   * @param {number} width
   */
  #labels(range, xOf, width) {
    const { names, log, words = figure } = this.plot.x;
    const whole = this.dots.every((dot) => Number.isInteger(dot.x));
    const ticks = names?.keys() ?? ticksFor(range, { count: width / 80, log, whole });
    let edge = Number.POSITIVE_INFINITY;
    return [...ticks].reverse().flatMap((tick) => {
      const letters = [...(names?.[tick] ?? words(tick))];
      const text = letters.length > 16 ? `${letters.slice(0, 15).join("")}…` : letters.join("");
      const half = (LETTER_WIDTH * text.length) / 2;
      const at = Math.min(Math.max(xOf(tick), half), width - half);
      if (at + half + 6 > edge) return [];
      edge = at - half;
      return [{ at, words: text }];
    });
  }

  /** @param {PointerEvent} event */
  #point({ clientX, clientY }) {
    const box = this.svg.getBoundingClientRect();
    const distances = this.#places.map(({ x, y }) =>
      Math.hypot(box.left + x - clientX, box.top + y - clientY),
    );
    this.#choose(distances.indexOf(spanOf(distances)[0]));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const step = KEY_STEPS.get(event.key);
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const from = this.#chosen < 0 && step < 0 ? this.dots.length : this.#chosen;
    this.#choose(Math.min(this.dots.length - 1, Math.max(0, from + step)));
  }

  /** @param {number} at */
  #choose(at) {
    if (!this.#places[at]) return;
    this.#chosen = at;
    this.#ring.setAttribute("cx", `${this.#places[at].x}`);
    this.#ring.setAttribute("cy", `${this.#places[at].y}`);
    this.svg.append(this.#ring);
    this.reading.textContent = this.dots[at].words;
  }
}

/**
 * A trend through the means of groups of dots.
 * @param {Spot[]} spots
 * @param {Axis} axis
 * @param {string} className
 */
function meanLines(spots, axis, className) {
  const means = groupMeans(spots, axis);
  return means.length === spots.length ? [] : linesThrough(means, axis, className);
}

/**
 * A line through some means; over names, a bar at each.
 * @param {Spot[]} means
 * @param {Axis} axis
 * @param {string} className
 */
function linesThrough(means, axis, className) {
  if (!means.length) return [];
  const bars = means.map(({ x, y }) => [-0.25, 0.25].map((reach) => ({ x: x + reach, y })));
  return (axis.names ? bars : [means]).map((spots) => ({ className, spots }));
}

/** @param {[className: string, words: string][]} keys */
function legend(keys) {
  const items = keys.map(([className, words]) => element("span", `key ${className}`, words));
  return element("p", "legend quiet", ...items);
}
