// The side panel: the gauges, each actor's current action, and the legend.

/** For each of a description's `sideNames`: its character in `sides`, and its legend symbol. */
const SIDE_SYMBOLS = [
  { mark: /#/, shape: "side", label: "" },
  { mark: />/, shape: "symbol", label: "❯" },
  { mark: /\d/, shape: "symbol digit", label: "3" },
];

class Panel {
  /** @type {((time: number) => void)[]} An update function for each table cell that changes. */
  #cellUpdaters = [];

  /**
   * @param {Recording} recording
   * @param {DisplayOptions} options
   */
  constructor(recording, options) {
    this.recording = recording;
    this.options = options;
  }

  /** Rebuilds the panel in the current colours. */
  build() {
    this.#cellUpdaters = [];
    const gauges = this.recording.gauges.map((gauge) =>
      element("tr", "", element("th", "", gauge.name), this.#gaugeCell(gauge, 0)),
    );
    fillOrHide(byId("gauges", HTMLElement), gauges);
    fillOrHide(byId("actors", HTMLElement), this.#actorRows());
    const legend = [...this.#styleEntries(), ...this.#actorEntries(), ...this.#symbolEntries()];
    fillOrHide(byId("legend", HTMLElement), legend);
  }

  update() {
    for (const update of this.#cellUpdaters) update(this.recording.time);
  }

  #actorRows() {
    const { actors, metadata } = this.recording;
    if (!metadata.refused && actors.every(({ times }) => times.length === 1)) return [];
    const names = actors[0].gauges.map((gauge) => element("th", "number", gauge.name));
    const groups = actors.map((actor, index) => {
      const swatch = this.#swatchOf(metadata.styles[metadata.sprites[actor.sprites[0]].style]);
      const action = this.#actionCell(index);
      const cells = actor.gauges.map((gauge) => this.#gaugeCell(gauge, actor.times[0]));
      const heading = Object.assign(element("th", "", swatch), { rowSpan: 2 });
      action.colSpan = Math.max(1, cells.length);
      return element("tbody", "", element("tr", "", heading, action), element("tr", "", ...cells));
    });
    const head = element("thead", "", element("tr", "", element("td", ""), ...names));
    return names.length ? [head, ...groups] : groups;
  }

  #styleEntries() {
    const { legend, styles, palette, badges } = this.recording.metadata;
    const listed = legend.map((style) => styles[style]);
    const squares = listed.filter(({ role }) => role !== "disc");
    squares.sort((one, other) => one.name.localeCompare(other.name));
    const entries = [...squares, ...listed.filter(({ role }) => role === "disc")];
    if (badges.some(({ collectedAt }) => collectedAt !== null)) {
      entries.push({ name: "collected", colour: palette.background, role: "disc", label: "" });
    }
    return entries.map((style) => element("li", "", this.#swatchOf(style), style.name));
  }

  #actorEntries() {
    const [{ actors, metadata }, { options }] = [this.recording, this];
    if (!actors.length) return [];
    const [{ colour, times, trail }] = actors;
    const entries = [];
    if (metadata.sprites[0].arms.length)
      entries.push(legendEntry("arm", "dot", options.arm(colour)));
    if (options.waste) {
      entries.push(
        legendEntry("wasted move, in its worker's colour", "line", options.highContrast(colour)),
      );
      entries.push(legendEntry("wasted turn or wait", "block", options.highContrast(colour)));
    } else if (trail === "thin" && times.length > 1) {
      entries.push(legendEntry("trail", "line thin", options.rgb(colour)));
    }
    return entries;
  }

  #symbolEntries() {
    const [{ metadata, sides, faults }, { options }] = [this.recording, this];
    const entries = SIDE_SYMBOLS.flatMap(({ mark, shape, label }, index) =>
      mark.test(sides)
        ? [
            legendEntry(
              metadata.description.sideNames[index],
              shape,
              options.rgb("foreground"),
              label,
            ),
          ]
        : [],
    );
    if (faults.length) entries.push(legendEntry("fault", "stripes", options.rgb("fault")));
    if (metadata.namedSquare !== null) {
      entries.push(legendEntry("where the message points", "ring", options.rgb("fault")));
    }
    return entries;
  }

  /**
   * @param {Gauge} gauge
   * @param {number} from Before this time the cell shows a dash.
   */
  #gaugeCell(gauge, from) {
    const cell = element("td", "number");
    this.#cellUpdaters.push((time) => setText(cell, time < from ? "–" : String(gauge.at(time))));
    return cell;
  }

  /** @param {number} actor */
  #actionCell(actor) {
    const cell = element("td", "action");
    this.#cellUpdaters.push(() => {
      const { text, isRefused } = this.recording.actionOf(actor);
      setText(cell, text);
      cell.classList.toggle("bad", isRefused);
    });
    return cell;
  }

  /** @param {Style} style */
  #swatchOf(style) {
    const swatch = element("span", `swatch ${style.role}`, style.label);
    const fill = this.options.fill(style);
    Object.assign(swatch.style, { background: cssColour(fill), color: textColourOn(fill) });
    return swatch;
  }
}

/**
 * A legend entry for something that is drawn over the squares.
 * @param {string} name
 * @param {string} shape Its classes in the style sheet.
 * @param {Rgb} rgb
 */
function legendEntry(name, shape, rgb, label = "") {
  const swatch = element("span", `swatch ${shape}`, label);
  swatch.style.color = cssColour(rgb);
  return element("li", "", swatch, name);
}

/**
 * Sets the text only if it changed, to avoid a reflow and a repeated screen reader announcement.
 * @param {HTMLElement} target
 * @param {string} text
 */
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
function fillOrHide(parent, children) {
  parent.replaceChildren(...children);
  parent.hidden = children.length === 0;
}
