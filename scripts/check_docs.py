#!/usr/bin/env python3
"""Checks that the manual's links resolve, and runs the commands of the README and the walk-throughs.

    RUNNER=BINARY RUNNER_SHARED=FOLDER scripts/check_docs.py [PAGE...]

A page's `sh` blocks run in one shell, in a scratch copy of the checkout. From a block that has
`runner init` on, they run in `.ci/contest`. A `toml` block that declares a kind becomes
`runner.toml`, and in the contest one that declares parameters is added to it. The scripts in
stand-ins/ cut the budgets, and take the place of the network and of a second build.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).resolve().parents[1]
STAND_INS = Path("scripts/stand-ins")
# Each with what its reader is taken to have done before.
WALK_THROUGHS = {
    "README.md": "",
    "docs/first-night.md": "",
    "docs/contest-day.md": "",
    "docs/team-night.md": "",
    "docs/own-contest.md": "",
    "docs/tuning.md": "runner init atcoder",
}
# Larger samples are left out, unless the page names them.
MOST_SAMPLE_BYTES = 1000
MOST_SECONDS_A_PAGE = 150
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|\b(?:src|href)=\"([^\"]+)\"")


@dataclass(frozen=True)
class Block:
    line: int
    """Of its opening fence, from 0."""
    language: str
    text: str


def blocks(page: str) -> Iterator[Block]:
    for found in FENCED.finditer(page):
        yield Block(page.count("\n", 0, found.start()), found[1], found[2])


def prose(page: Path) -> str:
    """The page without its blocks, on the same lines."""
    return FENCED.sub(lambda found: "\n" * found[0].count("\n"), page.read_text())


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(name: str) -> Iterator[str]:
    page = ROOT / name
    for number, line in enumerate(prose(page).splitlines(), 1):
        for found in LINK.finditer(re.sub(r"`[^`]*`", "", line)):
            link = urlsplit(found[1] or found[2])
            if link.scheme:
                continue
            target = page.parent / unquote(link.path) if link.path else page
            if not target.exists():
                yield f"{name}:{number}: {link.geturl()}: no such file"
            elif link.fragment and target.suffix == ".md" and link.fragment not in anchors(target):
                yield f"{name}:{number}: {link.geturl()}: no such heading"


def script(page: str, before: str) -> str:
    """The page as a shell script, with each command on the line that it has in the page."""
    lines = [""] * (page.count("\n") + 1)
    is_in_contest = False
    for block in [Block(-1, "sh", before), *blocks(page)]:
        opening, body, closing = "", block.text.splitlines(), ""
        if block.language == "sh":
            if "runner init" in block.text and not is_in_contest:
                opening, is_in_contest = 'cd "$CONTEST"', True
        elif block.language == "toml" and re.search(r"^tasks =", block.text, re.MULTILINE):
            opening, closing = "cat >runner.toml <<'END'", "END"
        elif block.language == "toml" and is_in_contest and body[0].endswith(".params]"):
            # `init` has written the table's heading, as its last.
            opening, closing = "tail -n +2 >>runner.toml <<'END'", "END"
        else:
            continue
        if block.line < 0:
            lines[0] = "; ".join(filter(None, [opening, *body]))
        else:
            lines[block.line : block.line + len(body) + 2] = [opening, *body, closing]
    return "\n".join([*lines, "wait"])


def tracked_files() -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def furnish(scratch: Path, page: str) -> dict[str, str]:
    """Makes the folders, and gives the variables that the stand-ins read."""
    checkout, programs = scratch / "checkout", scratch / "bin"
    text = (ROOT / page).read_text()
    for name in tracked_files():
        is_large = name.startswith("tasks/") and (ROOT / name).stat().st_size > MOST_SAMPLE_BYTES
        if is_large and Path(name).stem not in text:
            continue
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, checkout / name)
    shutil.copytree(checkout / ".ci/contest", scratch / "contest")
    programs.mkdir()
    fetcher = checkout / "scripts/get-official-tasks.sh"
    fetcher.rename(fetcher.with_name(f"real-{fetcher.name}"))
    for link in [programs / "runner", programs / "cargo", checkout / "mine", fetcher]:
        link.symlink_to(ROOT / STAND_INS / f"{link.stem}.sh")
    variables = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}
    return variables | {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "RUNNER": os.path.abspath(os.environ["RUNNER"]),
        "RUNNER_SHARED": os.path.abspath(os.environ["RUNNER_SHARED"]),
        "REAL_CARGO": shutil.which("cargo") or sys.exit("cargo is not on the PATH"),
        "CHECKOUT": str(checkout),
        "CONTEST": str(scratch / "contest"),
        "PAGE": str(ROOT / page),
        "FAILED_COMMANDS": str(scratch / "failed"),
    }


def failed_commands(name: str) -> Iterator[str]:
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        variables = furnish(Path(folder).resolve(), name)
        failed = Path(variables["FAILED_COMMANDS"])
        failed.touch()
        trap = """trap 'echo "$0:$LINENO: $BASH_COMMAND" >>"$FAILED_COMMANDS"' ERR; """
        text = trap + script((ROOT / name).read_text(), WALK_THROUGHS.get(name, ""))
        shell = subprocess.run(
            [
                "timeout",
                "--verbose",
                str(MOST_SECONDS_A_PAGE),
                "bash",
                "-euxo",
                "pipefail",
                "-c",
                text,
                name,
            ],
            cwd=variables["CHECKOUT"],
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
        if shell.returncode or failed.read_text():
            yield f"{shell.stdout[-4000:]}\n{name} has failed:\n{failed.read_text()}"
    print(f"{name}: {time.monotonic() - began:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="from the checkout's root")
    pages = parser.parse_args().pages or [it for it in WALK_THROUGHS if (ROOT / it).exists()]
    if unset := {"RUNNER", "RUNNER_SHARED"} - set(os.environ):
        parser.error(f"set {' and '.join(sorted(unset))}")
    manual = [name for name in tracked_files() if name.endswith(".md")]
    faults = [fault for name in manual for fault in broken_links(name)]
    faults += [fault for name in pages for fault in failed_commands(name)]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
