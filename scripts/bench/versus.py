"""Races two builds of `runner` on worker-wrappers tasks, each from nothing on one core."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import measure
from records import GROUPS, Record

# The sizes of the generated mines. Their seeds are kept for this race, and nothing is tuned on them.
GENERATED_SIZES = [30, 40, 50, 70, 100, 100, 140, 200, 200, 280, 400, 400]
FIRST_GENERATED_SEED = 9000
WORK_PER_SECOND = 1_000_000


@dataclass(frozen=True)
class Case:
    """One row of the race."""

    title: str
    tasks: Sequence[Path]
    seconds: float
    older_seconds: float

    def scaled(self, factor: float) -> "Case":
        title = self.title if factor == 1 else f"{self.title}, with {factor:g} of that limit"
        return Case(title, self.tasks, factor * self.seconds, factor * self.older_seconds)


@dataclass(frozen=True)
class Result:
    time: int
    cpu_seconds: float


def cases(records: list[Record], tasks: Path, older: Path, scratch: Path) -> dict[str, Case]:
    panel = [tasks / it.task for it in records if it.is_on_panel]
    by_size = sorted((it for it in records if it.is_on_panel), key=lambda it: it.cells)
    all_sizes = [tasks / it.task for it in by_size[2::3]]
    several = [tasks / it.task for it in records if it.number in GROUPS["221-300"]]
    alone = [task for task in panel if task not in several]
    with_clones = [Path(shutil.copy(task, scratch)) for task in panel]
    for task in with_clones:
        task.with_suffix(".buy").write_text("CC")
    generated = []
    for seed, size in enumerate(GENERATED_SIZES, FIRST_GENERATED_SEED):
        generated.append(scratch / f"generated-{seed}.desc")
        mine = measure([older, "generate", "wrappers", "--seed", seed, "--size", size])
        generated[-1].write_text(mine.stdout)
    return {
        "1s": Case("The panel at 1 s", panel, 1, 1),
        "10s": Case("The panel at 10 s", panel, 10, 10),
        "60s": Case("The panel at 60 s", panel, 60, 60),
        "alone": Case("The panel's tasks without clones at 10 s", alone, 10, 10),
        "several": Case("Tasks 221-300, which have clones, at 10 s", several, 10, 10),
        "clones": Case("The panel at 10 s, with two clones bought", with_clones, 10, 10),
        "quarter": Case("The panel at 2.5 s, against its 10 s", panel, 2.5, 10),
        "5min": Case("Ten tasks of all sizes at 5 minutes", all_sizes, 300, 300),
        "generated": Case("Generated mines at 10 s", generated, 10, 10),
    }


@dataclass(frozen=True)
class Race:
    runner: Path
    older: Path
    seed: int
    # Limits work in place of time, for a busy machine. Such runs repeat exactly, so a folder can
    # remember them.
    by_work: bool
    cache: Path | None

    def pairs(self, case: Case) -> list[tuple[Result, Result]]:
        """The older build's result and ours on each task. By time, the two run side by side."""
        with ThreadPoolExecutor(1 if self.by_work else 2) as pool:
            sides = [self.older, self.runner], [case.older_seconds, case.seconds]
            results = (pool.map(partial(self.solve, task), *sides) for task in case.tasks)
            return [(older, ours) for older, ours in results]

    def solve(self, task: Path, binary: Path, seconds: float) -> Result:
        work = ["--work", round(seconds * WORK_PER_SECOND)]
        options = [*(work if self.by_work else ["--minutes", seconds / 60]), "--seed", self.seed]
        if not (self.by_work and self.cache):
            return solve(task, binary, options)
        inputs = [path for path in (binary, task, task.with_suffix(".buy")) if path.exists()]
        key = hashlib.sha256(b"".join([*map(Path.read_bytes, inputs), repr(options).encode()]))
        entry = self.cache / f"{key.hexdigest()}.json"
        if not entry.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            entry.write_text(json.dumps(vars(solve(task, binary, options))))
        return Result(**json.loads(entry.read_text()))


def solve(task: Path, binary: Path, options: Sequence[object]) -> Result:
    with tempfile.TemporaryDirectory() as answers:
        place = ["--problem-file", task, "--solutions", answers]
        ran = measure([binary, *place, *options, "--cores", 1, "--json"])
    lines = map(json.loads, ran.stdout.splitlines())
    return Result(min(line["score"] for line in lines if line.get("score")), ran.cpu_seconds)
