"""Makes a long history from one real run."""

import sqlite3
from contextlib import closing
from pathlib import Path

COPY_SETTINGS = """
    INSERT INTO runs (id, started, settings, ending)
    SELECT :id, started - :age, json_set(settings, '$.id', :id, '$.name', :name, '$.command', :id),
        ending
    FROM runs WHERE id = :real"""
COPY_TRIALS = """
    INSERT INTO trials (run, task, number, record)
    SELECT :id, task, number + :repeat * 1000000, record FROM trials WHERE run = :real"""


def copy_run(answers: Path, copies: int, repeats: int) -> None:
    """Adds runs named run-1, run-2... to the store. Each repeats the trials of its only run."""
    with closing(sqlite3.connect(answers / ".runner" / "store.db")) as store, store:
        (real,) = store.execute("SELECT id FROM runs").fetchone()
        for number in range(1, copies + 1):
            copy = {"real": real, "id": f"copy-{number:04}", "name": f"run-{number}", "age": number}
            store.execute(COPY_SETTINGS, copy)
            store.executemany(COPY_TRIALS, (copy | {"repeat": it} for it in range(repeats)))
