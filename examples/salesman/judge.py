"""Scores a round trip: `judge.py TASK ANSWER`.

A task has one city per line, as `x y`. An answer names each city once, counting from 0.
"""

import math
import sys
from pathlib import Path


def main() -> None:
    task, answer = (Path(name).read_text(encoding="utf-8-sig") for name in sys.argv[1:3])
    cities = [[float(word) for word in line.split()] for line in task.splitlines() if line.strip()]
    if sorted(answer.split()) != sorted(str(city) for city in range(len(cities))):
        sys.exit(f"expected each of the cities 0 to {len(cities) - 1} once")
    tour = [cities[int(word)] for word in answer.split()]
    length = sum(math.dist(tour[place - 1], tour[place]) for place in range(len(tour)))
    print(f"Length = {length:.3f}")


if __name__ == "__main__":
    main()
