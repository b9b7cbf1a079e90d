// The numbers and the legend beside the board.

/** How each of a description's `sideNames` is found among the sides, and shown in the legend. */
const SIDE_SIGNS = [
  { mark: /#/, shape: "side", label: "" },
  { mark: />/, shape: "sign", label: "❯" },
  { mark: /\d/, shape: "sign digit", label: "3" },
];

class Panel {
  /** @type {{cell: HTMLElement, read: (time: number) => string}[]} */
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
      element("tr", "", element("th", "", gauge.name), this.#gaugeCell(gauge, 0)),
    );
    fillOrHide(byId("gauges", HTMLElement), gauges);
    fillOrHide(byId("actors", HTMLElement), this.#actorRows());
    const legend = [...this.#styleEntries(), ...this.#actorEntries(), ...this.#signEntries()];
    fillOrHide(byId("legend", HTMLElement), legend);
  }

  update() {
    for (const { cell, read } of this.#readings) setText(cell, read(this.recording.time));
  }

  #actorRows() {
    const { actors, about } = this.recording;
    if (!about.actions.length || !about.duration) return [];
    const names = actors[0].gauges.map((gauge) => element("th", "number", gauge.name));
    const groups = actors.map((actor) => {
      const swatch = this.#swatchOf(about.styles[about.figures[actor.figures[0]].style]);
      const action = this.#cell("action", (time) => actor.actionAt(time, about.actions));
      const cells = actor.gauges.map((gauge) => this.#gaugeCell(gauge, actor.times[0]));
      const heading = Object.assign(element("th", "", swatch), { rowSpan: 2 });
      action.colSpan = Math.max(1, cells.length);
      return element("tbody", "", element("tr", "", heading, action), element("tr", "", ...cells));
    });
    const head = element("thead", "", element("tr", "", element("td", ""), ...names));
    return names.length ? [head, ...groups] : groups;
  }

  #styleEntries() {
    const { legend, styles, palette, badges } = this.recording.about;
    const named = legend.map((style) => styles[style]);
    const squares = named.filter(({ role }) => role !== "disc");
    squares.sort((one, other) => one.name.localeCompare(other.name));
    const entries = [...squares, ...named.filter(({ role }) => role === "disc")];
    if (badges.some(({ spent }) => spent !== null)) {
      entries.push({ name: "collected", colour: palette.paper, role: "disc", label: "" });
    }
    return entries.map((style) => element("li", "", this.#swatchOf(style), style.name));
  }

  #actorEntries() {
    const [{ actors, about }, { look }] = [this.recording, this];
    if (!actors.length) return [];
    const [{ colour, times, trail }] = actors;
    const entries = [];
    if (about.figures[0].arms.length) entries.push(sign("arm", "dot", look.arm(colour)));
    if (look.waste) {
      entries.push(sign("wasted move, in its worker's colour", "line", look.strong(colour)));
      entries.push(sign("wasted turn or wait", "block", look.strong(colour)));
    } else if (trail === "faint" && times.length > 1) {
      entries.push(sign("trail", "line thin", look.rgb(colour)));
    }
    return entries;
  }

  #signEntries() {
    const [{ about, sides, faults }, { look }] = [this.recording, this];
    const entries = SIDE_SIGNS.flatMap(({ mark, shape, label }, index) =>
      mark.test(sides)
        ? [sign(about.description.sideNames[index], shape, look.rgb("ink"), label)]
        : [],
    );
    if (faults.length) entries.push(sign("fault", "stripes", look.rgb("fault")));
    if (about.named !== null) {
      entries.push(sign("where the message points", "ring", look.rgb("fault")));
    }
    return entries;
  }

  /**
   * @param {Gauge} gauge
   * @param {number} from The moment before which it has no value.
   */
  #gaugeCell(gauge, from) {
    return this.#cell("number", (time) => (time < from ? "–" : String(gauge.at(time))));
  }

  /**
   * @param {string} className
   * @param {(time: number) => string} read
   */
  #cell(className, read) {
    const cell = element("td", className);
    this.#readings.push({ cell, read });
    return cell;
  }

  /** @param {Style} style */
  #swatchOf(style) {
    const swatch = element("span", `swatch ${style.role}`, style.label);
    const fill = this.look.fill(style);
    Object.assign(swatch.style, { background: css(fill), color: inkOn(fill) });
    return swatch;
  }
}

/**
 * A legend's entry for something that is drawn over the squares.
 * @param {string} name
 * @param {string} shape Its classes in the style sheet.
 * @param {Rgb} rgb
 */
function sign(name, shape, rgb, label = "") {
  const swatch = element("span", `swatch ${shape}`, label);
  swatch.style.color = css(rgb);
  return element("li", "", swatch, name);
}

/**
 * Leaves unchanged text alone, which spares the layout and a screen reader.
 * @param {HTMLElement} holder
 * @param {string} text
 */
function setText(holder, text) {
  if (holder.textContent !== text) holder.textContent = text;
}

/**
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
function fillOrHide(parent, children) {
  parent.replaceChildren(...children);
  parent.hidden = children.length === 0;
}
