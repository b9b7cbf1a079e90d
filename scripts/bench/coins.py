"""Measures `--coins` against two real entries of ICFPC 2019.

    python3 scripts/bench/coins.py FOLDER [PART...]

FOLDER holds the official `tasks/`, `records.csv` and `final-entries.csv`. The lead over an entry is
the geometric mean of its times over ours, weighted by log2(width * height), with no more coins than
it spent. `published` fails unless the published answers are valid and lead as their page says.
"""

import argparse
import csv
import json
import math
import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import ROOT, find_runner, measure, print_table
from records import read_records

# Each entry's column, its place in the contest, and the coins of its last submission.
ENTRIES = [("snakes", "9th", 606_000), ("ivans", "13th", 342_000)]
PUBLISHED = ROOT / "solutions" / "icfpc-2019"
CLONE = 2000


@dataclass(frozen=True)
class Bench:
    runner: Path
    data: Path
    scratch: Path
    seconds: float
    night: Path

    def choice(self, place: list[object], coins: int) -> tuple[dict[str, int], dict[str, Any]]:
        """Each task's time in the submission for a purse, and the account of that purse."""
        output = ["--output", self.scratch / "entry.zip", "--json"]
        ran = measure([self.runner, "zip", *place, "--coins", coins, *output])
        if ran.stderr:
            sys.exit(ran.stderr)
        lines = [json.loads(line) for line in ran.stdout.splitlines()]
        return {it["task"]: it["score"] for it in lines if it["type"] == "task"}, lines[-1]

    def leads(self, answers: Path, entries: list[tuple[str, str, int]]) -> list[float]:
        weights = {record.task: record.weight for record in read_records(self.data)}
        with (self.data / "final-entries.csv").open(newline="") as table:
            rows = {f"{row['task']}.desc": row for row in csv.DictReader(table)}
        leads, body = [], []
        for column, place, coins in entries:
            folders = ["--directory", self.data / "tasks", "--solutions", answers]
            ours, purse = self.choice(folders, coins)
            ratios = {task: int(rows[task][column]) / ours[task] for task in weights}
            logs = sum(weights[task] * math.log(ratio) for task, ratio in ratios.items())
            leads.append(math.exp(logs / sum(weights.values())))
            lost = sum(ratio < 1 for ratio in ratios.values())
            body.append([place, coins, purse["spent"], purse["bought"], leads[-1], lost])
        print_table(["Entry", "Coins", "Spent", "Bought", "Lead", "Tasks lost"], body)
        return leads


def published(bench: Bench) -> None:
    page = (PUBLISHED / "README.md").read_text()
    for (_, place, _), lead in zip(ENTRIES, bench.leads(PUBLISHED, ENTRIES), strict=True):
        if not re.search(rf"^\| {place}\b.*\| {lead:.3f} \|", page, re.MULTILINE):
            sys.exit(f"{PUBLISHED}/README.md should give a lead of {lead:.3f} over the {place}")


def from_nothing(bench: Bench) -> None:
    """A night on two cores, with `--seconds` of CPU time for each task."""
    answers, hours = bench.night, bench.seconds * 300 / 2 / 3600
    place = ["--directory", bench.data / "tasks", "--solutions", answers]
    effort = ["--hours", hours, "--cores", 2, "--coins", ENTRIES[0][2], "--quiet"]
    ran = measure([bench.runner, *place, *effort])
    print(f"{ran.cpu_seconds / 60:.1f} CPU minutes")
    bench.leads(answers, ENTRIES[:1])


def generated(bench: Bench) -> None:
    """Against one clone for each of the heaviest mines that can use one, at equal work."""
    ours, plain, weights = bench.scratch / "ours", bench.scratch / "plain", {}
    ours.mkdir()
    plain.mkdir()
    for seed, size in enumerate([8, 10, 14, 20, 30, 40, 50, 60, 70, 80, 100, 120] * 2):
        mine = measure(
            [bench.runner, "generate", "wrappers", "--seed", seed, "--size", size]
        ).stdout
        outline, start, obstacles, boosters = mine.strip().split("#")
        others = [it for it in boosters.split(";") if it and not it.startswith(("X", "C"))]
        # Two in three get an X, where the worker starts or on a booster's square.
        spawn = [f"X{others.pop()[1:] if others else start}"] if seed % 3 else []
        corners = [tuple(map(int, it)) for it in re.findall(r"(\d+),(\d+)", outline)]
        weight = 1000 * math.log2(max(x for x, _ in corners) * max(y for _, y in corners))
        weights[f"{seed}.desc"] = (weight, bool(spawn))
        for folder in (ours, plain):
            text = "#".join([outline, start, obstacles, ";".join(others + spawn)])
            (folder / f"{seed}.desc").write_text(text)
    heaviest = sorted((task for task in weights if weights[task][1]), key=weights.__getitem__)[::-1]
    table = []
    for clones in (2, 6, 16):
        for task in heaviest[:clones]:
            (plain / task).with_suffix(".buy").write_text("C")
        coins, values = clones * CLONE, []
        for folder, flags in ((ours, ["--coins", coins]), (plain, [])):
            place: list[object] = ["--directory", folder, "--solutions", f"{folder}-{clones}"]
            measure([bench.runner, *place, "--work", 300_000, "--seed", 1, "--quiet", *flags])
            times, purse = bench.choice(place, coins)
            worth = sum(-weights[task][0] * math.log(time) for task, time in times.items())
            values.append(worth + purse["left"])
        table.append([coins, round(values[0] - values[1])])
    print_table(["Coins for 24 generated mines", "Points ahead of a clone each"], table)


def choosing(bench: Bench) -> None:
    """300 tasks with ten answers each, from no clone to nine. Each clone spares some waiting."""
    folder = bench.scratch / "choosing"
    for clones in range(10):
        answers = folder / "bought" / ("C" * clones) if clones else folder
        answers.mkdir(parents=True)
        for task in range(300):
            waits = "Z" * ((2000 + 10 * task) // (clones + 1))
            (answers / f"{task}.sol").write_text("C" * clones + waits + "D" * 200 + "#Z" * clones)
            if clones:
                (answers / f"{task}.buy").write_text("C" * clones)
            else:
                (folder / f"{task}.desc").write_text("(0,0),(202,0),(202,1),(0,1)#(0,0)##X(0,0)")
    ran = measure([bench.runner, "scores", "--directory", folder, "--coins", 1_000_000])
    if "Spent 0 " in ran.stdout:
        sys.exit(f"nothing was worth buying, so nothing was chosen:\n{ran.stdout[-500:]}")
    print_table(["With all replays", "Seconds"], [[ran.stdout.splitlines()[-1], ran.wall_seconds]])


PARTS: list[Callable[[Bench], None]] = [published, from_nothing, generated, choosing]


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="FOLDER", help="the reference data")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--seconds", type=float, default=3.0, help="for each task in from_nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        night = Path(scratch, "night")
        bench = Bench(find_runner(), arguments.data, Path(scratch), arguments.seconds, night)
        for name in arguments.parts or parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
