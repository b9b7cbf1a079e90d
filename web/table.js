// The table of tasks. Its order and filters live in the address, so they survive a visit to a replay.

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} className
 * @property {(row: Row) => string | number | null} key What it sorts by; null sorts last.
 * @property {(row: Row) => Node | string} [cell] What it shows, if not the key.
 */

/** @type {Column[]} */
const COLUMNS = [
  { name: "Task", className: "task", key: (row) => row.task, cell: nameCell },
  { name: "Kind", className: "optional", key: (row) => row.kind },
  {
    name: "Size",
    className: "number optional",
    key: ({ size }) => size && size[0] * size[1],
    cell: ({ size }) => size?.join(" × ") ?? "",
  },
  {
    name: "State",
    className: "optional",
    key: (row) => row.state,
    cell: (row) => element("span", row.score === null ? "bad" : "quiet", row.state),
  },
  {
    name: "Score",
    className: "number",
    key: (row) => row.value ?? numberIn(row.score),
    cell: (row) =>
      row.score === null ? element("span", "bad", "none") : clipped("figure", row.score),
  },
  {
    name: "Reference",
    className: "number optional",
    key: (row) => numberIn(row.reference),
    cell: (row) => clipped("figure", row.reference ?? ""),
  },
  {
    name: "Ratio",
    className: "number",
    key: (row) => row.ratio,
    cell: ({ ratio }) => element("span", ratio && ratio < 1 ? "bad" : "", ratio?.toFixed(3) ?? ""),
  },
  {
    name: "Last gain",
    className: "number",
    key: ({ gain }) => gain && Math.abs(gain.share ?? 0),
    cell: ({ gain }) => (gain ? gainCell(gain) : ""),
  },
  {
    name: "Found by",
    className: "number optional",
    key: ({ gain }) => gain && Date.parse(gain.started),
    cell: ({ gain }) =>
      gain ? element("div", "", clipped("figure", gain.run), small(moment(gain.started))) : "",
  },
];

const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/** @param {string | null} score */
function numberIn(score) {
  const number = Number.parseFloat(score?.replace("at least ", "") ?? "");
  return Number.isNaN(number) ? null : number;
}

/** @param {string} text */
function small(text) {
  return Object.assign(element("small", "quiet", text), { title: text });
}

/**
 * Text that is cut short where it is too long, and whole in its tooltip.
 * @param {string} className
 * @param {string} text
 */
function clipped(className, text) {
  return Object.assign(element("span", className, text), { title: text });
}

/**
 * A long name breaks after a folder, if it can.
 * @param {Row} row
 */
function nameCell(row) {
  const parts = row.task.split(/(?<=\/)/).flatMap((part) => [part, element("wbr", "")]);
  return linked(row, element("span", "", ...parts));
}

/** @param {Gain} gain */
function gainCell({ from, to, share }) {
  if (from === null) return element("span", "quiet", "new");
  const percent =
    share === null ? "" : `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(2)}%`;
  return element("div", "", percent, small(`${from} → ${to}`));
}

/**
 * @param {Pick<Row, "replay">} row
 * @param {Node | string} content
 */
function linked({ replay }, content) {
  return replay ? Object.assign(element("a", "", content), { href: replay }) : content;
}

/** @param {Row} row */
function pictureCell(row) {
  if (!row.thumbnail) return element("td", "picture");
  const image = Object.assign(new Image(), { loading: "lazy", alt: "Replay", src: row.thumbnail });
  return element("td", "picture", linked(row, image));
}

class Table {
  #filters = {
    search: byId("search", HTMLInputElement),
    kind: byId("kind", HTMLSelectElement),
    state: byId("state", HTMLSelectElement),
  };

  /** @param {ReportData} data */
  constructor({ rows, against }) {
    const saved = new URLSearchParams(location.hash.slice(1));
    this.columns = COLUMNS.filter(
      ({ name }) => against !== null || !["Reference", "Ratio"].includes(name),
    );
    this.sortedBy = this.columns.find(({ name }) => name === saved.get("sort")) ?? COLUMNS[0];
    this.descending = saved.get("descending") === "true";
    this.entries = rows.map((row) => ({ row, line: this.#line(row) }));
    this.headings = this.columns.map((column) => this.#heading(column));
    byId("headings", HTMLElement).append(element("td", "picture"), ...this.headings);
    for (const field of /** @type {const} */ (["kind", "state"])) {
      const choices = [...new Set(rows.map((row) => row[field]))].sort();
      this.#filters[field].append(...choices.map((choice) => new Option(choice, choice)));
    }
    for (const [name, filter] of Object.entries(this.#filters)) {
      filter.value = saved.get(name) ?? "";
      filter.addEventListener("input", () => this.#change());
    }
  }

  show() {
    const { search, kind, state } = this.#filters;
    const words = search.value.toLowerCase().split(/\s+/);
    const shown = this.entries
      .filter(({ row }) => words.every((word) => row.task.toLowerCase().includes(word)))
      .filter(
        ({ row }) => ["", row.kind].includes(kind.value) && ["", row.state].includes(state.value),
      )
      .sort((one, other) => this.#compare(one.row, other.row));
    const lines = new DocumentFragment();
    for (const { line } of shown) lines.append(line);
    byId("rows", HTMLElement).replaceChildren(lines);
    const direction = this.descending ? "descending" : "ascending";
    this.headings.forEach((heading, at) => {
      heading.ariaSort = this.columns[at] === this.sortedBy ? direction : null;
    });
    const part = shown.length < this.entries.length ? `${shown.length} of ` : "";
    const ratio = meanRatio(shown.map(({ row }) => row));
    byId("count", HTMLElement).textContent = part + counted(this.entries.length, "task") + ratio;
  }

  #change() {
    const saved = new URLSearchParams({
      sort: this.sortedBy.name,
      descending: `${this.descending}`,
    });
    for (const [name, { value }] of Object.entries(this.#filters)) saved.set(name, value);
    history.replaceState(null, "", `#${saved}`);
    this.show();
  }

  /**
   * @param {Row} one
   * @param {Row} other
   */
  #compare(one, other) {
    const [first, second] = [one, other].map(this.sortedBy.key);
    if (first === null || second === null) return Number(first === null) - Number(second === null);
    const order =
      typeof first === "number"
        ? first - Number(second)
        : NATURAL_ORDER.compare(first, `${second}`);
    return this.descending ? -order : order;
  }

  /** @param {Column} column */
  #heading(column) {
    const button = element("button", "", column.name);
    button.addEventListener("click", () => {
      this.descending = this.sortedBy === column && !this.descending;
      this.sortedBy = column;
      this.#change();
    });
    return element("th", column.className, button);
  }

  /** @param {Row} row */
  #line(row) {
    const cells = this.columns.map(({ className, key, cell }) =>
      element("td", className, cell ? cell(row) : `${key(row)}`),
    );
    return element("tr", "", pictureCell(row), ...cells);
  }
}
