"""Measures the worker-wrappers optimiser on a quiet machine with two cores.

    python3 scripts/bench/optimiser.py FOLDER [PART...] [--baseline BINARY] [--older BINARY]

FOLDER holds the official `tasks/` and `records.csv`. The baseline is called as `BINARY TASK
SECONDS` and prints an answer. The part `older` races another build of `runner`; all its cases take
about two hours, and the other parts together half an hour.
"""

import argparse
import math
import statistics
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import find_runner, measure, print_table
from plot import Curve, draw
from records import GROUPS, Record, Times, read_records, record_ratio, replay, whole_and_groups
from versus import Race, cases

BOOSTERS = {"B": "arms", "F": "wheels", "L": "drills", "R": "teleports", "C": "clones"}
# Recorded: 69 CPU seconds for the 300 tasks.
GREEDY_PEER_SECONDS = 69 / 300


@dataclass(frozen=True)
class Bench:
    runner: Path
    scratch: Path
    records: list[Record]
    arguments: argparse.Namespace

    @property
    def tasks(self) -> Path:
        return Path(self.arguments.folder, "tasks")

    @property
    def panel(self) -> list[Record]:
        return [record for record in self.records if record.is_on_panel]

    def run(
        self,
        records: Sequence[Record],
        seconds: float,
        *,
        cores: int = 1,
        tasks: Path | None = None,
        answers: Path | None = None,
    ) -> Times:
        """One run of `auto`: from nothing, unless `answers` holds some."""
        tasks, answers = tasks or self.tasks, answers or Path(tempfile.mkdtemp(dir=self.scratch))
        only = [word for record in records for word in ("--only", record.task)]
        effort = ["--minutes", seconds / 60, "--cores", cores, "--quiet"]
        measure([self.runner, "--directory", tasks, "--solutions", answers, *only, *effort])
        return replay(self.runner, tasks, answers)

    def run_baseline(self, records: Sequence[Record], seconds: float) -> Times:
        answers = Path(tempfile.mkdtemp(dir=self.scratch))
        for record in records:
            ran = measure([self.arguments.baseline.resolve(), self.tasks / record.task, seconds])
            (answers / record.task).with_suffix(".sol").write_text(ran.stdout)
        return replay(self.runner, self.tasks, answers)


def side_by_side(*jobs: Callable[[], Times]) -> list[Times]:
    """Runs one-core jobs, two at a time."""
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda job: job(), jobs))


def log_ratios(records: Sequence[Record], slow: Times, fast: Times) -> list[float]:
    tasks = [record.task for record in records if record.task in slow and record.task in fast]
    return [math.log(slow[task] / fast[task]) for task in tasks]


def mean_ratio(logs: Sequence[float]) -> str:
    """A geometric mean with its standard error."""
    error = statistics.stdev(logs) / math.sqrt(len(logs))
    return f"{math.exp(statistics.fmean(logs)):.3f} ± {error:.3f}"


def race(bench: Bench) -> None:
    """`auto` and the baseline on the panel, one core each."""
    if not bench.arguments.baseline:
        raise SystemExit("this part needs --baseline")
    parts = whole_and_groups(bench.panel)
    curves: dict[str, list[tuple[float, float]]] = {"runner": [], "baseline": []}
    for seconds in bench.arguments.seconds:
        ours, theirs = side_by_side(
            partial(bench.run, bench.panel, seconds),
            partial(bench.run_baseline, bench.panel, seconds),
        )
        rows: list[list[object]] = [
            [f"{name}: record ratio", len(times), *(record_ratio(part, times) for part in parts)]
            for name, times in [("runner", ours), ("baseline", theirs)]
        ]
        gains = [mean_ratio(log_ratios(part, theirs, ours)) for part in parts]
        rows.append(["baseline's time over runner's", len(ours.keys() & theirs.keys()), *gains])
        print_table([f"{seconds} s a task", "Valid", "Panel", *GROUPS], rows)
        for curve, times in zip(curves.values(), (ours, theirs), strict=True):
            curve.append((seconds, record_ratio(bench.panel, times)))
    if bench.arguments.plot:
        bench.arguments.plot.write_text(plot(bench.panel, curves))


def plot(panel: list[Record], curves: Mapping[str, Curve]) -> str:
    peer = record_ratio(panel, {it.task: it.greedy_peer for it in panel})
    codingteam = record_ratio(panel, {it.task: it.codingteam for it in panel if it.codingteam})
    return draw(
        f"Record ratio on the {len(panel)} panel tasks",
        {**curves, "tonsky/icfpc2019-rust": [(GREEDY_PEER_SECONDS, peer)]},
        {"public records": 1.0, "codingteam": codingteam},
    )


