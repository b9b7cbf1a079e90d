// A chart of dots and lines, whose dots can be read and opened by mouse, keyboard and touch.

/**
 * @typedef {object} Dot
 * @property {number} x
 * @property {number | null} y Null for a failure, which is a cross below the rest.
 * @property {string} words
 * @property {string} className
 * @property {string} [key] Tells it from the others when the plot is updated.
 * @property {string | false} [href] The address that it opens,
 * @property {Choices} [choices] or the choices that it makes.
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
const LETTER_WIDTH = 7.6;
const MARGINS = { above: 12, below: 24, inner: 14, failures: 24, apart: 30, names: 14 };
/** In pixels: a click further from a dot does not open it. */
const CLICK_REACH = 16;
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

/** @param {Plot} plot */
function chart(plot) {
  return new Chart(plot).node;
}

class Chart {
  /** @type {WeakMap<Element, Chart>} */
  static #all = new WeakMap();
  static #sizes = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      const owner = target.parentElement && Chart.of(target.parentElement);
      if (target.isConnected) owner?.draw();
      else Chart.#sizes.unobserve(target);
    }
  });

  /** In the order of x. @type {Dot[]} */
  #dots = [];
  /** Where each dot is drawn. @type {Spot[]} */
  #places = [];
  #chosen = -1;
  #ring = shape("circle", { class: "ring", r: 7 });
  #svg = shape("svg", { class: "plot", role: "img", tabindex: 0 });
  #title = h("p", "axis-title quiet");
  #reading = h("p", { class: "reading", "aria-live": "polite" });

  /** @param {Plot} plot */
  constructor(plot) {
    this.plot = plot;
    this.node = h(
      "div",
      { class: "chart", "data-key": plot.label },
      this.#svg,
      this.#title,
      this.#reading,
    );
    Chart.#all.set(this.node, this);
    this.#svg.addEventListener(
      "pointermove",
      (event) => event.pointerType === "touch" || this.#point(event),
    );
    this.#svg.addEventListener("click", (event) => this.#click(event));
    this.#svg.addEventListener("keydown", (event) => this.#press(event));
    this.#describe();
  }

  /**
   * Draws the charts that have come into the page, and again whenever their size changes.
   * @param {Element} holder
   */
  static showAll(holder) {
    for (const plot of holder.querySelectorAll(".plot")) Chart.#sizes.observe(plot);
  }

  /** @param {Element} node */
  static of(node) {
    return Chart.#all.get(node);
  }

  /** @param {Plot} plot */
  update(plot) {
    if (JSON.stringify(plot) === JSON.stringify(this.plot)) return;
    const keyOf = (/** @type {Dot | undefined} */ dot) => dot && (dot.key ?? dot.x);
    const chosenKey = keyOf(this.#dots[this.#chosen]);
    this.plot = plot;
    this.#describe();
    this.#chosen = this.#dots.findIndex((dot) => keyOf(dot) === chosenKey);
    this.draw();
  }

  #describe() {
    const { label, dots, x, rest } = this.plot;
    this.#dots = dots.toSorted((one, other) => one.x - other.x);
    const [reads, opens] = matchMedia("(hover: none) and (pointer: coarse)").matches
      ? ["Tap a dot to read it.", "A second tap opens it."]
      : ["Point at a dot, or use the arrow keys.", "Click or Enter opens it."];
    const hint = joined([reads, dots.some((dot) => dot.href ?? dot.choices) && opens], " ");
    this.#svg.ariaLabel = `${label}. The arrow keys go from dot to dot.`;
    this.#title.textContent = x.title ?? "";
    this.#reading.textContent = rest ?? hint;
  }

  draw() {
    const { x, y, lines } = this.plot;
    const { clientWidth: width, clientHeight: height } = this.#svg;
    if (!width) return;
    const values = this.#dots.flatMap((dot) => dot.y ?? []);
    const yRange =
      y.range ?? spanOf([...values, ...lines.flatMap((it) => it.spots.map((spot) => spot.y))]);
    const whole = values.every(Number.isInteger);
    const ticks = values.length ? ticksFor(yRange, { count: height / 48, whole }) : [];
    const words = y.words ?? tickWords;
    const hasFailures = values.length < this.#dots.length;
    const names = [...ticks.map((it) => words(it)), ...(y.apart ?? []).map(roughWords)].concat(
      hasFailures ? "failed" : "",
    );
    const left = 10 + LETTER_WIDTH * Math.max(...names.map((name) => name.length));
    /** @type {[number, number]} */
    const xRange = x.names
      ? [-0.4, x.names.length - 0.6]
      : (x.range ?? spanOf(this.#dots.map((dot) => dot.x)));
    const xOf = scaleOf(xRange, [left + MARGINS.inner, width - MARGINS.inner], x.log);
    const labels = this.#labels(xRange, xOf, width);
    const floor =
      height - MARGINS.below - MARGINS.names * Math.max(0, ...labels.map((it) => it.row));
    const { yOf, breaks } = verticalScale(
      yRange,
      y.apart ?? [],
      floor - (hasFailures ? MARGINS.failures : 6),
    );
    this.#places = this.#dots.map((dot) => ({
      x: xOf(dot.x),
      y: dot.y === null ? floor - 4 : yOf(dot.y),
    }));

    /** @type {(at: number, name: string, className: string) => Element[]} */
    const rule = (at, name, className) => [
      shape("line", { x1: left, x2: width, y1: at, y2: at, class: className }),
      shape("text", { x: left - 6, y: at + 4, "text-anchor": "end", class: className }, name),
    ];
    const grid = [
      ...ticks.flatMap((tick) => rule(yOf(tick), words(tick), tick === 0 ? "zero" : "")),
      ...(y.apart ?? []).flatMap((value) => rule(yOf(value), roughWords(value), "apart")),
      ...(hasFailures ? rule(floor - 4, "failed", "apart") : []),
      ...labels.map(({ at, name, row }) =>
        shape(
          "text",
          { x: at, y: floor + 19 + MARGINS.names * row, "text-anchor": "middle", class: "across" },
          name,
        ),
      ),
    ];
    const paths = lines.map(({ className, spots }) => {
      const points = spots.map((spot) => `${xOf(spot.x)},${yOf(spot.y)}`).join(" ");
      return shape("polyline", { class: className, points });
    });
    const gaps = breaks.flatMap((at) => [
      shape("rect", { class: "gap", x: left, width: width - left, y: at - 3, height: 6 }),
      shape("path", { class: "break", d: `M${left - 16},${at}l14,-4m-14,9l14,-4` }),
    ]);
    const dots = shape("g", { class: this.#dots.length > 150 ? "crowd" : "" });
    for (const [at, dot] of this.#dots.entries())
      dots.append(this.#mark(dot, this.#places[at], yRange));
    const layers = this.#dots.length > 150 ? [dots, ...paths, ...gaps] : [...paths, ...gaps, dots];
    this.#svg.replaceChildren(...grid, ...layers);
    this.#choose(this.#chosen);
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
    const isBeyond = !this.plot.y.apart?.includes(value);
    if (isBeyond && value > high) return path("beyond", `M${x},${y - 5}l5,8h-10z`);
    if (isBeyond && value < low) return path("beyond", `M${x},${y + 5}l5,-8h-10z`);
    const r = this.#dots.length > 150 ? 2.5 : this.#dots.length > 40 ? 3.2 : 4;
    return shape("circle", { class: `dot ${className}`, cx: x, cy: y, r });
  }

  /**
   * The ticks of the x axis that have room, chosen from the right.
   * @param {[number, number]} range
   * @param {(value: number) => number} xOf
   * @param {number} width
   */
  #labels(range, xOf, width) {
    const { names, log, words = tickWords, showsEveryName } = this.plot.x;
    const whole = this.#dots.every((dot) => Number.isInteger(dot.x));
    const ticks = names?.keys() ?? ticksFor(range, { count: width / 80, log, whole });
    const edges = Array(showsEveryName ? 6 : 1).fill(Number.POSITIVE_INFINITY);
    return [...ticks].reverse().flatMap((tick) => {
      const letters = [...(names?.[tick] ?? words(tick))];
      const name = letters.length > 16 ? `${letters.slice(0, 15).join("")}…` : letters.join("");
      const half = (LETTER_WIDTH * name.length) / 2;
      const at = Math.min(Math.max(xOf(tick), half), width - half);
      const row = edges.findIndex((edge) => at + half + 4 <= edge);
      if (row < 0) return [];
      edges[row] = at - half;
      return [{ at, name, row }];
    });
  }

  /**
   * Chooses the nearest dot, and returns its distance.
   * @param {MouseEvent} event
   */
  #point({ clientX, clientY }) {
    const box = this.#svg.getBoundingClientRect();
    const distances = this.#places.map(({ x, y }) =>
      Math.hypot(box.left + x - clientX, box.top + y - clientY),
    );
    const [nearest] = spanOf(distances);
    this.#choose(distances.indexOf(nearest));
    const dot = this.#dots[this.#chosen];
    this.#svg.classList.toggle(
      "opens",
      nearest < CLICK_REACH && Boolean(dot?.href ?? dot?.choices),
    );
    return nearest;
  }

  /**
   * A mouse has already selected the dot by hovering. On a touch screen, the first tap selects it
   * and the second opens it.
   * @param {MouseEvent} event
   */
  #click(event) {
    const before = this.#chosen;
    if (this.#point(event) < CLICK_REACH && before === this.#chosen) this.#open();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Enter") this.#open();
    const step = KEY_STEPS.get(event.key);
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const from = this.#chosen < 0 && step < 0 ? this.#dots.length : this.#chosen;
    this.#choose(Math.min(this.#dots.length - 1, Math.max(0, from + step)));
  }

  #open() {
    const { href, choices } = this.#dots[this.#chosen] ?? {};
    if (href) location.hash = href;
    else if (choices) choose(choices);
  }

  /** @param {number} at */
  #choose(at) {
    if (!this.#places[at]) return;
    this.#chosen = at;
    this.#ring.setAttribute("cx", `${this.#places[at].x}`);
    this.#ring.setAttribute("cy", `${this.#places[at].y}`);
    if (!this.#ring.isConnected) this.#svg.append(this.#ring);
    this.#reading.textContent = this.#dots[at].words;
  }
}

