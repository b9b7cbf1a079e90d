"""An improver: it moves each city to the place where it costs least. `relocate.py BEST`"""

import math
import sys
from pathlib import Path

from cities import read_cities


def main() -> None:
    cities = read_cities(sys.stdin.buffer.read())
    tour = [int(word) for word in Path(sys.argv[1]).read_text().split()]

    def detour(city: int, place: int) -> float:
        before, here, after = cities[tour[place - 1]], cities[city], cities[tour[place]]
        return math.dist(before, here) + math.dist(here, after) - math.dist(before, after)

    for city in range(len(cities) if len(cities) > 3 else 0):
        tour.remove(city)
        _, place = min((detour(city, place), place) for place in range(len(tour)))
        tour.insert(place, city)
    print(*tour)


if __name__ == "__main__":
    main()
