#!/usr/bin/env python3
"""Confirms that the store's model test fails when any guarantee of docs/store.md is broken.

    scripts/break_invariants.py

A copy of the source gets a fault for each guarantee, which the variable BROKEN switches on, so
that one build serves for all. The tests must pass with no fault, and fail with each.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Fault:
    description: str
    # A file under src/store, a text in it, and its replacement. There, BROKEN stands for the
    # switch and OLD for the text.
    edits: tuple[tuple[str, str, str], ...]


FAULTS = {
    1: Fault(
        "a damaged database stops an answer from being saved",
        (
            ("database/file.rs", "is_err_and(is_damage) &&", "OLD !BROKEN &&"),
            (
                "answers/save.rs",
                "if !self.replace(",
                "if BROKEN && !is_archived { return Ok(Some(offered)); } OLD",
            ),
        ),
    ),
    2: Fault(
        "a file that is found in a slot is not archived",
        (("answers/review.rs", "if !file.is_own ||", "if BROKEN { return; } OLD"),),
    ),
    3: Fault(
        "a cached score replaces an answer",
        (("answers/review.rs", "cached.filter(|_|", "OLD !BROKEN &&"),),
    ),
    4: Fault(
        "the best is chosen from the file and the new answer alone",
        (
            (
                "answers/save.rs",
                "let best = review.best()?;",
                "OLD let best = if BROKEN && best != new { review.seen.file } else { best };",
            ),
        ),
    ),
    5: Fault(
        "pruning keeps the best under one goal only",
        (
            (
                "database/prune.rs",
                "execute(DELETE_ANSWERS",
                'execute(&DELETE_ANSWERS.replacen("score DESC", "score", usize::from(BROKEN))',
            ),
        ),
    ),
    6: Fault(
        "without a judge, an answer whose score is unknown is replaced",
        (("answers/review.rs", "matches!(self.kept(), Kept::Unscored(_))", "!BROKEN && OLD"),),
    ),
    7: Fault(
        "the last merge decides whether an answer is withdrawn",
        (
            (
                "database/copy.rs",
                "Ok(to.prepare_cached(",
                'let sql = sql.replacen("< withdrawn", "< 2", usize::from(BROKEN)); OLD',
            ),
        ),
    ),
}


def add_faults(store: Path) -> None:
    for number, fault in FAULTS.items():
        switch = f'std::env::var("BROKEN").is_ok_and(|it| it == "{number}")'
        for name, old, new in fault.edits:
            text = (store / name).read_text()
            if text.count(old) != 1:
                sys.exit(f"src/store/{name}: expected exactly one `{old}`; update fault {number}")
            faulty = new.replace("BROKEN", switch).replace("OLD", old)
            (store / name).write_text(text.replace(old, faulty))


def build_tests(copy: Path) -> Path:
    target = os.environ.get("CARGO_TARGET_DIR", ROOT / "target")
    command = ["cargo", "--config", "profile.dev.package.runner.opt-level=0", "test", "--lib"]
    command += ["--no-run", "--message-format=json-render-diagnostics", f"--target-dir={target}"]
    built = subprocess.run(command, cwd=copy, stdout=subprocess.PIPE, text=True, check=True)
    programs = (json.loads(line).get("executable") for line in built.stdout.splitlines())
    return Path(next(program for program in programs if program))


def failing_tests(tests: Path, copy: Path, broken: int) -> list[str]:
    variables = os.environ | {"BROKEN": str(broken), "PROPTEST_MAX_SHRINK_ITERS": "0"}
    ran = subprocess.run(
        [tests, "store::answers"],
        cwd=copy,
        env=variables,
        capture_output=True,
        text=True,
        check=False,
    )
    if not re.search(r"^running [1-9]", ran.stdout, re.MULTILINE):
        sys.exit(f"no test ran:\n{ran.stdout}{ran.stderr}")
    return re.findall(r"^test \S+::(\w+) \.\.\. FAILED", ran.stdout, re.MULTILINE)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "runner")
        unneeded = shutil.ignore_patterns("target", ".git", "node_modules", "solutions")
        shutil.copytree(ROOT, copy, ignore=unneeded)
        add_faults(copy / "src" / "store")
        tests = build_tests(copy)
        if failed := failing_tests(tests, copy, 0):
            sys.exit(f"these tests fail with nothing broken: {', '.join(failed)}")
        unnoticed = []
        for number, fault in FAULTS.items():
            failed = failing_tests(tests, copy, number)
            print(f"{number}. If {fault.description}: {', '.join(failed) or 'NO TEST FAILS'}")
            unnoticed += [] if failed else [number]
        if unnoticed:
            sys.exit(f"no test notices the faults {unnoticed}")


if __name__ == "__main__":
    main()
