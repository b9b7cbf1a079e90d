"""Times the dashboard on a long history, and measures what it takes from a run. Linux only.

python3 scripts/bench/dashboard.py [RUNNER] [--tasks 2000] [--runs 200] [--seconds 20] [--rounds 2]
    [--total relative] [--keep FOLDER] [--watch "page=task&task=00007.txt"]

The last run is real, and the earlier ones are copies of it with lower scores. The pages are opened
in Chromium, which needs `npm ci` in tests/pages. With `--rounds 0` it only times the views.
"""

import argparse
import json
import os
import random
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from common import ROOT, find_runner, measure, print_table

CONFIG = """directory = "in"
solutions = "best"
[kind.bench]
tasks = "*.txt"
solver = "sh solver.sh"
judge = "cat {answer}"
score = '(\\d+)'
goal = "max"
features = "N M"
total = "FORMULA"
params = { WORK = 0, GAIN = 0 }
"""
SOLVER = """read n m
i=0; while [ $i -lt $WORK ]; do i=$((i + 1)); done
echo "[DATA] steps = $((n * m))" >&2
echo $((1000000 + 1000 * n + GAIN))
"""
# Of the solver's loop: about a quarter of a second.
WORK = 200_000
CORES = len(os.sched_getaffinity(0))


def make_history(runner: Path, folder: Path, tasks: int, runs: int) -> None:
    (folder / "in").mkdir(parents=True)
    for number in range(tasks):
        (folder / "in" / f"{number:05}.txt").write_text(f"{10 + number} {number % 7}\n")
    (folder / "solver.sh").write_text(SOLVER)
    (folder / "runner.toml").write_text(CONFIG.replace("FORMULA", "relative"))
    measure([runner, "--name", f"run-{runs - 1}", "--quiet"], cwd=folder)
    rng = random.Random(1)
    with closing(sqlite3.connect(folder / "best" / ".runner" / "store.db")) as store, store:
        started, text, ending = store.execute(
            "SELECT started, settings, ending FROM runs"
        ).fetchone()
        real = json.loads(text)
        trials = [json.loads(row[0]) for row in store.execute("SELECT record FROM trials")]
        kept: dict[str, int] = {}
        for number in range(runs - 1):
            name, earlier = f"run-{number}", runs - number
            began = datetime.fromisoformat(real["started"]) - timedelta(minutes=earlier)
            settings = real | {"id": name, "name": name, "started": began.isoformat()}
            store.execute(
                "INSERT INTO runs (id, started, settings, ending) VALUES (?, ?, ?, ?)",
                (name, started - 60_000_000 * earlier, json.dumps(settings), ending),
            )
            for place, trial in enumerate(trials):
                task = trial["task"]
                own = int(trial["own"] * (1 - 0.1 * earlier / runs - 0.02 * rng.random()))
                start, kept[task] = kept.get(task), max(own, kept.get(task, 0))
                record = trial | {"start": start, "own": own, "kept": kept[task]}
                store.execute(
                    "INSERT INTO trials (run, task, number, record) VALUES (?, ?, ?, ?)",
                    (name, task, place + 1, json.dumps(record)),
                )
        store.executemany(
            "UPDATE trials SET record = json_set(record, '$.start', ?) WHERE run = ? AND task = ?",
            [(score, real["id"], task) for task, score in kept.items()],
        )


