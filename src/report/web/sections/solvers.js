// A team's solvers: each one's share of the time, and what it gained for that.

/**
 * @param {string} id
 * @param {SolverShare[]} rows
 */
function solverTable(id, rows) {
  const hasKinds = rows.some(({ kind }) => kind !== rows[0].kind);
  const nameOf = (/** @type {SolverShare} */ it) =>
    hasKinds ? `${it.kind}.${it.solver}` : it.solver;
  /** @type {Column<SolverShare>[]} */
  const columns = [
    {
      name: "Solver",
      class: "name",
      cell: (it) => [nameOf(it), " ", it.failing && badge("keeps failing", "worse")],
    },
    {
      name: "Share of the time",
      class: "share",
      cell: (it) => [meter(it.share), `${Math.round(100 * it.share)}%`],
    },
    numberColumn("Time", (it) => it.seconds, duration),
    numberColumn("Bests held", (it) => it.bests),
    numberColumn("Trials", (it) => it.trials),
    numberColumn(
      "Failed",
      (it) => it.failed,
      (count) => h("span", count ? "bad" : "", figure(count)),
    ),
    numberColumn("Gains", (it) => it.gains),
    numberColumn("Points", (it) => it.points),
    numberColumn("Points an hour", (it) => it.pointsPerHour),
  ];
  return plainTable({ id, rows, nameOf, columns: columns.map(unsorted) });
}
