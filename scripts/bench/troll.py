"""Plays every troll map in a folder's maps.txt, and prints the turns and the time taken.

python3 scripts/bench/troll.py FOLDER
"""

import argparse
import csv
import statistics
import tempfile
from pathlib import Path

from common import find_runner, measure, print_table


def play(runner: Path, text: str) -> tuple[int, float]:
    """The judged turns of one game, and the CPU seconds of the process that played it."""
    with tempfile.TemporaryDirectory() as folder:
        task, answer = Path(folder, "map.troll"), Path(folder, "map.sol")
        task.write_text(text)
        solved = measure([runner, "solve", task, "--output", answer])
        verdict = measure([runner, "check", task, answer]).stdout
    return int(verdict.split()[1]), solved.cpu_seconds


def summarise(player: str, turns: list[int]) -> list[object]:
    mean, median = statistics.mean(turns), statistics.median(turns)
    return [player, len(turns), f"{mean:.1f}", f"{median:.0f}", max(turns)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds maps.txt and best-public.csv")
    arguments = parser.parse_args()
    runner = find_runner()
    maps = (arguments.folder / "maps.txt").read_text().strip().split("\n\n")
    with (arguments.folder / "best-public.csv").open(newline="") as table:
        public_by_map = {row["map"]: int(row["turns"]) for row in csv.DictReader(table)}

    games = [play(runner, text) for text in maps]
    ours, seconds = [game[0] for game in games], [game[1] for game in games]
    public = [public_by_map[text.split()[1]] for text in maps]
    print_table(
        ["Player", "Maps won", "Mean turns", "Median", "Most"],
        [summarise("runner", ours), summarise("best public brain", public)],
    )
    fewer = sum(mine < theirs for mine, theirs in zip(ours, public, strict=True))
    print(f"Fewer turns than the public brain on {fewer} of {len(maps)} maps.")
    print(f"CPU seconds a game: mean {statistics.mean(seconds):.3f}, most {max(seconds):.3f}.")


if __name__ == "__main__":
    main()
