"""Measures what a night gains beside equal shares, on a contest with several solvers.

    python3 scripts/bench/night.py CONTEST [--seconds 800] [--rounds 3]

CONTEST is a folder with a `runner.toml` that sets `points` and `reference`, and with the answers to
start from. Each round works on two fresh copies of it, side by side and on one core each. One gets
a night. The other gets plain runs one after another, each of which runs every solver once on every
task. The folder itself is not changed, and nothing is submitted: a `runner.toml` that would do
either is refused.
"""

import argparse
import json
import math
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import find_runner, measure, print_table

# A run exits with 1 if a trial failed, as a constructor's often do.
FINISHED = (0, 1)


@dataclass(frozen=True)
class Standing:
    points: dict[str, float]
    """Each task's points, against a best known score that is the same before and after."""
    trials: int
    failed: int


@dataclass(frozen=True)
class Contest:
    runner: Path
    folder: Path

    def standing(self) -> Standing:
        output = measure([self.runner, "scores", "--json"], cwd=self.folder).stdout
        lines = list(map(json.loads, output.splitlines()))
        tasks = [line for line in lines if line["type"] == "task"]
        solvers = [line for line in lines if line["type"] == "solver"]
        for line in tasks:
            if line["points"] is None or line["reference"] is None:
                sys.exit(f"{line['task']}: it needs the key `points`, and a score in `reference`")
            if (line["gap"] or 0) < 0:
                sys.exit(f"{line['task']}: {line['score']} beats the reference; give a better one")
        return Standing(
            points={line["task"]: line["points"] for line in tasks},
            trials=sum(line["trials"] for line in solvers),
            failed=sum(line["failed"] for line in solvers),
        )

    def check_that_copies_are_independent(self) -> None:
        file = self.folder / "runner.toml"
        try:
            config = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as cause:
            sys.exit(f"{file}: {cause}")
        for key in ("directory", "solutions"):
            path = Path(config.get(key, ""))
            if path.is_absolute() or ".." in path.parts:
                sys.exit(f"{file}: `{key}` must be a relative path inside the folder")
        if "hosts" in config or any("on_best" in it for it in config.get("kind", {}).values()):
            sys.exit(f"{file}: remove `hosts` and `on_best`, which act outside the folder")

    def run(self, *flags: object, stop_after: float | None = None) -> None:
        command = [str(word) for word in (self.runner, "--cores", 1, *flags)]
        with subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                _, errors = process.communicate(timeout=stop_after)
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGINT)
                process.communicate()
                return
        if process.returncode not in FINISHED:
            sys.exit(f"{' '.join(command)} exited with {process.returncode}:\n{errors}")


def night(contest: Contest, seconds: float) -> None:
    contest.run("--hours", seconds / 3600)


def plain_runs(contest: Contest, seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        contest.run(stop_after=left)


@dataclass(frozen=True)
class Outcome:
    gains: list[float]
    """The points that each task gained, in the order of their names."""
    trials: int


def play(start: Contest, method: Callable[[Contest, float], None], seconds: float) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Contest(start.runner, Path(scratch) / "contest")
        shutil.copytree(start.folder, copy.folder)
        before = copy.standing()
        method(copy, seconds)
        after = copy.standing()
    trials = after.trials - before.trials
    if after.failed - before.failed == trials:
        sys.exit(f"No trial succeeded. Run `runner` in {start.folder} to see why.")
    gains = [now - before.points[task] for task, now in sorted(after.points.items())]
    return Outcome(gains, trials)


def ratio(nights: list[Outcome], plain: list[Outcome]) -> str:
    """The ratio of the gains, with its standard error over the paired tasks."""
    ours, theirs = (
        [sum(task) for task in zip(*(outcome.gains for outcome in side), strict=True)]
        for side in (nights, plain)
    )
    if sum(theirs) == 0 or len(theirs) < 2:
        return "-"
    value = sum(ours) / sum(theirs)
    residuals = [a - value * b for a, b in zip(ours, theirs, strict=True)]
    error = statistics.stdev(residuals) * math.sqrt(len(residuals)) / sum(theirs)
    return f"{value:.2f} ± {error:.2f}"


def row(name: str, nights: list[Outcome], plain: list[Outcome]) -> list[object]:
    sides = (nights, plain)
    points = [round(statistics.mean(sum(it.gains) for it in side)) for side in sides]
    trials = [round(statistics.mean(it.trials for it in side)) for side in sides]
    return [name, *points, ratio(nights, plain), *trials]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("contest", type=Path)
    parser.add_argument("--seconds", type=float, default=800, help="the length of a round")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    start = Contest(find_runner(), arguments.contest)
    start.check_that_copies_are_independent()

    nights, plain, rows = [], [], []
    with ThreadPoolExecutor(2) as pool:
        for number in range(1, arguments.rounds + 1):
            sides = [pool.submit(play, start, it, arguments.seconds) for it in (night, plain_runs)]
            nights.append(sides[0].result())
            plain.append(sides[1].result())
            rows.append(row(str(number), nights[-1:], plain[-1:]))
    header = ["Round", "Night's points", "Plain runs'", "Ratio", "Night's trials", "Plain runs'"]
    print_table(header, [*rows, row("Mean", nights, plain)])


if __name__ == "__main__":
    main()
