// The list of runs. A sweep, a race and a tuning are one row each, which names the winner.

/**
 * @typedef {object} RunLine
 * @property {Item} item
 * @property {RunRow} run
 * @property {boolean} isFirst Whether it is the item's own row, and not that of another setting.
 */

/** @returns {Promise<Content[]>} */
async function runsPage() {
  const { page, pages, items } = await load("runs", chosenKind(), chosen("older"));
  /** @type {(id: string, to: number, words: string) => Node} */
  const turn = (id, to, words) => {
    const older = to ? `${to}` : "";
    return chooser(
      id,
      { older },
      words,
      to >= 0 && to < pages && isHeld("runs", chosenKind(), older),
    );
  };
  const paging = [
    turn("newer", page - 1, "Newer"),
    h("span", "quiet", `${page + 1} of ${pages}`),
    turn("older", page + 1, "Older"),
  ];
  const content = items.length
    ? runsTable(items)
    : h("p", "quiet empty", "No run is on record yet.");
  return [card({ id: "runs", title: "Runs" }, [kindList(), ...(pages > 1 ? paging : [])], content)];
}

/**
 * @param {Item} item
 * @param {RunRow} run
 */
function itemAddress({ type }, { step, tasks, unscored }) {
  if (type !== "tuning") return tasks > 0 && !unscored && compareAddress(step);
  return isHeld("tuning", idOf(step)) && addressOf("tuning", { run: idOf(step) });
}

/** @param {Item[]} items */
function runsTable(items) {
  const rows = items.flatMap((item) => {
    const runs = chosen("open") === keyOfItem(item) ? item.runs : item.runs.slice(0, 1);
    return runs.map((run, at) => ({ item, run, isFirst: at === 0 }));
  });
  const formula = rows.find(({ run }) => run.total)?.run.total?.formula ?? "relative";
  // One great gain must not flatten the other bars, which then end at the edge.
  const reaches = rows.flatMap((line) => (estimateOf(line) ? [reachOf([estimateOf(line)])] : []));
  const reach = Math.min(
    spanOf(reaches)[1],
    3 * reaches.sort((one, other) => one - other)[reaches.length >> 1],
  );
  /** @type {Column<RunLine>[]} */
  const columns = [
    { name: "Run", class: "name", cell: runCell },
    {
      name: FORMULAS[formula].heading,
      class: "number total",
      has: ({ run }) => run.total,
      cell: totalCell,
    },
    { name: "Verdict", class: "loose", has: (line) => outcomeOf(line), cell: outcomeCell },
    {
      name: "",
      class: "wide-only",
      has: estimateOf,
      cell: (line) => {
        const estimate = estimateOf(line);
        return estimate && intervalBar(estimate, outcomeOf(line)?.tone ?? "", reach);
      },
    },
    {
      name: "Kept answers",
      class: "loose",
      cell: ({ item, run }) => {
        const counts = chosen("open") === keyOfItem(item) ? run : item.counts;
        const failed = run.total ? 0 : counts.failed;
        return countWords({ ...counts, failed }) || h("span", "quiet", "no gain");
      },
    },
    { name: "Trials", has: ({ run }) => run.verdicts, cell: verdictCounts },
    {
      name: "Parameters",
      class: "loose fine",
      has: ({ run }) => Object.keys(run.params).length,
      cell: (line) => parameterCell(line, items),
    },
  ];
  const classOf = (/** @type {RunLine} */ { isFirst }) => (isFirst ? "" : "member");
  return plainTable({ id: "runs", rows, columns, classOf, nameOf: ({ run }) => idOf(run.step) });
}

/**
 * An item's key: the id of its first run, which stays the same while the ranking changes.
 * @param {Item} item
 */
function keyOfItem({ runs }) {
  return idOf(Math.min(...runs.map(({ step }) => step)));
}

/** @param {RunLine} line */
function runCell({ item, run, isFirst }) {
  const name = runName(run.step, itemAddress(item, run));
  if (!isFirst) return name;
  const { started, filter } = header.steps[run.step];
  const [key, count] = [keyOfItem(item), item.runs.length];
  const isOpen = chosen("open") === key;
  const opener =
    count > 1 && chooser(`open-${key}`, { open: isOpen ? "" : key }, `${item.type} of ${count}`);
  if (opener) opener.ariaExpanded = `${isOpen}`;
  const when = small(
    joined([moment(started), item.seconds !== null && duration(item.seconds), filter], " · "),
  );
  when.title = item.command;
  return [
    name,
    " ",
    opener || (item.type !== "run" && badge(item.type)),
    " ",
    run.pin !== null && badge(joined(["pinned", run.pin], ": ")),
    when,
  ];
}

