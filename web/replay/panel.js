// The numbers and the legend beside the board.

class Panel {
  /** @type {{cell: HTMLElement, gauge: Gauge, from: number}[]} */
  #readings = [];

  /**
   * @param {Recording} recording
   * @param {Look} look
   */
  constructor(recording, look) {
    this.recording = recording;
    this.look = look;
  }

  /** Makes the panel anew, in the current colours. */
  build() {
    this.#readings = [];
    const gauges = this.recording.gauges.map((gauge) =>
      element("tr", "", element("th", "", gauge.name), this.#reading(gauge, 0)),
    );
    fillOrHide(byId("gauges", HTMLElement), gauges);
    fillOrHide(byId("actors", HTMLElement), this.#actorRows());
    fillOrHide(byId("legend", HTMLElement), this.#legend());
  }

  update() {
    const { time } = this.recording;
    for (const { cell, gauge, from } of this.#readings) {
      const text = time < from ? "–" : String(gauge.at(time));
      if (cell.textContent !== text) cell.textContent = text;
    }
  }

  #actorRows() {
    const { actors, about } = this.recording;
    if (!actors[0]?.gauges.length) return [];
    const names = actors[0].gauges.map((gauge) => element("th", "number", gauge.name));
    const rows = actors.map((actor) => {
      const swatch = this.#swatch(about.styles[about.figures[actor.figures[0]].style]);
      const cells = actor.gauges.map((gauge) => this.#reading(gauge, actor.times[0]));
      return element("tr", "", element("th", "", swatch), ...cells);
    });
    return [element("tr", "", element("td", ""), ...names), ...rows];
  }

  #legend() {
    const { legend, styles, palette } = this.recording.about;
    const entries = legend.map((style) => styles[style]);
    /** @type {(name: string, colour: Colour) => void} */
    const add = (name, colour) => entries.push({ name, colour, role: "ground", label: "" });
    if (this.recording.about.badges.some(({ spent }) => spent !== null)) {
      entries.push({ name: "collected", colour: palette.paper, role: "disc", label: "" });
    }
    if (this.recording.faults.length) add("fault", palette.fault);
    if (this.look.waste) add("wasted step", palette.waste);
    return entries.map((style) => element("li", "", this.#swatch(style), style.name));
  }

  /**
   * @param {Gauge} gauge
   * @param {number} from The moment before which it has no value.
   */
  #reading(gauge, from) {
    const cell = element("td", "number");
    this.#readings.push({ cell, gauge, from });
    return cell;
  }

  /** @param {Style} style */
  #swatch(style) {
    const swatch = element("span", `swatch ${style.role}`, style.label);
    const fill = this.look.fill(style);
    Object.assign(swatch.style, { background: css(fill), color: inkOn(fill) });
    return swatch;
  }
}

/**
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
function fillOrHide(parent, children) {
  parent.replaceChildren(...children);
  parent.hidden = children.length === 0;
}
