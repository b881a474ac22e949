"""`python -m tests.store.packs.killing FOLDER`: load FOLDER/scores.csv into 0.db, 1.db and so on, dying in each.

A moment is a count of SQLite's own steps, so the deaths fall inside statements, and in the same places every time.
"""

import os
import signal
import sqlite3
import sys
from pathlib import Path

import store.loads
import store.reading  # noqa: F401
from cli.main import run

MOMENTS = 20


def load_in_a_child(folder, name, last_step):
    """The child's exit code. One that lives writes down how many steps it took."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    steps, connect = [], sqlite3.connect

    def step():
        steps.append(None)
        if len(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    class Mortal(sqlite3.Connection):
        def close(self):
            step()
            super().close()

    def mortal(*words, **options):
        connection = connect(*words, **options, factory=Mortal)
        connection.execute("PRAGMA cache_size = 1")  # so that unfinished work reaches the disk
        connection.set_progress_handler(step, 500)
        return connection

    sqlite3.connect = mortal
    status = run(["load", f"{folder}/scores.csv", "--rubric", f"{folder}/rubric.json", "--db", f"{folder}/{name}.db"])
    (folder / "steps").write_text(str(len(steps)))
    os._exit(status)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    assert load_in_a_child(folder, "whole", None) == 0
    steps = int((folder / "steps").read_text())
    for moment in range(MOMENTS):
        assert load_in_a_child(folder, moment, steps * (moment + 1) // MOMENTS) == -signal.SIGKILL
