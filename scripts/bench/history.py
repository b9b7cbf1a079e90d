"""Times `history` and `compare` with many runs on record.

python3 scripts/bench/history.py TASKS [--runs 100] [--self-comparisons N]

One real run on TASKS is recorded, and its rows are copied under other names. With
--self-comparisons, a solver is also compared with itself under N pairs of seeds.
"""

import argparse
import json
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


def count_false_claims(runner: Path, pairs: int) -> None:
    """Compares short runs of `anneal` on 12 small generated mines."""
    with tempfile.TemporaryDirectory() as tasks:
        for seed in range(12):
            mine = measure([runner, "generate", "wrappers", "--seed", seed, "--size", 24 + seed])
            Path(tasks, f"{seed}.desc").write_text(mine.stdout)
        effort = ["--strategy", "anneal", "--work", 5000, "--cores", 1, "--fresh", "--quiet"]
        claims = 0
        for pair in range(pairs):
            seeds = [2 * pair, 2 * pair + 1]
            for seed in seeds:
                measure([runner, "--directory", tasks, *effort, "--seed", seed, "--name", seed])
            lines = measure([runner, "compare", *seeds, "--directory", tasks, "--json"]).stdout
            claims += json.loads(lines.splitlines()[-1])["verdict"] != "unclear"
    print(f"A solver compared with itself: {claims} of {pairs} comparisons claim a difference.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="a folder of worker-wrappers tasks")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--self-comparisons", type=int, default=0, metavar="N")
    arguments = parser.parse_args()
    runner = find_runner()
    time_commands(runner, arguments.tasks, arguments.runs)
    if arguments.self_comparisons:
        count_false_claims(runner, arguments.self_comparisons)


if __name__ == "__main__":
    main()
