#!/usr/bin/env python3
"""Kills two runners on one folder at random moments, and checks that no kept answer suffers.

Both save without pause, so that kills land inside commits: their solver shortens a long padded
route by a few steps at a time. Every fourth round, one of them runs the built-in solver instead.
The variable RUNNER names the binary; the default is `runner` on the PATH.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNNER = os.environ.get("RUNNER", "runner")
CORRIDOR = "(0,0),(6,0),(6,1),(0,1)#(0,0)##"
PADDING = 200_000


def lay_out(folder: Path) -> None:
    (folder / "padded").mkdir()
    for number in range(4):
        (folder / f"padded/{number}.desc").write_text(CORRIDOR)
        (folder / f"padded/{number}.sol").write_text("DDDD" + "Z" * PADDING)
        generate = [RUNNER, "generate", "wrappers", "--seed", str(number), "--size", "40"]
        (folder / f"mine-{number}.desc").write_bytes(subprocess.check_output(generate))


def kept_scores(folder: Path) -> dict[str, int]:
    command = [RUNNER, "scores", "--json", "--directory", str(folder)]
    scores = subprocess.run(command, capture_output=True, text=True, check=False)
    if scores.returncode != 0:
        sys.exit(f"a kept answer is invalid:\n{scores.stdout}{scores.stderr}")
    rows = map(json.loads, scores.stdout.splitlines())
    return {row["task"]: row["score"] for row in rows if row.get("score") is not None}


def watch(folder: Path, seconds: float, sizes: dict[Path, int], until_saved: bool = False) -> None:
    """A padded route only shrinks, so a file that grows is a worse answer laid over a better."""
    deadline, at_first = time.monotonic() + seconds, dict(sizes)
    while time.monotonic() < deadline and not (until_saved and sizes != at_first):
        for path, before in sizes.items():
            sizes[path] = path.stat().st_size
            if sizes[path] > before:
                sys.exit(f"{path.relative_to(folder)} grew from {before} to {sizes[path]} steps")
        time.sleep(0.002)


def play_round(folder: Path, scratch: str, built_in: bool, rng: random.Random) -> None:
    def shortening(steps: int) -> list[str]:
        return ["--solver", f"sh -c 'head -c $(($(wc -c < $0) - {steps})) $0' {{best}}"]

    # They name different roots, and must still share one lock.
    inner = ["--directory", str(folder / "padded"), *shortening(1)]
    outer = ["--only", "mine-*", "--minutes", "0.002"] if built_in else ["--only", "padded/*"]
    outer += ["--directory", str(folder), *([] if built_in else shortening(3))]
    night = [RUNNER, "--hours", "1", "--cores", "1", "--quiet"]
    environment = {**os.environ, "TMPDIR": scratch}
    runners = [subprocess.Popen(night + flags, env=environment) for flags in (inner, outer)]
    sizes = {path: path.stat().st_size for path in folder.glob("padded/*.sol")}
    try:
        # On a slow machine most kills would otherwise land before the first save.
        watch(folder, rng.choice([0, 30, 30, 30]), sizes, until_saved=True)
        for runner in rng.sample(runners, 2):
            watch(folder, rng.uniform(0, 0.15), sizes)
            runner.kill()
    finally:
        for runner in runners:
            runner.kill()
            runner.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="how often to kill the runners")
    parser.add_argument("--seed", type=int, default=1, help="for the moments of the kills")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryDirectory() as scratch:
        folder = Path(name)
        lay_out(folder)
        before, gains, cut_off = kept_scores(folder), 0, 0
        drafts: set[Path] = set()
        for number in range(1, arguments.rounds + 1):
            play_round(folder, scratch, number % 4 == 0, rng)
            after = kept_scores(folder)
            for task, score in before.items():
                if task not in after or after[task] > score:
                    sys.exit(f"round {number}: {task} went from {score} to {after.get(task)}")
            for damaged in folder.rglob("damaged-*.db"):
                sys.exit(f"round {number}: a kill has damaged a database: {damaged.name}")
            gains += after != before
            # A killed runner's draft stays for an hour, so only new ones count.
            new_drafts = set(folder.rglob(".runner-draft-*")) - drafts
            cut_off += bool(new_drafts)
            drafts |= new_drafts
            before = after
    if not gains:
        sys.exit("nothing was ever saved, so nothing was tested")
    print(
        f"{arguments.rounds} rounds, {gains} with gains, {cut_off} ended inside a write: "
        "every kept answer is valid, and none got worse"
    )


if __name__ == "__main__":
    main()
