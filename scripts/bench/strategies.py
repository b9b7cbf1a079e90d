"""Runs worker-wrappers strategies on a folder of tasks, on one core, and prints their figures.

python3 scripts/bench/strategies.py FOLDER [--strategies greedy astar anneal]

FOLDER holds tasks/ and records.csv.
"""

import argparse
import tempfile
from pathlib import Path

from common import find_runner, measure, print_table
from records import Record, read_records, record_ratio, replay


def quality(runner: Path, tasks: Path, answers: Path, records: list[Record]) -> list[object]:
    """The number of valid answers, and their record ratio."""
    times = replay(runner, tasks, answers)
    return [f"{len(times)} of {len(records)}", record_ratio(records, times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds tasks/ and records.csv")
    parser.add_argument(
        "--strategies", nargs="+", default=["greedy", "astar", "anneal"], help="a row for each"
    )
    parser.add_argument("--seconds", type=float, default=0.2, help="the limit for each task")
    arguments = parser.parse_args()
    runner, tasks = find_runner(), arguments.folder / "tasks"
    records = read_records(arguments.folder)
    largest = max(records, key=lambda record: record.cells).task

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
    header = ["Solver", "Valid", "Record ratio", "CPU s in all", f"CPU s on {largest}", "Peak MB"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
