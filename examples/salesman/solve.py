"""Shortens a round trip by annealing: reads the cities, and writes the order of the visits."""

import argparse
import math
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from cities import read_cities


def anneal(cities: list[list[float]], tour: list[int], seconds: float) -> Iterator[list[int]]:
    """Reverses stretches, accepting a longer tour ever more rarely. Yields each new best."""
    yield tour
    between = [[math.dist(one, other) for other in cities] for one in cities]
    usual_step = sum(min(filter(None, row), default=0) for row in between) / len(cities)
    gain, best_gain = 0.0, 0.0
    started, enough = time.monotonic(), len(tour) ** 2
    for sweep in range(enough if len(tour) > 3 and seconds > 0 else 0):
        progress = max(sweep / enough, (time.monotonic() - started) / seconds)
        if progress >= 1:
            break
        temperature = 0.5 * usual_step * (1 - progress)
        for _ in range(1000):
            start, end = sorted(random.sample(range(len(tour)), 2))
            a, b, c, d = tour[start - 1], tour[start], tour[end - 1], tour[end]
            saved = between[a][b] + between[c][d] - between[a][c] - between[b][d]
            if end - start > 1 and saved > -temperature * random.expovariate(1):
                tour[start:end] = reversed(tour[start:end])
                gain += saved
        if gain > best_gain:
            best_gain = gain
            yield tour


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("best", type=Path, help="the tour to start from; may be empty")
    parser.add_argument("answer", type=Path)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--seed", type=int, required=True)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    cities = read_cities(sys.stdin.buffer.read())
    tour = [int(word) for word in arguments.best.read_text().split()] or list(range(len(cities)))
    # The limit may strike at any moment, and a rename never leaves half an answer.
    draft = arguments.answer.with_suffix(".draft")
    for best in anneal(cities, tour, 0.95 * arguments.seconds):
        draft.write_text(" ".join(map(str, best)) + "\n")
        draft.replace(arguments.answer)


if __name__ == "__main__":
    main()
