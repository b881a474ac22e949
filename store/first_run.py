"""Making sure that the app has a store to open."""

import tempfile
from contextlib import suppress
from pathlib import Path

from store import database, loads
from store.location import default_path
from store.samples import sample_inputs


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
        loads.load(path, inputs, is_sample=True)
