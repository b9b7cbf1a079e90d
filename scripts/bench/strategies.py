"""Runs worker-wrappers strategies on a folder of tasks, on one core, and prints their figures.

python3 scripts/bench/strategies.py FOLDER [--peer BINARY] [--strategies greedy astar anneal]

FOLDER holds tasks/ and records.csv. The peer is a build of github.com/tonsky/icfpc2019-rust.
"""

import argparse
import csv
import json
import math
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import find_runner, measure, print_table


@dataclass(frozen=True)
class Record:
    weight: float
    time: int
    cells: int


def read_records(path: Path) -> dict[str, Record]:
    with path.open(newline="") as table:
        return {
            f"{row['task']}.desc": Record(
                math.log2(int(row["width"]) * int(row["height"])),
                int(row["record"]),
                int(row["cells"]),
            )
            for row in csv.DictReader(table)
        }


def quality(runner: Path, tasks: Path, answers: Path, records: dict[str, Record]) -> list[object]:
    """The number of valid answers, and their record ratio."""
    scores = [runner, "scores", "--directory", tasks, "--solutions", answers, "--json"]
    lines = map(json.loads, measure(scores, check=False).stdout.splitlines())
    times = {line["task"]: line["score"] for line in lines if line.get("score")}
    earned = sum(records[task].weight * records[task].time / time for task, time in times.items())
    total_weight = sum(record.weight for record in records.values())
    return [f"{len(times)} of {len(records)}", earned / total_weight]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--strategies", nargs="+", default=["greedy", "astar", "anneal"])
    parser.add_argument("--seconds", type=float, default=0.2, help="the limit for each task")
    arguments = parser.parse_args()
    runner, tasks = find_runner(), arguments.folder / "tasks"
    records = read_records(arguments.folder / "records.csv")
    largest = max(records, key=lambda task: records[task].cells)

    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as scratch:
        for strategy in arguments.strategies:
            answers = Path(scratch, strategy)
            effort = ["--strategy", strategy, "--minutes", arguments.seconds / 60, "--cores", 1]
            place = ["--directory", tasks, "--solutions", answers]
            whole = measure([runner, *place, *effort, "--quiet"], check=False)
            one = measure([runner, "solve", tasks / largest, *effort])
            costs = [whole.cpu_seconds, one.cpu_seconds, round(one.peak_megabytes)]
            rows.append([strategy, *quality(runner, tasks, answers, records), *costs])
        if arguments.peer:
            # The peer writes each answer beside its task.
            copies = Path(scratch, "peer")
            copies.mkdir()
            paths = [shutil.copy(tasks / task, copies) for task in records]
            whole = measure([arguments.peer.resolve(), *paths])
            one = measure([arguments.peer.resolve(), copies / largest])
            costs = [whole.cpu_seconds, one.cpu_seconds, round(one.peak_megabytes)]
            rows.append(["peer", *quality(runner, tasks, copies, records), *costs])
    header = ["Solver", "Valid", "Record ratio", "CPU s in all", f"CPU s on {largest}", "Peak MB"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