class Program:
    """A child that answers in lines."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def read(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().strip()

    def send(self, **request: str) -> None:
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def cpu_seconds(self) -> float:
        """Its own, and that of its descendants."""
        ticks, waiting = 0, [str(self.process.pid)]
        while waiting:
            folder = Path("/proc", waiting.pop())
            try:
                ticks += sum(map(int, (folder / "stat").read_text().rsplit(")")[-1].split()[11:15]))
                for children in folder.glob("task/*/children"):
                    waiting += children.read_text().split()
            except OSError:
                continue
        return ticks / os.sysconf("SC_CLK_TCK")


@contextmanager
def started(*command: object, cwd: Path) -> Iterator[Program]:
    words, pipe = [str(word) for word in command], subprocess.PIPE
    with subprocess.Popen(words, cwd=cwd, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield Program(process)
        finally:
            process.terminate()


def open_page(browser: Program, address: str) -> float:
    browser.send(open=address)
    return float(browser.read())


def time_views(browser: Program, url: str, runs: int) -> None:
    older = max(0, (runs - 1) // 20)
    views = [
        ("Overview", "overview", ""),
        ("Runs", "runs", "page=runs"),
        ("The oldest runs", f"runs&&{older}", f"page=runs&older={older}"),
        ("Compare", "compare&&run-1&run-0", "page=compare&run=run-1&against=run-0"),
        ("Tasks", "tasks", "page=tasks"),
        ("A task", "task&00007.txt", "page=task&task=00007.txt"),
    ]
    rows = []
    for name, words, choices in views:
        seconds = open_page(browser, f"{url}#{choices}")
        began = time.perf_counter()
        with build_opener(ProxyHandler({})).open(f"{url}view?{words}") as reply:
            size = len(reply.read())
        rows.append([name, seconds, time.perf_counter() - began, size // 1000])
    print_table(["View", "Seconds until it is drawn", "Its data again, seconds", "kB"], rows)


def time_news(runner: Path, folder: Path, browser: Program, url: str) -> None:
    """From the end of a try that finds a new best, until an open page shows its score."""

    def worst_delay(choices: str) -> float:
        open_page(browser, f"{url}#{choices}")
        delays = []
        for _ in range(3):
            gain = int(time.time() * 10) % 10**9
            browser.send(wait=f"{1010000 + gain:,}")
            measure([runner, "try", "00000.txt", "--set", f"GAIN={gain}", "--json"], cwd=folder)
            began = time.perf_counter()
            browser.read()
            delays.append(time.perf_counter() - began)
            time.sleep(random.random())
        return max(delays)

    task = "page=task&task=00000.txt"
    rows = [["Tasks", worst_delay("page=tasks")], ["A task", worst_delay(task)]]
    idle = ["--only", "00001.txt", "--solver", "sleep 600", "--minutes", 10, "--quiet"]
    with started(runner, *idle, cwd=folder):
        rows.append(["A task, while another run is live", worst_delay(task)])
    print_table(["A new result shows on", "Seconds, the worst of three"], rows)


def time_runs(
    runner: Path, folder: Path, watchers: list[Program], url: str, seconds: float, rounds: int
) -> None:
    """Runs that gain on every task and fill all cores, with a page open and without one in turn."""
    tasks, browser = int(4 * seconds * CORES), watchers[-1]
    walls: dict[bool, list[float]] = {False: [], True: []}
    shares = []
    for is_open in [False, True, True, False] * (rounds // 2) + [False, True] * (rounds % 2):
        open_page(browser, url if is_open else "about:blank")
        time.sleep(1)
        gain = int(time.time() * 10) % 10**9
        flags = ["--range", f"0..{tasks}", "--set", f"WORK={WORK}", "--set", f"GAIN={gain}"]
        before = [watcher.cpu_seconds() for watcher in watchers]
        wall = measure([runner, *flags, "--cores", CORES, "--quiet"], cwd=folder).wall_seconds
        walls[is_open].append(wall)
        if is_open:
            used = zip(watchers, before, strict=True)
            shares.append([100 * (it.cpu_seconds() - then) / wall / CORES for it, then in used])
    alone, watched = (statistics.mean(walls[is_open]) for is_open in [False, True])
    server, chromium = (statistics.mean(column) for column in zip(*shares, strict=True))
    print_table(
        [f"A run on {CORES} cores", "Value"],
        [
            ["Seconds alone", " ".join(f"{wall:.2f}" for wall in walls[False])],
            ["Seconds with the page open", " ".join(f"{wall:.2f}" for wall in walls[True])],
            ["Slower by, %", 100 * (watched / alone - 1)],
            ["The server's part of the CPU time, %", server],
            ["Chromium's part, %", chromium],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", type=Path, nargs="?", help="default: a fresh release build")
    parser.add_argument("--tasks", type=int, default=2000, help="the tasks of each run")
    parser.add_argument("--runs", type=int, default=200, help="the runs in the history")
    parser.add_argument("--seconds", type=float, default=20, help="of each timed run, roughly")
    parser.add_argument("--rounds", type=int, default=2, help="of timed runs, two in each")
    totals = ["relative", "sum", "rank"]
    parser.add_argument("--total", default="relative", choices=totals, help="the key `total`")
    parser.add_argument("--keep", type=Path, help="make the history here, or use the one here")
    parser.add_argument(
        "--watch", default="", help="after # in the address that timed runs have open"
    )
    arguments = parser.parse_args()
    runner = arguments.runner.resolve() if arguments.runner else find_runner()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        if not (folder / "in").exists():
            make_history(runner, folder, arguments.tasks, arguments.runs)
        (folder / "runner.toml").write_text(CONFIG.replace("FORMULA", arguments.total))
        with started("node", "timing.js", cwd=ROOT / "tests" / "pages") as browser:
            open_page(browser, "about:blank")
            began = time.perf_counter()
            with started(runner, "dashboard", "--json", cwd=folder) as server:
                url = json.loads(server.read())["url"]
                status = Path(f"/proc/{server.process.pid}/status").read_text()
                peak = int(status.split("VmHWM:")[1].split()[0]) // 1024
                print(f"It starts in {time.perf_counter() - began:.2f} s, with {peak} MB.\n")
                time_views(browser, url, arguments.runs)
                time_news(runner, folder, browser, url)
                if arguments.rounds:
                    watchers, page = [server, browser], f"{url}#{arguments.watch}"
                    time_runs(runner, folder, watchers, page, arguments.seconds, arguments.rounds)


if __name__ == "__main__":
    main()
