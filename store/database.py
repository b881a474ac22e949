"""Opening the store: one SQLite file, read in a snapshot and written in one transaction.

    with writing(path) as db:
        db.table("reviews").insert(...)

Each file in `schema/` is a migration, applied once, in the order of the names. A released one never changes.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database, Migrations
from tenacity import retry, retry_if_exception, stop_after_delay, wait_random

from scoring.errors import InputError

_APPLICATION_ID = int.from_bytes(b"Xfoo")
_SCRIPTS = sorted((Path(__file__).parent / "schema").glob("*.sql"))
_WAIT_SECONDS = 600  # long enough for another process to store the largest load

_TROUBLES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk could not be read or written; it may be full. Check it and try again",
    sqlite3.SQLITE_READONLY: "it is read-only. Make it and its folder writable, or choose another store with --db",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check the path and its permissions, or choose another with --db",
    sqlite3.SQLITE_BUSY: "another program is writing to it. Try again when that has finished",
    sqlite3.SQLITE_NOTADB: "it is not a Crossfoot store. Choose another file with --db",
    sqlite3.SQLITE_CORRUPT: "it is damaged. Restore it from a copy, or load the files into a new store",
}


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """The store as it is at this moment, whatever is written meanwhile."""
    if not path.exists():
        raise _no_store(path)
    if version(path) < len(_SCRIPTS):
        with writing(path):
            pass
    with _explained(path), closing(_read_only(path)) as connection:
        connection.execute("BEGIN")
        yield Database(connection, execute_plugins=False)


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    """One transaction, which makes the store if there is none. All of it is kept, or none."""
    version(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError:
        raise InputError(f"{path}: {_TROUBLES[sqlite3.SQLITE_CANTOPEN]}. Nothing was changed.") from None
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path}: {_TROUBLES[sqlite3.SQLITE_READONLY]}. Nothing was changed.")
    with _explained(path), closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA page_size = 16384")
        connection.execute("PRAGMA foreign_keys = ON")
        _begin(connection)
        db = Database(connection, execute_plugins=False)
        migrate(db)
        yield db
        connection.execute("COMMIT")


def require(path: Path) -> None:
    """For a command that only reads: an empty file is no store, and is not made into one."""
    if not version(path):
        raise _no_store(path)


def _no_store(path: Path) -> InputError:
    return InputError(f"There is no store at {path}. Load a file first, or name the store with --db.")


def version(path: Path) -> int:
    """How many migrations the store has had; 0 if there is none yet. Any other file is refused, untouched."""
    if not path.exists():
        return 0
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --db a file, such as {path / 'crossfoot.db'}.")
    with _explained(path), closing(_read_only(path)) as connection:
        ours, number, tables = connection.execute(
            "SELECT application_id = ?, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version",
            [_APPLICATION_ID],
        ).fetchone()
    if not ours and (tables or number):
        raise InputError(f"{path}: {_TROUBLES[sqlite3.SQLITE_NOTADB]}. Nothing was changed.")
    if number > len(_SCRIPTS):
        raise InputError(f"{path} was written by a later Crossfoot. Upgrade to open it. Nothing was changed.")
    return int(number)


def _read_only(path: Path) -> sqlite3.Connection:
    # A reader of a write-ahead log makes files beside the store, so on read-only media it must be told not to.
    # Beside a write-protected store they would be write-protected too, and stay so when it no longer is.
    protected = not os.access(path.parent, os.W_OK) or not path.stat().st_mode & 0o222
    frozen = protected and not Path(f"{path}-wal").exists()
    address = f"{path.resolve().as_uri()}?mode=ro&immutable={int(frozen)}"
    return sqlite3.connect(address, uri=True, isolation_level=None, timeout=60)


def _code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


# SQLite's own wait cannot be interrupted, and does not cover a change of journal mode.
@retry(
    retry=retry_if_exception(lambda error: _code(error) == sqlite3.SQLITE_BUSY),
    wait=wait_random(0, 0.1),
    stop=stop_after_delay(_WAIT_SECONDS),
    reraise=True,
)
def _begin(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA busy_timeout = 500")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("BEGIN IMMEDIATE")


def migrate(db: Database) -> None:
    if db.execute("PRAGMA user_version").fetchone()[0] == len(_SCRIPTS):
        return
    migrations = Migrations("crossfoot")
    for script in _SCRIPTS:

        @migrations(name=script.stem)
        def apply(db: Database, script: Path = script) -> None:
            db.executescript(script.read_text(encoding="utf-8"))

    migrations.apply(db)
    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(_SCRIPTS)}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = sqlite3.SQLITE_CORRUPT if str(error).startswith("no such table") else _code(error)
        if code not in _TROUBLES:
            raise
        raise InputError(f"{path}: {_TROUBLES[code]}. Nothing was changed.") from None