def older(bench: Bench) -> None:
    """This build against another, task by task with the same seed."""
    arguments = bench.arguments
    if not arguments.older:
        raise SystemExit("this part needs --older")
    other = arguments.older.resolve()
    known = cases(bench.records, bench.tasks, other, Path(tempfile.mkdtemp(dir=bench.scratch)))
    if unknown := set(arguments.cases or []) - set(known):
        raise SystemExit(f"no such case: {', '.join(sorted(unknown))}; try {', '.join(known)}")
    contest = Race(bench.runner, other, arguments.seed, arguments.by_work, arguments.cache)
    for case in (known[name].scaled(arguments.scale) for name in arguments.cases or known):
        pairs = contest.pairs(case)
        logs = [math.log(old.time / new.time) for old, new in pairs]
        wins = f"{sum(log > 0 for log in logs)} of {len(logs)}"
        cpu = [round(sum(it.cpu_seconds for it in side)) for side in zip(*pairs, strict=True)]
        header = ["Case", "The older's time over ours", "Wins", "Its CPU seconds", "Ours"]
        print_table(header, [[case.title, mean_ratio(logs), wins, *cpu]])


def quick(bench: Bench) -> None:
    """All 300 tasks at one second each."""
    times = bench.run(bench.records, 1, cores=2)
    ratios = [record_ratio(part, times) for part in whole_and_groups(bench.records)]
    beaten = sum(times[it.task] < it.time for it in bench.records if it.task in times)
    print_table(["Valid", "Records beaten", "All", *GROUPS], [[len(times), beaten, *ratios]])


def cores(bench: Bench) -> None:
    """Two cores on one large task, against one core for as long and 1.8 times as long."""
    large, seconds = [it for it in bench.records if it.cells > 45_000], bench.arguments.large
    both = {it.task: bench.run([it], seconds, cores=2)[it.task] for it in large}
    factors = [1, 1.8]
    halves = [(factor, large[half::2]) for factor in factors for half in (0, 1)]
    singles = side_by_side(*(partial(bench.run, half, seconds * by) for by, half in halves))
    rows = [
        [f"{seconds * factor:g} s", mean_ratio(log_ratios(large, {**one, **other}, both))]
        for factor, one, other in zip(factors, singles[::2], singles[1::2], strict=True)
    ]
    print_table(["One core", f"Its time over two cores' in {seconds} s ({len(large)} tasks)"], rows)


def boosters(bench: Bench) -> None:
    """Tasks that have every booster, with each kind in turn taken off the map."""
    chosen = [it for it in bench.records if it.number in GROUPS["221-300"] and it.cells < 10_000]
    jobs = []
    for letter in ["-", *BOOSTERS]:
        folder = bench.scratch / f"without{letter}"
        folder.mkdir()
        for record in chosen:
            *mine, found = (bench.tasks / record.task).read_text().strip().split("#")
            left = [booster for booster in found.split(";") if not booster.startswith(letter)]
            (folder / record.task).write_text("#".join([*mine, ";".join(left)]))
        jobs.append(partial(bench.run, chosen, bench.arguments.short, tasks=folder))
    whole, *others = side_by_side(*jobs)
    rows = [
        [name, mean_ratio(log_ratios(chosen, times, whole))]
        for name, times in zip(BOOSTERS.values(), others, strict=True)
    ]
    print_table(["Without", f"Time over that with all ({len(chosen)} tasks)"], rows)


def rerun(bench: Bench) -> None:
    """A rerun from the stored answer, against a fresh run of the same length."""
    stored, seconds = bench.scratch / "stored", bench.arguments.short
    first = bench.run(bench.panel, seconds, cores=2, answers=stored)
    again, fresh = side_by_side(
        partial(bench.run, bench.panel, seconds, answers=stored),
        partial(bench.run, bench.panel, seconds),
    )
    rows = []
    for name, other in [("the stored answer", first), ("a fresh run", fresh)]:
        logs = log_ratios(bench.panel, other, again)
        rows.append([name, f"{sum(log > 0 for log in logs)} of {len(logs)}", mean_ratio(logs)])
    print_table([f"A rerun of {seconds} s against", "Wins", "Its time over the rerun's"], rows)


def memory(bench: Bench) -> None:
    """The peak on the largest task."""
    task = bench.tasks / max(bench.records, key=lambda record: record.cells).task
    solve = [bench.runner, "solve", task, "--minutes", 0.05, "--cores"]
    print_table(["Cores", "MB"], [[n, round(measure([*solve, n]).peak_megabytes)] for n in (1, 2)])


def main() -> None:
    parts = {part.__name__: part for part in (race, older, quick, cores, boosters, rerun, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds tasks/ and records.csv")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--baseline", type=Path, help="the program that race runs")
    parser.add_argument(
        "--seconds", type=float, nargs="+", default=[0.3, 1, 3, 10, 20], help="the limits in race"
    )
    parser.add_argument("--plot", type=Path, help="where race draws its curves, as SVG")
    parser.add_argument("--large", type=float, default=4, help="seconds a task in cores")
    parser.add_argument("--short", type=float, default=1.5, help="seconds a task in other parts")
    parser.add_argument("--older", type=Path, help="the build that older races")
    parser.add_argument("--cases", nargs="+", help="the cases in older; default: all")
    parser.add_argument("--seed", type=int, default=1, help="the seed in older")
    parser.add_argument("--scale", type=float, default=1, help="a factor on the limits in older")
    parser.add_argument("--by-work", action="store_true", help="older limits work, not time")
    parser.add_argument("--cache", type=Path, help="a folder that remembers runs --by-work")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(find_runner(), Path(scratch), read_records(arguments.folder), arguments)
        for name in arguments.parts or (it for it in parts if it != "older" or arguments.older):
            parts[name](bench)


if __name__ == "__main__":
    main()
