"""Times `history` and `compare` with many runs on record.

python3 scripts/bench/history.py TASKS [--runs 100]

One real run on TASKS is recorded, and its rows are copied under other names.
"""

import argparse
import tempfile
from pathlib import Path

from common import find_runner, measure, print_table
from recorded import copy_run


def time_commands(runner: Path, tasks: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as answers:
        place = ["--directory", tasks, "--solutions", answers]
        measure([runner, *place, "--strategy", "greedy", "--name", "run-0", "--quiet"])
        # A run of `auto` has two trials for every task.
        copy_run(Path(answers), runs - 1, repeats=2)
        task = min(tasks.glob("*.desc")).stem
        rows = []
        for command in (["history"], ["history", task], ["compare", "run-0", f"run-{runs - 1}"]):
            result = measure([runner, *command, *place])
            rows.append([" ".join(command), result.wall_seconds, result.cpu_seconds])
    print_table([f"With {runs} runs", "Seconds", "CPU seconds"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="a folder of worker-wrappers tasks")
    parser.add_argument("--runs", type=int, default=100, help="in the history")
    arguments = parser.parse_args()
    runner = find_runner()
    time_commands(runner, arguments.tasks, arguments.runs)


if __name__ == "__main__":
    main()
