import shutil

import pytest

from cli.main import run
from tests.store.packs.packing import fill


@pytest.fixture(scope="session")
def _made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    fill(folder / "store.db")
    assert run(["export", "--db", str(folder / "store.db"), "--out", str(folder / "pack")]) == 0
    return folder


@pytest.fixture
def filled(store, _made):
    shutil.copy(_made / "store.db", store)
    return store


@pytest.fixture
def pack(tmp_path, _made):
    """A pack of `filled`, on a machine that has no store."""
    return shutil.copytree(_made / "pack", tmp_path / "pack")