/** @param {RunLine} line */
function totalCell({ run: { total, unscored, step } }) {
  if (unscored) return h("span", { class: "quiet", title: unscored }, "by another judge");
  if (!total) return "";
  const sum = total.formula !== "sum" && total.sum !== null && small(`sum ${figure(total.sum)}`);
  // A total on other tasks does not compare with those above and below it.
  const tone = total.void ? "bad" : header.steps[step].part ? "quiet partial" : "";
  return [h("span", tone, totalWords(total)), sum];
}

/**
 * @param {RunLine} line
 * @returns {Estimate | null}
 */
function estimateOf({ item, run: { versus, step }, isFirst }) {
  if (item.type === "tuning") return tuningBanner(step, item).estimate ?? null;
  if (item.race) return isFirst ? item.race : null;
  return versus?.basis === "failures" ? null : (versus?.mean ?? null);
}

/**
 * The outcome that a row shows for its run.
 * @param {RunLine} line
 * @returns {{tone: string, words: string, against?: string} | null}
 */
function outcomeOf({ item: { type, race, tuned, hadOtherGoal }, run: { versus, step }, isFirst }) {
  const isOver = header.steps[step].state === "finished";
  if (hadOtherGoal && isFirst) return { tone: "unclear", words: "had another goal" };
  if (tuned)
    return tuned.gain_shown
      ? { tone: "better", words: "better", against: "the defaults" }
      : { tone: "unclear", words: "no gain shown" };
  if (race && isFirst) {
    const words = {
      better: "won",
      worse: "lost",
      same: "the same",
      unclear: "unclear",
      open: "undecided",
    };
    return {
      tone: race.verdict ?? "unclear",
      words: words[race.verdict ?? "open"],
      against: labelOfId(race.against),
    };
  }
  const against = versus ? labelOf(versus.against) : undefined;
  if (type === "sweep" && isFirst) {
    const [words, isClear] = [isOver ? "winner" : "leading", versus?.verdict === "better"];
    return {
      tone: isClear ? "better" : "unclear",
      words: isClear ? words : `${words}, not clearly`,
      against,
    };
  }
  if (!versus?.tasks) return null;
  return {
    tone: versus.verdict,
    words: versus.verdict === "unclear" ? "no clear difference" : versus.verdict,
    against,
  };
}

/** @param {RunLine} line */
function outcomeCell(line) {
  const [outcome, ratio] = [outcomeOf(line), estimateOf(line)?.ratio];
  if (!outcome) return "";
  const isEarly = line.item.type === "run" && header.steps[line.run.step].state === "running";
  const gain =
    line.run.versus?.basis === "failures"
      ? "by failures"
      : typeof ratio === "number" && signedPercent(ratio - 1);
  return [
    h("span", `outcome ${outcome.tone}`, outcome.words, isEarly && " so far"),
    small(joined([gain, outcome.against && `against ${outcome.against}`], " ")),
    ...(line.run.versus?.warnings ?? []).map((title) =>
      h("small", { class: "caveats", title }, title.split(" on ")[0]),
    ),
  ];
}

/** @param {RunLine} line */
function verdictCounts({ run: { verdicts, slowest } }) {
  if (!verdicts) return "";
  const counts = Object.entries(VERDICTS).map(([verdict, words]) => {
    const count = verdicts[/** @type {Verdict} */ (verdict)];
    return count && h("div", verdict === "accepted" ? "" : "bad", `${figure(count)} ${words}`);
  });
  return [...counts, small(`slowest ${duration(slowest ?? 0)}`)];
}

/**
 * A run's parameters. Those that differ from its baseline's are marked, if that is listed too.
 * @param {RunLine} line
 * @param {Item[]} items
 */
function parameterCell({ item: { tuned }, run }, items) {
  if (tuned)
    return settings(
      Object.fromEntries(Object.entries(tuned.params).map(([name, value]) => [name, `${value}`])),
      run.params,
    );
  const baseline = items
    .flatMap(({ runs }) => runs)
    .find(({ step }) => step === run.versus?.against);
  return settings(run.params, baseline?.params);
}
