"""Measures the batch run on a quiet machine with two cores or more. All times are wall-clock.

    python3 scripts/bench/batch.py ../shared/wrappers [PART...]

The folder holds the official `tasks/` and `records.csv`. The whole takes about four minutes,
and `older_night` eight more.
"""

import argparse
import csv
import json
import math
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from common import Measurement, find_runner, measure, print_table
from recorded import copy_run
from records import read_records, record_ratio, replay

# It has to be killed, which is the slowest way for a trial to end.
STUBBORN = "sh -c 'trap \"\" TERM; cat $0 > $1; sleep 600' {best} {answer}"
SOLVERS = {name: ["--strategy", name] for name in ("auto", "astar")} | {
    "ignores SIGTERM": ["--solver", STUBBORN]
}


@dataclass(frozen=True)
class Bench:
    runner: Path
    scratch: Path
    records: list[dict[str, str]]
    arguments: argparse.Namespace

    def folder(self, name: str, records: list[dict[str, str]]) -> Path:
        folder = self.scratch / name
        folder.mkdir()
        for record in records:
            shutil.copy(self.arguments.data / "tasks" / f"{record['task']}.desc", folder)
        return folder

    def largest(self, name: str, count: int) -> Path:
        return self.folder(name, sorted(self.records, key=lambda row: -int(row["cells"]))[:count])

    def panel(self) -> list[dict[str, str]]:
        return [record for record in self.records if record["panel"] == "yes"]

    def run(self, folder: Path, *flags: object) -> tuple[list[dict[str, Any]], float]:
        """Each task's last row, and the seconds that the run took."""
        command = [self.runner, "--directory", folder, "--json", *flags]
        ran = measure(
            command if "--cores" in flags else [*command, "--cores", self.arguments.cores]
        )
        rows = {
            row["task"]: row for row in map(json.loads, ran.stdout.splitlines()) if "task" in row
        }
        return [rows[task] for task in sorted(rows)], ran.wall_seconds

    def started_panel(self, name: str) -> Path:
        """A copy of the panel with the answers and the history of one short run."""
        first = self.scratch / "panel"
        if not first.exists():
            self.run(self.folder("panel", self.panel()), "--minutes", self.arguments.first / 60)
        return Path(shutil.copytree(first, self.scratch / name))

    def night(self, folder: Path, seconds_each: float) -> tuple[list[dict[str, Any]], float]:
        hours = seconds_each * len(self.panel()) / self.arguments.cores / 3600
        return self.run(folder, "--hours", hours)


def overrun(bench: Bench) -> None:
    folder, limit, table = bench.largest("overrun", 6), bench.arguments.limit, []
    for name, flags in SOLVERS.items():
        rows, _ = bench.run(folder, "--minutes", limit / 60, *flags)
        table.append([name, limit, max(0.0, *(row["seconds"] - limit for row in rows))])
    print_table(["Solver, on the 6 largest tasks", "Limit (s)", "Worst overrun (s)"], table)


def cores(bench: Bench) -> None:
    limit, tasks = bench.arguments.limit / 60, bench.panel()[1::2][:14]
    one, two = (
        bench.run(bench.folder(f"cores-{count}", tasks), "--minutes", limit, "--cores", count)[1]
        for count in (1, 2)
    )
    print_table(["Tasks", "One core (s)", "Two (s)", "Ratio"], [[len(tasks), one, two, one / two]])


def signals(bench: Bench) -> None:
    folder, table = bench.largest("signals", 4), []
    bench.run(folder, "--strategy", "greedy")
    for name, flags in SOLVERS.items():
        row: list[object] = [name]
        for sent in (signal.SIGINT, signal.SIGTERM):
            command = [str(bench.runner), "--directory", str(folder), "--quiet", *flags]
            with subprocess.Popen(command) as process:
                time.sleep(bench.arguments.limit)
                sent_at = time.perf_counter()
                process.send_signal(sent)
                stopped = process.wait() == 128 + sent
            row.append(time.perf_counter() - sent_at if stopped else "ended before")
        table.append(row)
    print_table(["Solver", "Exit after Ctrl-C (s)", "After SIGTERM (s)"], table)


