"""Making sure that the app has a store to open."""

import tempfile
from contextlib import suppress
from pathlib import Path

from scoring.results import Audit
from store import awards, database, loads
from store.location import default_path
from store.samples import sample_inputs

_AWARDED = "Library Wi-Fi"
_RATIONALE = (
    "Under two points separate the first two bids, and they change places when the same bids are scored again. "
    "The committee read both in full, and chose the one with the higher total over the three runs."
)


def prepare(path: Path) -> None:
    """Make the store if there is none. A new default store starts with the samples."""
    if path.exists():
        database.version(path)
    elif path != default_path():
        with database.writing(path):
            pass
    else:
        # It is built aside and then linked into place, so that nobody opens half of the samples.
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder, suppress(FileExistsError):
            draft = Path(folder) / path.name
            add_samples(draft)
            path.hardlink_to(draft)


def add_samples(path: Path) -> None:
    for inputs in sample_inputs():
        loaded = loads.load(path, inputs, is_sample=True)
        if loaded.is_new and _AWARDED in loaded.audit.runs["group"]:
            _award_second(path, loaded.audit)


def _award_second(path: Path, audit: Audit) -> None:
    first_run = audit.runs.filter(group=_AWARDED)["run"][0]
    second = audit.scorecards.filter(group=_AWARDED, run=first_run, rank=2).row(0, named=True)
    with database.writing(path) as db:
        if awards.of_group(db, second).is_empty():
            committee = "Evaluation committee (synthetic)"
            awards.record(db, audit, second["card"], committee=committee, by="The samples", rationale=_RATIONALE)
