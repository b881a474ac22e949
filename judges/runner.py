"""A job from start to finish: ask what has no reply yet, keep each reply, then load them all as new runs.

    with taken_up(path, plan) as job:
        loaded = job.finish()

Whatever stops it, the replies so far stay in the store, and the same plan takes the job up again.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from time import monotonic

from sqlite_utils import Database

from discovery.outages import Cancelled
from judges import recipes
from judges.asking import Asker
from judges.plan import Call, Plan
from scoring.errors import InputError, OutageError
from scoring.records import Records
from store import database, jobs, loads, replies
from store.inputs import Inputs, SourceFile

#: How often a job looks whether someone has cancelled it.
_LOOK_SECONDS = 0.1


@dataclass(frozen=True)
class Running:
    path: Path
    plan: Plan
    id: int
    missing: list[Call]
    asker: Asker

    def finish(self, progress: Callable[[int], object] = lambda answered: None) -> loads.Loaded:
        """`progress` is told how many replies the job has."""
        answered, noted = self.plan.size - len(self.missing), None
        next_look = 0.0
        try:
            for batch in self.asker.ask(self.missing):
                if batch or self.asker.trouble != noted:
                    with self._writing() as db:
                        jobs.keep(db, self.id, batch)
                        jobs.note_trouble(db, self.id, noted := self.asker.trouble)
                if monotonic() > next_look:
                    next_look = monotonic() + _LOOK_SECONDS
                    self._heed_cancellation()
                answered += len(batch)
                progress(answered)
            return self._load()
        except (InputError, OutageError, Cancelled) as error:
            self.asker.cancel()
            # The note is only for the Score page, and a failure to keep it must not hide what stopped the job.
            with suppress(InputError), database.writing(self.path) as db:
                jobs.note_trouble(db, self.id, "It was cancelled." if isinstance(error, Cancelled) else str(error))
            raise

    @contextmanager
    def _writing(self) -> Iterator[Database]:
        try:
            with database.writing(self.path) as db:
                yield db
        except InputError as error:
            trouble = str(error).removesuffix(" Nothing was changed.")
            raise InputError(f"{trouble} The replies stored so far are kept, and the job goes on from them.") from None

    def _heed_cancellation(self) -> None:
        with database.reading(self.path) as db:
            if jobs.is_cancelled(db, self.id):
                self.asker.cancel()

    def _load(self) -> loads.Loaded:
        with database.reading(self.path) as db:
            content = jobs.replies_file(db, self.id)
        ready = loads.audited(_inputs(self.plan, content))
        with self._writing() as db:
            loaded = loads.add(db, ready)
            jobs.finish(db, self.id, loaded.load.id)
        return loaded


@contextmanager
def taken_up(path: Path, plan: Plan, concurrency: int | None = None) -> Iterator[Running]:
    with Asker(plan, concurrency) as asker, ExitStack() as held:
        # A store that cannot be written says so itself, which is plainer than a failure to make the lock beside it.
        with database.writing(path):
            pass
        held.enter_context(jobs.claimed(path, plan.sha256))
        with database.writing(path) as db:
            number = jobs.begin(db, plan.sha256, plan.name, plan.size, recipes.written(plan))
            answered = jobs.answered_calls(db, number)
        yield Running(path, plan, number, [call for call in plan.calls() if call not in answered], asker)


def in_background(path: Path, plan: Plan) -> int:
    """Start the job and give its id. How it goes is read from the store, so it belongs to no browser tab."""
    held = ExitStack()
    job = held.enter_context(taken_up(path, plan))

    def work() -> None:
        try:
            with held, suppress(InputError, OutageError, Cancelled):
                job.finish()
        except Exception:
            logging.getLogger("crossfoot").exception("Job %d failed", job.id)

    Thread(target=work, daemon=True).start()
    return job.id


def _inputs(plan: Plan, content: bytes) -> Inputs:
    judgements = replies.judgements_from_replies(plan.rubric, replies.read_replies(content))
    subjects = SourceFile("subjects.jsonl", plan.subjects.write_ndjson().encode(), "subjects")
    notes = [f"Scored by {', '.join(f'{judge.name} ({judge.mode} mode)' for judge in plan.judges)}."]
    if len(plan.bids) == 1:
        notes.append(f"The set of subjects has the hash {next(iter(plan.bids.values()))}.")
    return Inputs(
        f"Fresh scores for {plan.name}",
        Records(judgements, plan.rubric, plan.subjects, judgements_name=replies.FILE_NAME, subjects_name=plan.name),
        (SourceFile(replies.FILE_NAME, content), subjects),
        notes=tuple(notes),
    )