def small_tasks(bench: Bench) -> None:
    if not shutil.which("parallel"):
        raise SystemExit("this part needs GNU parallel on the PATH")
    count, solver = bench.arguments.small_tasks, "/bin/echo DDDD"

    def folder(name: str, extension: str) -> Path:
        (bench.scratch / name).mkdir()
        for number in range(count):
            task = bench.scratch / name / f"{number}.{extension}"
            task.write_text("(0,0),(6,0),(6,1),(0,1)#(0,0)##")
        return bench.scratch / name

    names = "".join(f"{task}\n" for task in folder("parallel", "desc").iterdir())
    jobs = ["parallel", "--will-cite", "-j", bench.arguments.cores, f"{solver} < {{}} > {{.}}.sol"]
    peer = measure(jobs, stdin=names).wall_seconds
    _, built_in = bench.run(folder("built-in", "desc"), "--solver", solver)
    config = bench.scratch / "runner.toml"
    kind = ["[kind.own]", "tasks = '*.in'", "judge = 'wc -c {answer}'", r"score = '^ *(\d+)'"]
    config.write_text("\n".join([*kind, "goal = 'min'"]))
    _, own = bench.run(folder("own", "in"), "--solver", solver, "--config", config)
    print_table(
        [f"{count} small tasks, trivial solver", "Seconds"],
        [["GNU parallel", peer], ["runner, built-in judge", built_in], ["runner, own judge", own]],
    )


def long_history(bench: Bench) -> None:
    """Two nights of no length, on a store with a million trials."""
    folder, table = bench.scratch / "history", []
    folder.mkdir()
    for number in range(100):
        (folder / f"{number}.desc").write_text("(0,0),(12,0),(12,12),(0,12)#(0,0)##")
    bench.run(folder, "--strategy", "greedy")
    copy_run(folder, 100, repeats=100)
    for name in ("first", "second"):
        ran = measure([bench.runner, "--directory", folder, "--hours", 1e-9, "--quiet"])
        table.append([name, ran.wall_seconds, ran.peak_megabytes])
    print_table(["A night of no length after a million trials", "Seconds", "MB"], table)


def zip_memory(bench: Bench) -> None:
    """Packs answers of 10 MB each, to see whether the peak grows with their number."""
    folder, table = bench.scratch / "zip", []
    folder.mkdir()
    kind = ["[kind.large]", "tasks = '*.in'", "solver = 'head -c 10000000 /dev/urandom'"]
    kind += ["judge = 'wc -c {answer}'", r"score = '^(\d+)'", "goal = 'max'"]
    (folder / "runner.toml").write_text("\n".join(kind))
    place = ["--config", folder / "runner.toml", "--directory", folder]
    for count in (4, 40):
        for number in range(count):
            (folder / f"{number}.in").write_text(str(number))
        measure([bench.runner, *place, "--quiet"])
        ran = measure([bench.runner, "zip", *place, "--output", bench.scratch / "all.zip"])
        table.append([count, ran.peak_megabytes])
    print_table(["Answers of 10 MB in the zip", "Peak MB"], table)


def resume(bench: Bench) -> None:
    """All official tasks on eight workers, stopped halfway and then run again."""
    folder, limit = bench.folder("resume", bench.records), bench.arguments.limit
    flags = ["--cores", "8", "--seconds", str(limit)]
    command = [str(bench.runner), "--directory", str(folder), "--json", *flags]
    with (
        tempfile.TemporaryFile("w+") as output,
        subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as first,
    ):
        time.sleep(limit * len(bench.records) / 16)
        first.terminate()
        code = first.wait()
        output.seek(0)
        left = {row["task"] for row in map(json.loads, output) if row.get("reached") is False}
    lines = measure(command).stdout.splitlines()
    order = [row["task"] for row in map(json.loads, lines) if row["type"] == "task"]
    scores = measure([bench.runner, "scores", "--directory", folder, "--json"]).stdout
    valid = json.loads(scores.splitlines()[-1])["answered"]
    header = ["Exit code at the stop", "Tasks left", "Of those, first in the next run", "Valid"]
    print_table(header, [[code, len(left), len(left & set(order[: len(left) + 8])), valid]])


