"""A constructor: from a random city, it always goes on to the nearest one. `nearest.py SEED`"""

import math
import random
import sys

from cities import read_cities


def main() -> None:
    cities = read_cities(sys.stdin.buffer.read())
    left = list(range(len(cities)))
    tour = [left.pop(random.Random(int(sys.argv[1])).randrange(len(left)))]
    while left:
        tour.append(min(left, key=lambda city: math.dist(cities[tour[-1]], cities[city])))
        left.remove(tour[-1])
    print(*tour)


if __name__ == "__main__":
    main()
