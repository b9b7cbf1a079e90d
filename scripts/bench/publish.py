"""Replays the published answers and writes their table, or checks it.

    python3 scripts/bench/publish.py FOLDER [--check]

FOLDER holds the official `tasks/` and `records.csv`. Either way it fails unless every task has a
valid answer that beats its record, or equals one that A* proves optimal.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from common import ROOT, find_runner, measure, print_table
from records import GROUPS, Record, Times, read_records, record_ratio, replay, whole_and_groups

ANSWERS = ROOT / "solutions" / "icfpc-2019"
TABLE = ANSWERS / "RECORDS.md"
LEAST_RATIO = 1.66
INTRODUCTION = """\
# Times against the public records

A record is the lowest time without purchases in 37 public GitHub repositories, and belongs to the
team named. One marked * is that team's own report, with no answer file to replay.
`scripts/bench/publish.py` writes this page.

| Task | `runner` | Record | Record / `runner` | Record by |
|---|---|---|---|---|
"""


def is_proved(runner: Path, task: Path, time: int) -> bool:
    """Whether A*, started from nothing, proves that no answer is quicker than `time`."""
    with tempfile.TemporaryDirectory() as scratch:
        place = ["--problem-file", task, "--solutions", scratch]
        ran = measure([runner, *place, "--strategy", "astar", "--work", 5_000_000, "--json"])
    lines = map(json.loads, ran.stdout.splitlines())
    return any(line.get("proved") and line["score"] == time for line in lines)


def table(records: list[Record], times: Times) -> str:
    rows = (
        f"| {it.task.removesuffix('.desc')} | {times[it.task]} "
        f"| {it.time}{'' if it.is_replayed else '*'} | {it.time / times[it.task]:.3f} "
        f"| {it.team} |\n"
        for it in records
    )
    return INTRODUCTION + "".join(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds tasks/ and records.csv")
    parser.add_argument("--check", action="store_true", help="compare the table; write nothing")
    arguments = parser.parse_args()
    runner, tasks, records = (
        find_runner(),
        arguments.folder / "tasks",
        read_records(arguments.folder),
    )
    if bought := sorted(ANSWERS.glob("*.buy")):
        sys.exit(f"{bought[0]}: the published answers must do without purchases")
    times = replay(runner, tasks, ANSWERS)
    if missing := [record.task for record in records if record.task not in times]:
        sys.exit(f"no valid answer to {', '.join(missing)}")
    unbeaten = [record for record in records if times[record.task] >= record.time]
    ratios = [record_ratio(part, times) for part in whole_and_groups(records)]
    print_table(["Records beaten", "All", *GROUPS], [[len(records) - len(unbeaten), *ratios]])
    if not arguments.check:
        TABLE.write_text(table(records, times))
    elif TABLE.read_text() != table(records, times):
        sys.exit(f"{TABLE} is out of date; run this script without --check")
    for record in unbeaten:
        if not is_proved(runner, tasks / record.task, times[record.task]):
            sys.exit(f"{record.task}: {times[record.task]} does not beat the record, {record.time}")
        print(f"{record.task}: {times[record.task]} is proved optimal")
    if ratios[0] < LEAST_RATIO:
        sys.exit(f"the record ratio is below {LEAST_RATIO}")


if __name__ == "__main__":
    main()