def nights(bench: Bench) -> None:
    folder, table = bench.started_panel("nights"), []
    for number in (1, 2, 3):
        rows, took = bench.night(folder, bench.arguments.short_night)
        improved = sum(row["status"] == "improved" for row in rows)
        unproved = sum(row["status"] != "skipped" for row in rows)
        points = sum(row["points_gained"] or 0 for row in rows)
        table.append([number, took, f"{improved} of {unproved}", points])
    print_table(["Night", "Seconds", "Unproved tasks improved", "Points gained"], table)


def older_night(bench: Bench) -> None:
    """A night on all official tasks under `--older` and this build, side by side on a core each.

    Both start from the same answers and history. Their answers are replayed by this build, and earn
    points against the records. The standard error is that of the differences between the tasks' gains.
    """
    if not (older := bench.arguments.older):
        print("older_night needs --older BINARY\n")
        return
    runners, records = [older.resolve(), bench.runner], read_records(bench.arguments.data)
    start, table = bench.folder("start", bench.records), []
    replace(bench, runner=runners[0]).run(start, "--work", 1000, "--seed", 1)
    hours = bench.arguments.short_night * len(records) / 3600

    def points(folder: Path) -> list[float]:
        times = replay(bench.runner, folder, folder)
        return [1000 * record.weight * record_ratio([record], times) for record in records]

    before = points(Path(shutil.copytree(start, bench.scratch / "before")))

    def night(seed: int, side: int) -> tuple[list[float], Measurement]:
        folder = Path(shutil.copytree(start, bench.scratch / f"night-{seed}-{side}"))
        flags = ["--directory", folder, "--hours", hours, "--cores", 1, "--seed", seed, "--quiet"]
        ran = measure([runners[side], *flags])
        return [new - old for old, new in zip(before, points(folder), strict=True)], ran

    for seed in range(1, bench.arguments.rounds + 1):
        with ThreadPoolExecutor(2) as pool:
            (theirs, their_run), (ours, our_run) = pool.map(partial(night, seed), (0, 1))
        leads = [our - their for our, their in zip(ours, theirs, strict=True)]
        error = statistics.stdev(leads) * math.sqrt(len(leads)) / sum(theirs)
        ratio = f"{sum(ours) / sum(theirs):.4f} ± {error:.4f}"
        for name, gains, ran, lead in (
            ("older", theirs, their_run, ""),
            ("this", ours, our_run, ratio),
        ):
            table.append([seed, name, ran.wall_seconds, ran.cpu_seconds, round(sum(gains)), lead])
    print_table(["Seed", "Build", "Seconds", "CPU seconds", "Points gained", "Ratio"], table)


PARTS: list[Callable[[Bench], None]] = [
    overrun,
    cores,
    signals,
    small_tasks,
    long_history,
    zip_memory,
    resume,
    nights,
    older_night,
]


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the official tasks/")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--cores", type=int, default=2, help="the cores of each run")
    parser.add_argument("--small-tasks", type=int, default=3000, help="the tasks in small_tasks")
    parser.add_argument("--older", type=Path, help="the build that older_night compares with")
    parser.add_argument("--rounds", type=int, default=1, help="the seeds of older_night")
    for flag, seconds, where in [
        ("--limit", 1.0, "overrun, cores, signals and resume"),
        ("--first", 1.0, "the run that the nights start from"),
        ("--short-night", 1.5, "each night"),
    ]:
        parser.add_argument(flag, type=float, default=seconds, help=f"seconds a task in {where}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with (arguments.data / "records.csv").open() as table, tempfile.TemporaryDirectory() as scratch:
        bench = Bench(find_runner(), Path(scratch), list(csv.DictReader(table)), arguments)
        for name in arguments.parts or parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
