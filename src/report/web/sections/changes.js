// What differs between two runs: their parameters, what their solvers reported, and their sources.

/** Longer patches start closed, and are cut. */
const OPEN_PATCH_LINES = 60;
const MOST_PATCH_LINES = 2000;

/**
 * @param {RunDiff} changes
 * @param {CompareView} view
 */
function changesCard(
  { settings: given, params, files, has_sources: hasSources, programs_differ: differ },
  { runs, data },
) {
  const [own, other] = runs.map(({ step }) => labelOf(step));
  const means = Object.entries(data).map(([name, pair]) => ({
    name: `${name} (mean)`,
    pair: pair.map((mean) => (mean === null ? null : figure(mean))),
  }));
  const rows = [
    ...Object.entries({ ...given, ...params }).map(([name, pair]) => ({ name, pair })),
    ...means,
  ];
  /** @type {Column<{name: string, pair: (string | null)[]}>[]} */
  const columns = [
    { name: "Setting", class: "name", cell: (row) => row.name },
    { name: other, class: "loose", cell: (row) => row.pair[0] ?? "—" },
    { name: own, class: "loose", cell: (row) => h("strong", "", row.pair[1] ?? "—") },
  ];
  const lacking = joined([!hasSources[0] && other, !hasSources[1] && own], " or ");
  const sources = lacking
    ? `No sources are on record for ${lacking}`
    : "Their sources are the same";
  const remark = `${sources}${differ ? ", but the programs that ran differ" : ""}.`;
  return card(
    { id: "changes", title: "What changed" },
    [],
    rows.length
      ? plainTable({ id: "changes", rows, columns, nameOf: (row) => row.name })
      : h("p", "quiet", "Their parameters are the same."),
    ...files.map(patchOf),
    !files.length && h("p", "quiet", remark),
  );
}

/** @param {RunDiff["files"][number]} file */
function patchOf({ path, change, patch: text }) {
  const lines = text?.replace(/\n$/, "").split("\n").slice(2) ?? [];
  const classes = /** @type {Record<string, string>} */ ({
    "+": "added",
    "-": "removed",
    "@": "hunk",
  });
  const shown = lines
    .slice(0, MOST_PATCH_LINES)
    .map((line) => h("span", classes[line[0]] ?? "", `${line}\n`));
  const cut = lines.length > shown.length && "… `runner diff` prints the rest";
  return h(
    "details",
    { class: "patch", "data-key": path, open: lines.length <= OPEN_PATCH_LINES },
    h("summary", "", h("code", "", path), h("span", "quiet", ` ${change}`)),
    text
      ? h("pre", { tabindex: 0 }, ...shown, cut)
      : h("p", "quiet", "It is not text, or is empty."),
  );
}
