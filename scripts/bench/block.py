"""Times the block solver, and compares the judge with the organisers' checker.

python3 scripts/bench/block.py FOLDER [--checker lambda.js]
"""

import argparse
import random
import re
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import find_runner, measure, print_table

GENERATED_SIZES = [5, 10, 20, 50, 100, 200, 410, 1000, 2048]
GENERATED_SEEDS = 10
DAMAGED = 200
ACCEPTED = "Success!"

Point = tuple[int, int]
Case = tuple[Path, Path]


@dataclass
class Mine:
    outline: list[Point]
    start: Point
    boosters: list[tuple[str, Point]]
    obstacles: str = ""

    def text(self) -> str:
        boosters = ";".join(letter + written([square]) for letter, square in self.boosters)
        return "#".join([written(self.outline), written([self.start]), self.obstacles, boosters])


def written(squares: list[Point]) -> str:
    return ",".join(f"({x},{y})" for x, y in squares)


def points(text: str) -> list[Point]:
    return [(int(x), int(y)) for x, y in re.findall(r"\((\d+),(\d+)\)", text)]


def read_mine(text: str) -> Mine:
    outline, start, _, boosters = text.strip().split("#")
    placed = [(booster[0], points(booster)[0]) for booster in boosters.split(";")]
    return Mine(points(outline), points(start)[0], placed)


def shift_edge(mine: Mine, rng: random.Random) -> None:
    """The edges stay horizontal and vertical, so the mine may or may not stay valid."""
    first, distance = rng.randrange(len(mine.outline)), rng.choice([-9, -3, -2, -1, 1, 2, 3, 9])
    is_vertical = mine.outline[first][0] == mine.outline[first - 1][0]
    for index in (first - 1, first):
        x, y = mine.outline[index]
        mine.outline[index] = (x + distance, y) if is_vertical else (x, y + distance)


def shift_edges(mine: Mine, rng: random.Random) -> None:
    for _ in range(4):
        shift_edge(mine, rng)


def shift_mine(mine: Mine, rng: random.Random) -> None:
    dx, dy = rng.randint(-1, 1), rng.randint(0, 1)
    mine.outline = [(x + dx, y + dy) for x, y in mine.outline]


