"""Scoring jobs, and the replies that they have so far.

A job is running while some process holds its lock. The system lets go of a lock when its holder dies, so a job that
was killed can be finished at once, and one that is alive is never paid for twice.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from sqlite_utils import Database

from scoring.errors import InputError
from store import database
from store.replies import Reply


class AlreadyRunning(InputError):
    pass


@dataclass(frozen=True)
class Job:
    id: int
    plan_sha256: str
    name: str
    calls: int
    answered: int
    cancel_asked: bool
    #: Why it stopped, or is waiting.
    trouble: str | None
    #: None until it has finished.
    load_id: int | None


@contextmanager
def claimed(path: Path, plan_sha256: str, wait: float = 1) -> Iterator[None]:
    """The right to work on this plan's job. The wait outlasts someone who only looks whether it is running."""
    lock = FileLock(Path(f"{path.resolve()}-locks") / plan_sha256, thread_local=False)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise AlreadyRunning("This job is running already. Follow it, or cancel it, on the Score page.") from None
    try:
        yield
    finally:
        lock.release()


def is_running(path: Path, job: Job) -> bool:
    try:
        # The wait outlasts another visitor's look.
        with claimed(path, job.plan_sha256, wait=0.01):
            return False
    except AlreadyRunning:
        return True
    except OSError:
        # The store is on read-only media.
        return False


def begin(db: Database, plan_sha256: str, name: str, calls: int, recipe: str) -> int:
    """The unfinished job for this plan, or else a new one. A finished job is never taken up again."""
    number: int = db.execute(
        "INSERT INTO jobs (plan_sha256, name, calls) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET cancel_asked = 0, trouble = NULL RETURNING id",
        [plan_sha256, name, calls],
    ).fetchall()[0][0]
    db.execute("INSERT OR REPLACE INTO job_recipes VALUES (?, ?)", [number, recipe])
    return number


def keep(db: Database, job: int, replies: Iterable[Reply]) -> None:
    rows = ((job, each.run, each.group, each.subject, each.judge, each.model_dump_json()) for each in replies)
    db.conn.executemany("INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?)", rows)


def note_trouble(db: Database, job: int, trouble: str | None) -> None:
    db.execute("UPDATE jobs SET trouble = ? WHERE id = ?", [trouble, job])


def finish(db: Database, job: int, load: int) -> None:
    db.execute("UPDATE jobs SET load_id = ? WHERE id = ?", [load, job])
    db.execute("DELETE FROM job_recipes WHERE job_id = ?", [job])


def cancel(path: Path, job: int) -> None:
    """Ask whichever process runs the job to stop."""
    with database.writing(path) as db:
        db.execute("UPDATE jobs SET cancel_asked = 1 WHERE id = ?", [job])


def discard(path: Path, job: Job) -> None:
    with claimed(path, job.plan_sha256), database.writing(path) as db:
        db.execute("DELETE FROM jobs WHERE id = ? AND load_id IS NULL", [job.id])


def find(db: Database, job: int) -> Job | None:
    return next(iter(_jobs(db, "id = ?", job)), None)


def unfinished(db: Database) -> list[Job]:
    return _jobs(db, "load_id IS NULL")


def is_cancelled(db: Database, job: int) -> bool:
    return bool(db.execute("SELECT cancel_asked FROM jobs WHERE id = ?", [job]).fetchone()[0])


def _jobs(db: Database, where: str, *values: object) -> list[Job]:
    answered = "(SELECT count(*) FROM replies WHERE job_id = jobs.id) AS answered"
    return [Job(**row) for row in db.query(f"SELECT *, {answered} FROM jobs WHERE {where} ORDER BY id DESC", values)]


def recipe(db: Database, job: int) -> str:
    for (text,) in db.execute("SELECT recipe FROM job_recipes WHERE job_id = ?", [job]):
        return str(text)
    raise InputError("That job has finished, or was discarded.")


def answered_calls(db: Database, job: int) -> set[tuple[str, str, str, str]]:
    """`run`, `group`, `subject` and `judge` of each reply."""
    return set(db.execute('SELECT run, "group", subject, judge FROM replies WHERE job_id = ?', [job]))


def replies_file(db: Database, job: int) -> bytes:
    """The job's replies as the source file of its load."""
    lines = db.execute('SELECT line FROM replies WHERE job_id = ? ORDER BY run, "group", subject, judge', [job])
    return b"".join(f"{line}\n".encode() for (line,) in lines)
