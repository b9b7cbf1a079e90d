// The table of tasks, with its order and its filters.

/** @param {string} text */
function folded(text) {
  return text.normalize("NFC").toLowerCase();
}

/**
 * Whether a name holds a word, in which `*` and `?` stand for any letters and any one.
 * @param {string} word
 * @returns {(name: string) => boolean}
 */
function matcherFor(word) {
  const patternOf = (/** @type {string} */ part) =>
    new RegExp(part.replace(/[\\^$.+()[\]{}|]/g, "\\$&").replaceAll("?", "."), "gsu");
  const parts = word.split("*").map(patternOf);
  return (name) => {
    let from = 0;
    return parts.every((part) => {
      part.lastIndex = from;
      const isFound = part.test(name);
      from = part.lastIndex;
      return isFound;
    });
  };
}

/** @param {Gain} gain */
function sourceOf({ arrived, step }) {
  return arrived ? "merged" : `${step}`;
}

class Table {
  #search = byId("search", HTMLInputElement);

  /** @param {ReportData} data */
  constructor(data) {
    this.data = data;
    this.filters = {
      kind: this.#filter("kind", "Kind", this.#valuesOf("kind")),
      state: this.#filter("state", "State", this.#valuesOf("state")),
      run: this.#filter("run", "Improved by", this.#sources()),
    };
    this.columns = columnsFor(data, (row) => this.#gainOf(row));
    this.sortedBy = this.columns.find(({ name }) => name === view.get("sort")) ?? this.columns[0];
    this.descending = view.get("descending") === "true";
    this.hasPictures = data.rows.some((row) => row.thumbnail ?? row.picture);
    /** Each row's line, with the gain that it shows. @type {Map<TaskRow, [Gain | undefined, Node]>} */
    this.lines = new Map();
    this.headings = this.columns.map((column) => this.#heading(column));
    const corner = this.hasPictures ? [element("td", "picture")] : [];
    byId("headings", HTMLElement).append(...corner, ...this.headings);
    this.#search.value = view.get("search") ?? "";
    this.#search.addEventListener("input", () => {
      remember("search", this.#search.value);
      this.show();
    });
  }

  show() {
    const { rows } = this.data;
    const shown = rows.filter(this.#test()).sort((one, other) => this.#compare(one, other));
    const lines = new DocumentFragment();
    for (const row of shown) lines.append(this.#line(row));
    byId("rows", HTMLElement).replaceChildren(lines);
    const direction = this.descending ? "descending" : "ascending";
    this.headings.forEach((heading, at) => {
      heading.ariaSort = this.columns[at] === this.sortedBy ? direction : null;
    });
    const part = shown.length < rows.length ? `${shown.length} of ` : "";
    const count = part + counted(rows.length, "task");
    byId("count", HTMLElement).textContent = count;
  }

  /**
   * @param {string} name
   * @param {string} label
   * @param {[string, string][]} options
   */
  #filter(name, label, options) {
    const { list, control } = choice({ name, label, options: [["", "any"], ...options] }, () =>
      this.show(),
    );
    control.hidden = options.length < (name === "run" ? 1 : 2);
    byId("count", HTMLElement).before(control);
    return list;
  }

  /**
   * @param {"kind" | "state"} field
   * @returns {[string, string][]}
   */
  #valuesOf(field) {
    return [...new Set(this.data.rows.map((row) => row[field]))].sort().map((it) => [it, it]);
  }

  /**
   * What has improved a task, the latest first.
   * @returns {[string, string][]}
   */
  #sources() {
    const { rows, steps } = this.data;
    const sources = new Set(rows.flatMap(({ gains }) => gains.map(sourceOf)));
    /** @type {[string, string][]} */
    const all = steps.map(({ run }, step) => [`${step}`, run]);
    all.unshift(["merged", "a merge"]);
    return all.filter(([source]) => sources.has(source)).reverse();
  }

  /**
   * Its last gain, or the one that the chosen run made.
   * @param {TaskRow} row
   */
  #gainOf({ gains }) {
    return gains.findLast((gain) => ["", sourceOf(gain)].includes(this.filters.run.value));
  }

  /**
   * Each word must be in the task's name, or in that of the run that found its answer.
   * @returns {(row: TaskRow) => boolean}
   */
  #test() {
    const { kind, state, run } = this.filters;
    const matchers = folded(this.#search.value).split(/\s+/).map(matcherFor);
    const runs = this.data.steps.map(({ run, named }) => (named ? folded(run) : ""));
    return (row) => {
      const gain = this.#gainOf(row);
      const names = [folded(row.task), gain && !gain.arrived ? runs[gain.step] : ""];
      return (
        matchers.every((matches) => names.some(matches)) &&
        ["", row.kind].includes(kind.value) &&
        ["", row.state].includes(state.value) &&
        (!run.value || gain !== undefined)
      );
    };
  }

  /**
   * @param {TaskRow} one
   * @param {TaskRow} other
   */
  #compare(one, other) {
    const [first, second] = [one, other].map(this.sortedBy.key);
    if (first === null || second === null) return Number(first === null) - Number(second === null);
    const theirs = [second].flat();
    const orders = [first]
      .flat()
      .map((key, at) =>
        typeof key === "number"
          ? key - Number(theirs[at])
          : NATURAL_ORDER.compare(key, `${theirs[at]}`),
      );
    return (orders.find(Boolean) ?? 0) * (this.descending ? -1 : 1);
  }

  /** @param {Column} column */
  #heading(column) {
    const button = element("button", "", column.name);
    button.addEventListener("click", () => {
      this.descending = this.sortedBy === column && !this.descending;
      this.sortedBy = column;
      remember("sort", column.name);
      remember("descending", this.descending ? "true" : "");
      this.show();
    });
    return element("th", column.className, button);
  }

  /** @param {TaskRow} row */
  #line(row) {
    const [gain, made] = [this.#gainOf(row), this.lines.get(row)];
    if (made && made[0] === gain) return made[1];
    const cells = this.columns.map(({ name, className, key, cell }) =>
      labelledCell(name, className, cell ? cell(row) : `${key(row)}`),
    );
    const line = element("tr", "", ...(this.hasPictures ? [pictureCell(row)] : []), ...cells);
    this.lines.set(row, [gain, line]);
    return line;
  }
}
