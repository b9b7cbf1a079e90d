"""Times `runner report` on a folder of tasks, and gives the size of its largest replay.

python3 scripts/bench/pictures.py TASKS ANSWERS
"""

import argparse
import tempfile
from pathlib import Path

from common import find_runner, measure, print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, help="a folder of tasks")
    parser.add_argument("answers", type=Path, help="the folder of their kept answers")
    arguments = parser.parse_args()
    place = ["--directory", arguments.tasks, "--solutions", arguments.answers]
    with tempfile.TemporaryDirectory() as site:
        report = measure([find_runner(), "report", *place, "--output", site])
        replays = {path.name: path.stat().st_size for path in Path(site).glob("tasks/*.html")}
        total = sum(path.stat().st_size for path in Path(site).rglob("*.*"))
    largest = max(replays, key=lambda name: replays[name])
    print_table(
        ["Figure", "Value"],
        [
            ["Replays", len(replays)],
            ["Wall seconds", report.wall_seconds],
            ["CPU seconds", report.cpu_seconds],
            ["Peak memory, MB", round(report.peak_megabytes)],
            ["All files, MB", total / 1e6],
            [f"Largest replay ({largest}), MB", replays[largest] / 1e6],
        ],
    )


if __name__ == "__main__":
    main()
