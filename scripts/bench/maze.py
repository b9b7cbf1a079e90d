"""Times mazes and dungeons: 100 classic mazes, snakes of growing area, and large dungeons.

python3 scripts/bench/maze.py [--original FOLDER]
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import find_runner, measure, print_table

COPIES = 100
ROUNDS = 5
REPORTED_SECONDS = 22.0
# The original is slow, so it solves only this many copies, and its time is scaled up.
ORIGINAL_COPIES = 10
# The steps of the original program's own speed test, without the saving.
ORIGINAL = """
import sys, time
from main import Labyrinth
started = time.process_time()
for _ in range(int(sys.argv[1])):
    maze = Labyrinth()
    maze.marking_crossroads_as_dead()
    maze.all_branches_from_valid_crossroads()
    maze.get_coordinates_for_all_way()
    maze.from_coordinates_to_directions()
print(time.process_time() - started)
"""


def run_batch(runner: Path, maze: str) -> tuple[float, float, float]:
    """Seconds to read, solve and judge the copies; then the whole run's CPU and wall seconds."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(COPIES):
            Path(folder, f"{number}.maze").write_text(maze, encoding="utf-8")
        run = measure([runner, "--directory", folder, "--cores", 1, "--quiet"])
        exported = Path(folder, ".exported")
        measure([runner, "export", "last", "--directory", folder, "--output", exported])
        trials = [json.loads(line) for line in (exported / "trials.jsonl").read_text().splitlines()]
        assert len(list(Path(folder).glob("*.sol"))) == COPIES
    # Some trials also wait for the saving of earlier answers. The median leaves that out.
    solving = COPIES * median(trial["seconds"] for trial in trials)
    return solving, run.cpu_seconds, run.wall_seconds


def time_original(original: Path, maze: str, copies: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(original / "main.py", folder)
        Path(folder, "path.txt").write_text(maze, encoding="utf-8")
        seconds = measure([sys.executable, "-c", ORIGINAL, copies], cwd=Path(folder)).stdout
    return float(seconds) * COPIES / copies


def classic(runner: Path, maze: str, original: float) -> None:
    solving, cpu, wall = map(
        min, zip(*(run_batch(runner, maze) for _ in range(ROUNDS)), strict=True)
    )
    rows = [
        ("The original program", original),
        ("runner: read, solved and judged", solving),
        ("runner: the whole run with saving, CPU time", cpu),
        ("runner: the whole run with saving, wall time", wall),
    ]
    print_table(
        [f"{COPIES} mazes", "Milliseconds", "Times as fast"],
        [[name, f"{1000 * time:.1f}", round(original / time)] for name, time in rows],
    )


def write_snake(path: Path, side: int) -> None:
    """One corridor that winds through every other row."""
    wall = "#" * (side - 2)
    rows = [f"# {wall}", f"#{' ' * (side - 2)}#", f"{wall} #", f"#{' ' * (side - 2)}#"]
    with path.open("w") as file:
        file.write(f"#S{wall}\n")
        file.writelines(rows[y % 4] + "\n" for y in range(1, side - 1))
        file.write(f"#E{wall}\n")


def growth(runner: Path, folder: Path) -> None:
    tasks = []
    for side in (1001, 2001, 4001):
        tasks.append((f"Snake, {side} x {side}", side, folder / f"{side}.maze"))
        write_snake(tasks[-1][2], side)
    for side in (50, 1000):
        tasks.append((f"Dungeon, {side} x {side}", side, folder / f"{side}.dungeon"))
        text = measure([runner, "generate", "dungeon", "--seed", 1, "--size", side]).stdout
        tasks[-1][2].write_text(text)
    rows = []
    for name, side, task in tasks:
        solved = measure([runner, "solve", task, "--output", folder / "answer"])
        per_square = round(1e9 * solved.cpu_seconds / side**2)
        rows.append([name, solved.cpu_seconds, per_square, round(solved.peak_megabytes)])
    print_table(["Task", "CPU seconds", "Nanoseconds a square", "Peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--original", type=Path, help="a copy of Ziga12341/labyrinth, to time it")
    arguments = parser.parse_args()
    runner = find_runner()
    if arguments.original:
        maze = (arguments.original / "path.txt").read_text(encoding="utf-8")
        original = time_original(arguments.original, maze, ORIGINAL_COPIES)
    else:
        maze = measure([runner, "generate", "maze", "--seed", 1]).stdout
        original = REPORTED_SECONDS
    classic(runner, maze, original)
    with tempfile.TemporaryDirectory() as folder:
        growth(runner, Path(folder))


if __name__ == "__main__":
    main()
