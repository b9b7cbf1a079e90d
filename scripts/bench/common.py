"""What the benchmarks share: finding the binary, measuring a command and printing a table."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def find_runner() -> Path:
    """The binary named by the variable RUNNER, or else a fresh release build of this checkout."""
    if named := os.environ.get("RUNNER"):
        return Path(named).resolve()
    subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "runner"


@dataclass(frozen=True)
class Measurement:
    """A finished command. CPU time and memory include the children that it waited for."""

    code: int
    stdout: str
    stderr: str
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure(
    command: Sequence[object], *, stdin: str = "", cwd: Path | None = None, check: bool = True
) -> Measurement:
    """Runs a command. With `check`, a failure ends the benchmark with the command's errors.

    Linux starts a child's peak memory at its parent's size, so the figure is never below that of
    this script, about 10 MB.
    """
    words = [str(word) for word in command]
    with (
        tempfile.TemporaryFile() as source,
        tempfile.TemporaryFile("w+", errors="replace") as output,
        tempfile.TemporaryFile("w+", errors="replace") as errors,
    ):
        source.write(stdin.encode())
        source.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(words, stdin=source, stdout=output, stderr=errors, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        result = Measurement(
            code=process.returncode,
            stdout=output.read(),
            stderr=errors.read(),
            wall_seconds=wall_seconds,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            peak_megabytes=usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
        )
    if check and result.code != 0:
        sys.exit(f"{' '.join(words[:8])} exited with {result.code}:\n{result.stderr}")
    return result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, ready for the docs. Floats get three decimals."""
    body = [
        [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    for row in [header, ["-" * width for width in widths], *body]:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
