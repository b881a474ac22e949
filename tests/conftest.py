import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from cli.main import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    """Every test has its own data folder, and no way to a real provider."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "OPENAI_", "CROSSFOOT_")) and name != "CROSSFOOT_OUTSIDE_DATA":
            monkeypatch.delenv(name)
    for name, value in {
        "XDG_DATA_HOME": tmp_path / "user-data",
        "XDG_CONFIG_HOME": tmp_path / "user-config",
        "AWS_CONFIG_FILE": tmp_path / "no-aws-config",
        "AWS_SHARED_CREDENTIALS_FILE": tmp_path / "no-aws-credentials",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    }.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture(scope="session")
def outside_data():
    folder = os.environ.get("CROSSFOOT_OUTSIDE_DATA")
    if not folder:
        pytest.skip("CROSSFOOT_OUTSIDE_DATA is not set")
    return Path(folder)


@pytest.fixture
def store(tmp_path, monkeypatch, own_environment):
    """The path of a store that is not there yet, which commands and pages will use."""
    path = tmp_path / "store.db"
    monkeypatch.setenv("CROSSFOOT_DB", str(path))
    return path


@pytest.fixture(scope="session")
def sample_store(tmp_path_factory):
    from store.first_run import add_samples

    path = tmp_path_factory.mktemp("samples") / "samples.db"
    add_samples(path)
    return path


@pytest.fixture
def samples(store, sample_store):
    """The `store`, holding the samples."""
    shutil.copy(sample_store, store)
    return store


@pytest.fixture
def crossfoot(capsys):
    """Runs a command in this process, and gives its `status`, `out` and `err`."""

    def call(*words):
        capsys.readouterr()
        status = run([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call
