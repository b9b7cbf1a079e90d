"""Measures CPU time and memory at the usual size of each job, and at ten times that size.

python3 scripts/bench/scale.py
"""

import argparse
import math
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from common import Measurement, find_runner, measure, print_table

Command = list[object]
# Given an empty folder and a factor of 1 or 10, it writes the input and yields what to measure.
Job = Callable[[Path, int], Iterator[tuple[str, Command]]]


@dataclass(frozen=True)
class Jobs:
    runner: Path

    def generate(self, path: Path, kind: str, side: int, factor: int = 1) -> Path:
        size = str(round(side * math.sqrt(factor)))
        # Straight to the file: memory that this script takes would count in each child's peak.
        with path.open("w") as file:
            command = [str(self.runner), "generate", kind, "--seed", "1", "--size", size]
            subprocess.run(command, stdout=file, check=True)
        return path

    def solve_and_check(self, task: Path, *options: object) -> Iterator[tuple[str, Command]]:
        answer = task.with_suffix(".sol")
        yield "solve", ["solve", task, "--output", answer, *options]
        yield "check", ["check", task, answer]
        yield "show", ["show", task, answer, "--output", task.with_suffix(".png")]

    def mine(self, folder: Path, factor: int) -> Iterator[tuple[str, Command]]:
        task = self.generate(folder / "a.desc", "wrappers", 400, factor)
        yield from self.solve_and_check(task, "--strategy", "greedy")
        for strategy in ("astar", "anneal"):
            options = ["--strategy", strategy, "--work", 200_000, "--seed", 1]
            yield f"{strategy}, fixed work", ["solve", task, *options]

    def maze(self, folder: Path, factor: int) -> Iterator[tuple[str, Command]]:
        yield from self.solve_and_check(self.generate(folder / "a.maze", "maze", 1001, factor))

    def dungeon(self, folder: Path, factor: int) -> Iterator[tuple[str, Command]]:
        yield from self.solve_and_check(self.generate(folder / "a.dungeon", "dungeon", 300, factor))

    def route(self, folder: Path, factor: int) -> Iterator[tuple[str, Command]]:
        task, answer = folder / "a.desc", folder / "a.sol"
        task.write_text("(0,0),(40,0),(40,2),(0,2)#(0,0)##")
        answer.write_text(("D" * 39 + "W" + "A" * 39 + "S") * 1250 * factor)
        yield "check", ["check", task, answer]
        yield "show", ["show", task, answer, "--output", folder / "a.html"]

    def tasks(self, folder: Path, factor: int) -> Iterator[tuple[str, Command]]:
        tasks = folder / "tasks"
        tasks.mkdir()
        first = self.generate(tasks / "0.desc", "wrappers", 20)
        for number in range(1, 300 * factor):
            shutil.copy(first, tasks / f"{number}.desc")
        place: Command = ["--directory", tasks]
        archive = folder / "answers.zip"
        yield "run", [*place, "--strategy", "greedy", "--cores", 1, "--name", "first"]
        yield "scores", ["scores", *place]
        yield "history", ["history", *place]
        yield "zip", ["zip", *place, "--output", archive]
        yield "compare", ["compare", "first", archive, *place]
        yield "report", ["report", *place, "--output", folder / "report"]
        yield "merge", ["merge", archive, *place, "--solutions", folder / "merged"]

    def by_name(self) -> dict[str, Job]:
        return {
            "mine of 400 x 400": self.mine,
            "maze of 1001 x 1001": self.maze,
            "dungeon of 300 x 300": self.dungeon,
            "route of 100,000 steps": self.route,
            "300 tasks": self.tasks,
        }


def run_job(runner: Path, job: Job, factor: int) -> dict[str, Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        return {step: measure([runner, *command]) for step, command in job(Path(folder), factor)}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    runner = find_runner()
    rows: list[list[object]] = []
    for name, job in Jobs(runner).by_name().items():
        usual, tenfold = run_job(runner, job, 1), run_job(runner, job, 10)
        for step, small in usual.items():
            large = tenfold[step]
            growth = f"{large.cpu_seconds / max(small.cpu_seconds, 0.001):.1f}"
            memory = round(small.peak_megabytes), round(large.peak_megabytes)
            rows.append([name, step, small.cpu_seconds, large.cpu_seconds, growth, *memory])
    print_table(["Usual job", "Step", "CPU s", "Tenfold CPU s", "Growth", "MB", "Tenfold MB"], rows)


if __name__ == "__main__":
    main()
