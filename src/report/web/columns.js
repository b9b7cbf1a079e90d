// The columns of the table of tasks.

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} className
 * @property {(row: TaskRow) => string | number | number[] | null} key What it sorts by; null sorts last.
 * @property {(row: TaskRow) => Node | string} [cell] What it shows, if not the key.
 */

/**
 * Those that have something to show.
 * @param {ReportData} data
 * @param {(row: TaskRow) => Gain | undefined} gainOf
 */
function columnsFor(data, gainOf) {
  const rising = new Set(data.kept.filter((it) => it.highestIsBest).map(({ kind }) => kind));
  // Having no answer is the weakest score, whichever way is better.
  const weakest = (/** @type {TaskRow} */ { kind }) =>
    (rising.has(kind) ? -1 : 1) * Number.MAX_VALUE;
  /** @type {(Column | false)[]} */
  const columns = [
    { name: "Task", className: "name task", key: (row) => row.task, cell: nameCell },
    data.kept.length > 1 && { name: "Kind", className: "", key: (row) => row.kind },
    data.rows.some(({ size }) => size) && {
      name: "Size",
      className: "number",
      key: ({ size }) => size && size[0] * size[1],
      cell: ({ size }) => size?.join(" × ") ?? "",
    },
    { name: "State", className: "", key: (row) => row.state, cell: stateCell },
    {
      name: "Score",
      className: "number",
      key: (row) => (row.score === null ? weakest(row) : leadingNumber(row.score)),
      cell: (row) => clipped(row.score ?? ""),
    },
    data.latest.length > 0 && lastRunColumn(data.latest),
    ...(data.against === null ? [] : REFERENCE_COLUMNS),
    ...gainColumns(data.steps, gainOf),
  ];
  return columns.filter((column) => column !== false);
}

/** @type {Column[]} */
const REFERENCE_COLUMNS = [
  {
    name: "Reference",
    className: "number",
    key: (row) => leadingNumber(row.reference),
    cell: ({ reference }) =>
      reference === "invalid" ? element("span", "bad", reference) : clipped(reference ?? ""),
  },
  {
    name: "Ratio",
    className: "number",
    key: (row) => row.ratio,
    cell: ({ ratio }) => element("span", (ratio ?? 1) < 1 ? "bad" : "", ratio?.toFixed(3) ?? ""),
  },
];

/**
 * @param {RunsSection[]} latest
 * @returns {Column}
 */
function lastRunColumn(latest) {
  const results = new Map(
    latest.flatMap(({ tasks, runs }) =>
      tasks.map(([task], at) => [task, runs.at(-1)?.results[at]]),
    ),
  );
  return {
    name: "Last run",
    className: "number",
    key: ({ task }) => results.get(task)?.share ?? null,
    cell({ task }) {
      const result = results.get(task);
      if (!result) return "";
      const fault =
        result.verdict === "accepted" ? "" : element("div", "bad", VERDICTS[result.verdict]);
      const score = result.score === null ? [] : [percent(result.share), small(result.score)];
      return element("div", "", ...score, fault);
    },
  };
}

/**
 * @param {Step[]} steps
 * @param {(row: TaskRow) => Gain | undefined} gainOf
 * @returns {Column[]}
 */
function gainColumns(steps, gainOf) {
  /** Gains sort by when they came, so that those of different runs never mix. */
  const key = (/** @type {TaskRow} */ row) => {
    const gain = gainOf(row);
    return gain ? [gain.step, Number(!gain.arrived), Math.abs(gain.share ?? 0)] : null;
  };
  /** @type {(cell: (gain: Gain) => Node) => (row: TaskRow) => Node | string} */
  const ofGain = (cell) => (row) => {
    const gain = gainOf(row);
    return gain ? cell(gain) : "";
  };
  const finder = (/** @type {Gain} */ { arrived, step }) =>
    arrived
      ? element("div", "", "merged", small("not from a recorded run"))
      : element("div", "", nameAndState(steps[step]), small(moment(steps[step].started)));
  return [
    { name: "Last gain", className: "number loose", key, cell: ofGain(gainCell) },
    { name: "Found by", className: "loose", key, cell: ofGain(finder) },
  ];
}

/** @param {string | null} score */
function leadingNumber(score) {
  const number = Number.parseFloat(score?.replace("at least ", "") ?? "");
  return Number.isNaN(number) ? null : number;
}

/**
 * A count of very many digits shows its first ones, and says how many there are.
 * @param {string} score
 */
function clipped(score) {
  const digits = score.match(/\d{25,}/)?.[0];
  if (!digits) return score;
  const short = score.replace(digits, `${digits.slice(0, 12)}…`);
  return Object.assign(element("div", "", short, small(`${digits.length} digits`)), {
    title: score,
  });
}

/**
 * A long name breaks after a folder, if it can.
 * @param {TaskRow} row
 */
function nameCell({ task, replay }) {
  const parts = task.split(/(?<=\/)/).flatMap((part) => [part, element("wbr", "")]);
  return linked(replay, element("span", "", ...parts));
}

/** @param {TaskRow} row */
function stateCell({ state, score, unchecked }) {
  return element("span", score === null ? "bad" : "quiet", unchecked ? "unchecked" : state);
}

/** @param {Gain} gain */
function gainCell({ from, to, share }) {
  if (from === null) return element("span", "quiet", "new");
  return element("div", "", share === null ? "" : signedPercent(share), small(`${from} → ${to}`));
}

/** @param {TaskRow} row */
function pictureCell({ task, thumbnail, replay, picture }) {
  if (picture) {
    const content = picture.framed ? "View" : foreignPicture(picture, task);
    return element("td", "picture", pictureButton(picture, task, content));
  }
  if (!thumbnail) return element("td", "picture");
  const image = Object.assign(new Image(), { loading: "lazy", alt: "Replay", src: thumbnail });
  return element("td", "picture", linked(replay, image));
}