/**
 * The height of each value, with a row for each that is `apart`; and the heights of the breaks.
 * @param {[number, number]} range
 * @param {number[]} apart
 * @param {number} bottom
 */
function verticalScale(range, apart, bottom) {
  const above = apart.filter((value) => value > range[1]).sort((one, other) => other - one);
  const below = apart.filter((value) => value < range[0]).sort((one, other) => one - other);
  const rows = new Map([
    ...above.map((value, at) => /** @type {const} */ ([value, MARGINS.above + at * MARGINS.apart])),
    ...below.map((value, at) => /** @type {const} */ ([value, bottom - at * MARGINS.apart])),
  ]);
  const inside = scaleOf(range, [
    bottom - below.length * MARGINS.apart,
    MARGINS.above + above.length * MARGINS.apart,
  ]);
  const breaks = [...rows].map(
    ([value, at]) => at + ((value > range[1] ? 1 : -1) * MARGINS.apart) / 2,
  );
  return { yOf: (/** @type {number} */ value) => rows.get(value) ?? inside(value), breaks };
}

/**
 * Draws a line through the means. If the axis has names, each mean gets a short bar instead.
 * @param {Spot[]} means
 * @param {Axis} axis
 * @param {string} className
 */
function linesThrough(means, axis, className) {
  if (!means.length) return [];
  const bars = means.map(({ x, y }) => [-0.25, 0.25].map((reach) => ({ x: x + reach, y })));
  return (axis.names ? bars : [means]).map((spots) => ({ className, spots }));
}

/**
 * A line that keeps each value until the next.
 * @param {Spot[]} spots
 */
function stairs(spots) {
  return spots.flatMap((spot, at) => (at ? [{ x: spot.x, y: spots[at - 1].y }, spot] : [spot]));
}

/** @param {([className: string, words: string] | false | undefined)[]} keys */
function legend(keys) {
  return h("p", "legend quiet", ...keys.map((key) => key && h("span", `key ${key[0]}`, key[1])));
}
