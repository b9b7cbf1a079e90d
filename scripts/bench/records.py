"""The public records for the 300 official worker-wrappers tasks, and answers measured by them."""

import csv
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from common import measure

# The contest's three parts: plain tasks, those with teleports, and those with clones.
GROUPS = {"1-150": range(1, 151), "151-220": range(151, 221), "221-300": range(221, 301)}

# Each task's file name, and the time of an answer to it.
Times = Mapping[str, int]


@dataclass(frozen=True)
class Record:
    task: str
    number: int
    weight: float
    cells: int
    time: int
    team: str
    is_replayed: bool
    is_on_panel: bool
    # The times of two public solvers; codingteam did not answer every task.
    greedy_peer: int
    codingteam: int | None


def read_records(folder: Path) -> list[Record]:
    """The rows of `records.csv` in a folder that also holds `tasks/`."""
    with (folder / "records.csv").open(newline="") as table:
        return [
            Record(
                task=f"{row['task']}.desc",
                number=int(row["task"].removeprefix("prob-")),
                weight=math.log2(int(row["width"]) * int(row["height"])),
                cells=int(row["cells"]),
                time=int(row["record"]),
                team=row["record_source"],
                is_replayed=row["record_replayed"] == "yes",
                is_on_panel=row["panel"] == "yes",
                greedy_peer=int(row["greedy_peer"]),
                codingteam=int(row["codingteam"]) if row["codingteam"] else None,
            )
            for row in csv.DictReader(table)
        ]


def replay(runner: Path, tasks: Path, answers: Path) -> dict[str, int]:
    """The time of each valid answer in a folder."""
    command = [runner, "scores", "--directory", tasks, "--solutions", answers, "--json"]
    lines = map(json.loads, measure(command, check=False).stdout.splitlines())
    return {line["task"]: line["score"] for line in lines if line.get("score")}


def record_ratio(records: Iterable[Record], times: Times) -> float:
    """The contest's score, as a share of what the records earn. A missing answer earns nothing."""
    records = list(records)
    earned = (it.weight * it.time / times[it.task] for it in records if it.task in times)
    return sum(earned) / sum(record.weight for record in records)


def whole_and_groups(records: list[Record]) -> list[list[Record]]:
    """All the records, then those of each of `GROUPS`."""
    return [records, *([it for it in records if it.number in part] for part in GROUPS.values())]
