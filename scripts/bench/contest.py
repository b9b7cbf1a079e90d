"""Measures what a run costs beside pahcer, and how true its times and memory figures are.

    python3 scripts/bench/contest.py --pahcer PATH [PART...]

It needs a C compiler and a quiet machine, and takes about two minutes. Both tools run the same
instant solver and the same judge on each task, on the same number of cores.
"""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import Measurement, find_runner, measure, print_table

# Its answer is as long as a contest's, and scores what the variable SCORE says.
SOLVER = r"""
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    int count;
    if (scanf("%d", &count) != 1) return 1;
    fprintf(stderr, "%d rows\n", count);
    printf("%s\n", getenv("SCORE"));
    for (int row = 0; row < count; row++) printf("%d %d %d %d\n", row, row, row + 1, row + 1);
}
"""
JUDGE = r"""
#include <stdio.h>
int main(int count, char **words) {
    FILE *task = fopen(words[1], "r"), *answer = fopen(words[2], "r");
    int rows, score, number;
    if (count != 3 || fscanf(task, "%d", &rows) != 1 || fscanf(answer, "%d", &score) != 1) return 1;
    for (rows *= 4; fscanf(answer, "%d", &number) == 1;) rows--;
    printf("Score = %d\n", rows ? 0 : score);
}
"""
# Holds the memory for the time that its task names, and reports what it measured itself.
MEASURED = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}
int main(void) {
    double began = now(), seconds;
    long megabytes, peak = 0;
    char line[200];
    if (scanf("%lf %ld", &seconds, &megabytes) != 2) return 1;
    volatile char *memory = malloc(megabytes << 20);
    for (long at = 0; at < megabytes << 20; at += 4096) memory[at] = 1;
    while (now() - began < seconds) {}
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &peak);
    free((void *)memory);
    puts("done");
    fprintf(stderr, "[DATA] kb = %ld\n[DATA] seconds = %f\nScore = 1\n", peak, now() - began);
}
"""
RUNNER_CONFIG = """
directory = "in"
solutions = "best"
[kind.bench]
tasks = "*.txt"
solver = "./solver"
score = 'Score = (\\d+)'
invalid = 'Score = 0\\b'
goal = "max"
seconds = 10
"""
PAHCER_CONFIG = """
[general]
version = "{version}"
[problem]
problem_name = "bench"
objective = "Max"
score_regex = 'Score = (?P<score>\\d+)'
[test]
start_seed = 0
end_seed = {tasks}
threads = {cores}
out_dir = "./pahcer"
compile_steps = []
[[test.test_steps]]
program = "./solver"
args = []
stdin = "in/{{SEED04}}.txt"
stdout = "out/{{SEED04}}.txt"
stderr = "err/{{SEED04}}.txt"
measure_time = true
[[test.test_steps]]
program = "./judge"
args = ["in/{{SEED04}}.txt", "out/{{SEED04}}.txt"]
measure_time = false
"""
# The runs of one folder in their order, with what each one's answers score.
RUNS = {"the first": 100, "all answers worse": 50, "the same as the best": 100, "all better": 200}


def contest(folder: Path, programs: dict[str, str], tasks: list[str], keys: str = "") -> Path:
    (folder / "in").mkdir(parents=True)
    for name, code in programs.items():
        measure(["cc", "-O2", "-x", "c", "-o", folder / name, "-"], stdin=code)
    for number, text in enumerate(tasks):
        (folder / "in" / f"{number:04}.txt").write_text(text)
    (folder / "runner.toml").write_text(RUNNER_CONFIG + keys)
    return folder


def overhead(runner: Path, scratch: Path, arguments: argparse.Namespace) -> None:
    if arguments.pahcer is None:
        sys.exit("the part `overhead` needs --pahcer")
    pahcer, tasks, cores = arguments.pahcer.resolve(), arguments.tasks, arguments.cores
    version = measure([pahcer, "--version"]).stdout.split()[-1]
    commands = {"runner": [runner, "--cores", cores], "pahcer": [pahcer, "run"]}
    accepted = {"runner": rf"\b{tasks} accepted", "pahcer": rf"Accepted\s*: {tasks} /"}
    taken: dict[tuple[str, str], list[Measurement]] = {}
    for turn in range(arguments.rounds):
        programs, key = {"solver": SOLVER, "judge": JUDGE}, 'judge = "./judge {task} {answer}"'
        folder = contest(scratch / str(turn), programs, ["100\n" + "1 2 3\n" * 100] * tasks, key)
        config = PAHCER_CONFIG.format(version=version, tasks=tasks, cores=cores)
        (folder / "pahcer_config.toml").write_text(config)
        for run, score in RUNS.items():
            os.environ["SCORE"] = str(score)
            for tool in sorted(commands, reverse=turn % 2 == 1):
                # Neither pays for what the other has left unwritten.
                os.sync()
                result = measure(commands[tool], cwd=folder)
                if not re.search(accepted[tool], result.stdout):
                    sys.exit(f"{tool} has not accepted every answer:\n{result.stdout[-2000:]}")
                taken.setdefault((run, tool), []).append(result)
    rows = []
    for run in RUNS:
        own, peer = (statistics.median(it.wall_seconds for it in taken[run, t]) for t in commands)
        cpu = [statistics.median(it.cpu_seconds for it in taken[run, tool]) for tool in commands]
        rows.append([run, own, peer, own / peer, *cpu])
    print(f"{tasks} tasks on {cores} cores, the median of {arguments.rounds}, in seconds:")
    print_table(["run", "runner", f"pahcer {version}", "ratio", "runner CPU", "pahcer CPU"], rows)


def accuracy(runner: Path, scratch: Path, arguments: argparse.Namespace) -> None:
    cases = [(0, 0), (0.01, 2), (0.1, 30), (1, 500)]
    tasks = [f"{seconds} {megabytes}\n" for seconds, megabytes in cases]
    folder = contest(scratch, {"solver": MEASURED}, tasks)
    measure([runner, "--cores", 1, "--repeat", 10], cwd=folder)
    measure([runner, "export", "last", "--output", "exported"], cwd=folder)
    lines = list(map(json.loads, (folder / "exported" / "trials.jsonl").read_text().splitlines()))
    rows = []
    for number, (seconds, megabytes) in enumerate(cases):
        trials = [line for line in lines if line["task"] == f"{number:04}.txt"]
        late = [1000 * (it["solver_seconds"] - float(it["data"]["seconds"])) for it in trials]
        off = [it["memory_mb"] * 1024 / int(it["data"]["kb"]) - 1 for it in trials]
        times = [statistics.median(late), max(late, key=abs), 5 + 20.0 * seconds]
        rows.append([f"{seconds} s, {megabytes} MB", *times, f"{max(off, key=abs):+.1%}"])
    print("What is reported, less what the solver measured itself, over 10 runs:")
    print_table(["solver", "median ms", "worst ms", "allowed ms", "worst memory"], rows)


PARTS: dict[str, Callable[[Path, Path, argparse.Namespace], None]] = {
    "overhead": overhead,
    "accuracy": accuracy,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=" or ".join(PARTS))
    parser.add_argument("--pahcer", type=Path, help="the pahcer executable")
    parser.add_argument("--tasks", type=int, default=1000, help="in each timed run")
    parser.add_argument("--cores", type=int, default=os.cpu_count(), help="for both tools")
    parser.add_argument("--rounds", type=int, default=5, help="timed runs, for a median")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    runner = find_runner()
    for name in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](runner, Path(scratch), arguments)


if __name__ == "__main__":
    main()
