// Tables. Where a window is too narrow for its columns, each row is a block that names its cells.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} name
 * @property {string} [class]
 * @property {(row: Row) => Content | Content[]} cell
 * @property {(row: Row) => string | number | number[] | null} [key] What it sorts by; null sorts last.
 * @property {(row: Row) => unknown} [has] The column is left out unless some row has this.
 */

/**
 * @template Row
 * @typedef {object} Table
 * @property {string} id The start of the names of its choices.
 * @property {Column<Row>[]} columns
 * @property {Row[]} rows In their usual order.
 * @property {(row: Row) => string} nameOf Tells rows apart, and is what a search looks in.
 * @property {(row: Row) => string} [classOf]
 * @property {boolean} [isNarrow] Whether its columns fit any window.
 */

/** More rows come at the press of a button, as thousands are slow to lay out. */
const ROWS_AT_FIRST = 100;

/**
 * @template Row
 * @param {Table<Row>} about
 * @param {Row[]} shown
 */
function plainTable({ id, columns: all, rows, nameOf, classOf, isNarrow }, shown = rows) {
  const columns = all.filter(({ has }) => !has || rows.some(has));
  const line = (/** @type {Row} */ row) => {
    const cells = columns.map((column) => {
      const cell = h("td", column.class, ...[column.cell(row)].flat());
      if (cell.textContent && column.name) cell.dataset.label = column.name;
      return cell;
    });
    return h("tr", { "data-key": nameOf(row), class: classOf?.(row) || null }, ...cells);
  };
  const isSorted = columns.some(({ key }) => key);
  const head = h("tr", isSorted ? "sorts" : "", ...columns.map((column) => heading(id, column)));
  const table = h("table", "", h("thead", "", head), h("tbody", "", ...shown.map(line)));
  return h("div", { id: `${id}-table`, class: isNarrow ? "scroller narrow" : "scroller" }, table);
}

/**
 * @template Row
 * @param {string} id
 * @param {Column<Row>} column
 */
function heading(id, column) {
  const { name, key } = column;
  if (!key) return h("th", { class: column.class, scope: "col" }, name);
  const order = chosen(`${id}-sort`);
  const direction = order === name ? "ascending" : order === `-${name}` ? "descending" : null;
  const next = { [`${id}-sort`]: order === name ? `-${name}` : name };
  const button = h("button", { "data-choose": JSON.stringify(next) }, name);
  return h("th", { class: column.class, scope: "col", "aria-sort": direction }, button);
}

/**
 * A table that the reader sorts, with its first rows.
 * @template Row
 * @param {Table<Row>} about
 * @param {Row[]} passed The rows that pass the reader's filters.
 */
function sortedTable(about, passed = about.rows, atFirst = ROWS_AT_FIRST) {
  const { id, columns } = about;
  const order = chosen(`${id}-sort`);
  const key = columns.find(({ name }) => name === order.replace(/^-/, ""))?.key;
  const rows = key ? sortedBy(passed, key, order.startsWith("-")) : passed;
  const most = Number(chosen(`${id}-rows`)) || atFirst;
  const next = Math.min(rows.length, 3 * most);
  const more = `Show ${next < rows.length ? `${figure(next)} of` : "all"} ${figure(rows.length)}`;
  return [
    plainTable(about, rows.slice(0, most)),
    !rows.length && h("p", { id: `${id}-empty`, class: "quiet empty" }, "Nothing matches."),
    most < rows.length && chooser(`${id}-more`, { [`${id}-rows`]: `${next}` }, more),
  ];
}

/**
 * A card with a table of tasks that the reader searches and sorts.
 * @template Row
 * @param {Table<Row> & {title: string, filters?: Content[], passes?: (row: Row) => boolean, atFirst?: number}} about
 */
function tableCard(about) {
  const { id, title, rows, nameOf, filters = [], passes = () => true } = about;
  const search = chosen(`${id}-search`);
  const matches = searchFor(search);
  const passed = rows.filter((row) => matches(nameOf(row)) && passes(row));
  const field = { id: `${id}-search`, type: "search", value: search, placeholder: "Find a task" };
  const part = passed.length < rows.length ? `${figure(passed.length)} of ` : "";
  const count = h(
    "output",
    { id: `${id}-count`, class: "quiet" },
    part + counted(rows.length, "task"),
  );
  const controls = [count, h("input", { ...field, "aria-label": "Find a task" }), ...filters];
  return card({ id, title }, controls, ...sortedTable(about, passed, about.atFirst));
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {NonNullable<Column<Row>["key"]>} key
 * @param {boolean} isDescending
 */
function sortedBy(rows, key, isDescending) {
  const keyed = rows.map((row) => ({ row, keys: [key(row)].flat() }));
  keyed.sort(({ keys: first }, { keys: second }) => {
    if (first[0] === null || second[0] === null)
      return Number(first[0] === null) - Number(second[0] === null);
    const orders = first.map((own, at) =>
      typeof own === "number"
        ? own - Number(second[at])
        : NATURAL_ORDER.compare(`${own}`, `${second[at]}`),
    );
    return (orders.find(Boolean) ?? 0) * (isDescending ? -1 : 1);
  });
  return keyed.map(({ row }) => row);
}

/**
 * A task's name, which breaks after a folder if it must.
 * @param {string} task
 * @param {string} href
 */
function taskLink(task, href = taskAddress(task)) {
  return linked(href, ...task.split(/(?<=\/)/).flatMap((part) => [part, h("wbr")]));
}

/**
 * @param {(row: any) => string} [addressOfRow]
 * @returns {Column<{task: string}>}
 */
function taskColumn(addressOfRow) {
  const cell = (/** @type {{task: string}} */ row) => taskLink(row.task, addressOfRow?.(row));
  return { name: "Task", class: "name task", key: (row) => row.task, cell };
}

/**
 * A column of numbers, which is left out if no row has one.
 * @template Row
 * @param {string} name
 * @param {(row: Row) => number | null} key
 * @param {(value: number) => Content} words
 * @returns {Column<Row>}
 */
function numberColumn(name, key, words = figure) {
  const cell = (/** @type {Row} */ row) => {
    const value = key(row);
    return value === null ? "" : words(value);
  };
  return { name, class: "number", key, cell, has: (row) => key(row) !== null };
}

/**
 * The same column, but the reader cannot sort by it.
 * @template Row
 * @param {Column<Row>} column
 */
function unsorted(column) {
  return { ...column, key: undefined };
}
