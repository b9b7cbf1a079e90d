"""Times `compare` of two large runs in a long history.

python3 scripts/bench/compare.py [--tasks 20000] [--runs 1000] [--keep FOLDER]

One run is real. The others are copies of its rows, with scores that are up to 2% lower: the last
on all the tasks, and those between on the first 200.
"""

import argparse
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from common import find_runner, measure, print_table

CONFIG = """directory = "in"
solutions = "best"
[kind.bench]
tasks = "*.txt"
solver = "cat"
judge = "cat {answer}"
score = '(\\d+)'
goal = "max"
total = "FORMULA"
"""

COPY_RUN = """INSERT INTO runs (id, started, settings, ending)
    SELECT :id, started + :number, json_set(settings, '$.id', :id, '$.name', :id), ending
    FROM runs WHERE id = :real"""
COPY_TRIALS = """INSERT INTO trials (run, task, number, record)
    SELECT :id, task, number, json_set(record, '$.own', score - abs(random() % (score / 50)))
    FROM trials WHERE run = :real LIMIT :tasks"""


def make_history(runner: Path, folder: Path, tasks: int, runs: int) -> None:
    (folder / "in").mkdir(parents=True)
    for task in range(tasks):
        (folder / "in" / f"{task:05}.txt").write_text(f"{100_000 + 37 * task}\n")
    (folder / "runner.toml").write_text(CONFIG.replace("FORMULA", "relative"))
    measure([runner, "--name", "run-0", "--quiet"], cwd=folder)
    with closing(sqlite3.connect(folder / "best" / ".runner" / "store.db")) as store, store:
        (real,) = store.execute("SELECT id FROM runs").fetchone()
        for number in range(1, runs):
            copy = {"id": f"run-{number}", "number": number, "real": real}
            store.execute(COPY_RUN, copy)
            store.execute(COPY_TRIALS, copy | {"tasks": tasks if number == runs - 1 else 200})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="make the history here, or use the one here")
    arguments = parser.parse_args()
    runner = find_runner()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        if not (folder / "in").exists():
            make_history(runner, folder, arguments.tasks, arguments.runs)
        rows = []
        for formula in ["relative", "sum", "rank"]:
            (folder / "runner.toml").write_text(CONFIG.replace("FORMULA", formula))
            command = [runner, "compare", "run-0", f"run-{arguments.runs - 1}"]
            best = min(
                (measure(command, cwd=folder) for _ in range(3)), key=lambda it: it.wall_seconds
            )
            assert f"on {arguments.tasks} tasks" in best.stdout, best.stdout
            rows.append([formula, best.wall_seconds, best.cpu_seconds, round(best.peak_megabytes)])
    print_table(["Formula", "Seconds", "CPU seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
