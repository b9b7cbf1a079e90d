"""Times `compare` of two large runs in a long history.

python3 scripts/bench/compare.py [--tasks 20000] [--runs 1000]

One trial is real. Its files and rows are copied for the other tasks and runs, with scores that
are up to 2% lower. The first and the last run have all the tasks, and those between have 200.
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

COPY_JUDGEMENT = """INSERT INTO judgements
    SELECT task, :task || '.sol', answer, judge, score, standing, reason, retries
    FROM judgements WHERE task = :digest AND name = '00000.txt.sol'"""
COPY_RANGE = """INSERT INTO score_ranges
    SELECT :task, digest, judge, lowest, highest FROM score_ranges WHERE task = '00000.txt'"""
COPY_TRIAL = """INSERT INTO trials (run, task, number, record)
    SELECT run, :task, number + :number, json_set(record, '$.task', :task)
    FROM trials WHERE run = :real AND task = '00000.txt'"""
COPY_RUN = """INSERT INTO runs (id, started, settings, ending)
    SELECT :id, started + :number, json_set(settings, '$.id', :id, '$.name', :id), ending
    FROM runs WHERE id = :real"""
COPY_TRIALS = """INSERT INTO trials (run, task, number, record)
    SELECT :id, task, number, json_set(record, '$.own', score - abs(random() % (score / 50)))
    FROM trials WHERE run = :real LIMIT :tasks"""


def make_history(runner: Path, folder: Path, tasks: int, runs: int) -> None:
    (folder / "in").mkdir(parents=True)
    (folder / "in" / "00000.txt").write_text("100000\n")
    (folder / "runner.toml").write_text(CONFIG.replace("FORMULA", "relative"))
    measure([runner, "--name", "run-0", "--quiet"], cwd=folder)
    with closing(sqlite3.connect(folder / "best" / ".runner" / "store.db")) as store, store:
        real, digest = store.execute("SELECT run, record ->> 'digest' FROM trials").fetchone()
        for number in range(1, tasks):
            task = f"{number:05}.txt"
            for file in [folder / "in" / task, folder / "best" / f"{task}.sol"]:
                file.write_text("100000\n")
            for statement in [COPY_JUDGEMENT, COPY_RANGE, COPY_TRIAL]:
                store.execute(
                    statement, {"task": task, "number": number, "real": real, "digest": digest}
                )
        for number in range(1, runs):
            copy = {"id": f"run-{number}", "number": number, "real": real}
            store.execute(COPY_RUN, copy)
            store.execute(COPY_TRIALS, copy | {"tasks": tasks if number == runs - 1 else 200})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=20_000, help="in each of the two runs")
    parser.add_argument("--runs", type=int, default=1000, help="in the history")
    arguments = parser.parse_args()
    runner = find_runner()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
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