def change_vertices(mine: Mine, rng: random.Random) -> None:
    """Drops a vertex, repeats one, adds one halfway along an edge, or reverses the outline."""
    index = rng.randrange(len(mine.outline))
    (x, y), (last_x, last_y) = mine.outline[index], mine.outline[index - 1]
    halfway = ((x + last_x) // 2, (y + last_y) // 2)
    before, after = mine.outline[:index], mine.outline[index + 1 :]
    middles: list[list[Point]] = [[], [(x, y), (x, y)], [halfway, (x, y)]]
    mine.outline = rng.choice([*(before + it + after for it in middles), mine.outline[::-1]])


def move_start(mine: Mine, rng: random.Random) -> None:
    mine.start = rng.choice([rng.choice(mine.outline), mine.boosters[0][1]])


def change_booster(mine: Mine, rng: random.Random) -> None:
    """Moves a booster to a vertex or onto another booster, changes its letter, or drops it."""
    letter, square = mine.boosters.pop(rng.randrange(len(mine.boosters)))
    moved = [[(letter, rng.choice(mine.outline))], [(letter, mine.boosters[0][1])]]
    mine.boosters += rng.choice([*moved, [(rng.choice("BFLRCX"), square)], []])


def add_obstacle(mine: Mine, rng: random.Random) -> None:
    x, y = mine.start[0] + rng.randint(1, 3), mine.start[1]
    mine.obstacles = written([(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)])


def change_character(text: str, rng: random.Random) -> str:
    index = rng.choice([rng.randrange(len(text)), len(text)])
    return text[:index] + rng.choice(["", *" \n-0;,#"]) + text[index + rng.randrange(2) :]


def tighten(conditions: str, mine: Mine, rng: random.Random) -> str:
    """Moves the size or a bound on the vertices to where the mine just passes or just fails."""
    header, included, excluded = conditions.split("#")
    numbers, field = header.split(","), rng.choice([2, 3, 4])
    if field == 2:
        extent = max(max(axis) - min(axis) for axis in zip(*mine.outline, strict=True))
        limit = rng.choice([extent, extent * 10 // 9])
    else:
        limit = len(mine.outline)
    numbers[field] = str(limit + rng.randint(-1, 1))
    return "#".join([",".join(numbers), included, excluded])


DAMAGES: list[Callable[[Mine, random.Random], None]] = [
    shift_edge,
    shift_edges,
    shift_mine,
    change_vertices,
    move_start,
    change_booster,
    add_obstacle,
]


def damaged_cases(originals: list[Case], count: int, scratch: Path) -> list[Case]:
    """`count` damaged answers, then a quarter as many intact ones under tightened conditions."""
    rng, cases = random.Random(1), []
    for number in range(count + count // 4):
        task, answer = rng.choice(originals)
        conditions, original = task.read_text(), read_mine(answer.read_text()).text()
        text = original
        if number >= count:
            conditions = tighten(conditions, read_mine(text), rng)
        while text == original and number < count:
            mine, kind = read_mine(text), number % (len(DAMAGES) + 1)
            if kind < len(DAMAGES):
                DAMAGES[kind](mine, rng)
            text = mine.text() if kind < len(DAMAGES) else change_character(text, rng)
        cases.append((scratch / f"damaged-{number}.cond", scratch / f"damaged-{number}.desc"))
        cases[-1][0].write_text(conditions)
        cases[-1][1].write_text(text)
    return cases


def solve(
    runner: Path, name: str, puzzles: list[str], scratch: Path
) -> tuple[list[object], list[Case]]:
    """Solves and checks each puzzle. Returns a row of the table, and the files."""
    cases, runs = [], []
    for number, text in enumerate(puzzles):
        task, answer = scratch / f"{name}-{number}.cond", scratch / f"{name}-{number}.desc"
        task.write_text(text)
        runs.append(measure([runner, "solve", task]))
        answer.write_text(runs[-1].stdout)
        measure([runner, "check", task, answer])
        cases.append((task, answer))
    seconds = [run.cpu_seconds for run in runs]
    megabytes = round(max(run.peak_megabytes for run in runs))
    return [name, len(runs), statistics.median(seconds), max(seconds), megabytes], cases


def compare(runner: Path, checker: Path, groups: dict[str, list[Case]]) -> int:
    """Prints how the two judges rule on each group, and returns the number of disagreements."""
    driver, rows, disagreements = Path(__file__).with_name("block_checker.js"), [], 0
    causes: Counter[str] = Counter()
    for name, cases in groups.items():
        files = [file for case in cases for file in case]
        verdicts = measure(["node", driver, checker, *files]).stdout.splitlines()
        causes.update(verdicts)
        agreed = 0
        for case, verdict in zip(cases, verdicts, strict=True):
            ours = measure([runner, "check", *case], check=False)
            if (ours.code == 0) == (verdict == ACCEPTED):
                agreed += 1
            else:
                print(f"{case[1].name}: {verdict} against {ours.stdout}{ours.stderr}")
        rows.append([name, len(cases), verdicts.count(ACCEPTED), agreed])
        disagreements += len(cases) - agreed
    print_table(["Answers", "Count", "The checker accepts", "The judge agrees"], rows)
    print_table(["The checker's verdict", "Count"], causes.most_common())
    return disagreements


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds conditions.txt and answer-N.desc")
    parser.add_argument("--checker", type=Path, help="the organisers' lambda.js; needs Node")
    arguments = parser.parse_args()
    runner = find_runner()
    puzzles = (arguments.folder / "conditions.txt").read_text().split()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        row, solved = solve(runner, "official", puzzles, scratch)
        rows = [row]
        for size in GENERATED_SIZES:
            command = [runner, "generate", "block", "--size", size, "--seed"]
            texts = [measure([*command, seed]).stdout for seed in range(GENERATED_SEEDS)]
            rows.append(solve(runner, f"size {size}", texts, scratch)[0])
        print_table(["Puzzles", "Solved", "Median CPU s", "Most CPU s", "Peak MB"], rows)
        if arguments.checker is None:
            return
        references = []
        for text, (task, _) in zip(puzzles, solved, strict=True):
            answer = arguments.folder / f"answer-{int(text.split(',')[0]):03}.desc"
            references += [(task, answer)] if answer.exists() else []
        # The organisers' mines and the solver's differ in shape, so both are damaged.
        originals = references + solved[:: len(solved) // len(references)]
        changed = damaged_cases(originals, DAMAGED, scratch)
        groups = {
            "the solver's": solved,
            "the organisers'": references,
            "damaged": changed[:DAMAGED],
            "under tightened conditions": changed[DAMAGED:],
        }
        sys.exit(1 if compare(runner, arguments.checker, groups) else 0)


if __name__ == "__main__":
    main()
