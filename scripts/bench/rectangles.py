"""Times the rectangles counter on a folder of boards, beside the peers' recorded times."""

import argparse
import csv
import sys
from pathlib import Path

from common import find_runner, measure, print_table

PUBLIC_PEERS = ("uel", "mikulas", "dlx", "ganak")
TRIALS = ("own_split", "own_sweep")
TARGET_SECONDS = 2.0
# A peer's time below this is mostly the start of a process.
COMPARABLE_SECONDS = 0.1


def read_table(path: Path) -> dict[str, dict[str, str]]:
    with path.open(newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def fastest(times: dict[str, str], peers: tuple[str, ...]) -> tuple[float, str] | None:
    """The best time and its peer, among those that finished."""
    finished = ((float(times[peer]), peer) for peer in peers if times[peer][0].isdigit())
    return min(finished, default=None)


def describe(best: tuple[float, str] | None) -> str:
    return f"{best[0]:.3f} ({best[1]})" if best else "none finished"


def time_known_boards(runner: Path, folder: Path) -> list[str]:
    """Prints the figures, and gives the targets that were missed."""
    peers = read_table(folder / "peers.tsv")
    rows, others, misses = [], [], []
    for name, expected in read_table(folder / "expected.tsv").items():
        if expected["outcome"] == "unknown":
            continue
        run = measure([runner, "solve", "--progtest", folder / name], check=False)
        if run.stdout != expected["stdout"].replace("\\n", "\n"):
            misses.append(f"{name}: wrong output")
        if run.cpu_seconds >= TARGET_SECONDS:
            misses.append(f"{name}: not under {TARGET_SECONDS} s")
        best = fastest(peers[name], PUBLIC_PEERS + TRIALS)
        if best and COMPARABLE_SECONDS < best[0] < run.cpu_seconds:
            misses.append(f"{name}: slower than {best[1]}")
        if name.startswith("hard-"):
            beside = (describe(fastest(peers[name], group)) for group in (PUBLIC_PEERS, TRIALS))
            rows.append([Path(name).stem, run.cpu_seconds, round(run.peak_megabytes), *beside])
        else:
            others.append(run.cpu_seconds)
    print_table(["Board", "CPU s", "Peak MB", "Best public solver", "Best trial method"], rows)
    print(f"The slowest of the other {len(others)} boards took {max(others):.3f} s.\n")
    return misses


def try_open_boards(runner: Path, folder: Path, minutes: float) -> None:
    rows = []
    for board in sorted(folder.glob("open-*")):
        run = measure([runner, "solve", board, "--minutes", minutes])
        rows.append([board.stem, run.cpu_seconds, round(run.peak_megabytes), run.stdout.strip()])
    print_table(["Board", "CPU s", "Peak MB", "Result"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the boards, expected.tsv and peers.tsv")
    parser.add_argument("--open", type=float, metavar="MINUTES", help="also try each open-* board")
    arguments = parser.parse_args()
    runner = find_runner()
    misses = time_known_boards(runner, arguments.folder)
    if arguments.open:
        try_open_boards(runner, arguments.folder, arguments.open)
    if misses:
        sys.exit("\n".join(misses))
    print("Every output is right and every target is met.")


if __name__ == "__main__":
    main()
