"""Reads a task: one city per line, as `x y`."""


def read_cities(task: bytes) -> list[list[float]]:
    lines = task.decode("utf-8-sig").splitlines()
    return [[float(word) for word in line.split()] for line in lines if line.strip()]
