"""The commands that write single files write them whole, or change nothing."""

import errno
import os
from pathlib import Path

import pytest

from cli import out_file
from tests.builders import ROOT
from tests.discovery.providers import titan_script
from tests.servers import ModelServer

SEAL = "seal bid.toml --bidder Acme --rubric tender --key tender.pub --out"
REPLACING = [
    "explain league.csv --criteria teaching,research,employment,facilities,outreach --out earlier",
    "discover --charter charter.txt --history history.csv --embedder titan --out earlier",
]
CREATING = ["keygen --out new", f"{SEAL} new.bid", "open list.csv --rubric tender --key tender.key --out new.csv"]


def name(command):
    return command.split()[0]


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch, crossfoot):
    (tmp_path / "files").mkdir()
    monkeypatch.chdir(tmp_path / "files")
    for file, content in {
        "league.csv": (ROOT / "recorded_runs/league_table.csv").read_text(),
        "charter.txt": "Keep vaccines cold",
        "history.csv": "supplier,description\nAcme,vans @0.9\n",
        "bid.toml": 'price = 1\nmethodology = "Plan"\ntrack_record = "Roofs"',
        "list.csv": "bidder,envelope\nAcme,acme.bid\n",
        "earlier": "An earlier result",
    }.items():
        Path(file).write_text(content)
    crossfoot("keygen")
    crossfoot(*SEAL.split(), "acme.bid")
    with ModelServer(titan_script) as started:
        started.point_at(monkeypatch)
        yield started


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("command", [*REPLACING, *CREATING], ids=name)
@pytest.mark.parametrize(
    ("trouble", "status", "says"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 2, "could not be written: No space left on device."),
        (KeyboardInterrupt(), 130, "Interrupted."),
    ],
    ids=["full", "interrupted"],
)
def test_a_failed_write_changes_nothing(crossfoot, monkeypatch, command, trouble, status, says):
    assert crossfoot(*command.split()).status == 0
    for path in Path().glob("new.*"):
        path.unlink()
    Path("earlier").write_text("An earlier result")
    before = files()

    def fail(_):
        raise trouble

    monkeypatch.setattr(os, "fsync", fail)
    done = crossfoot(*command.split())
    assert (done.status, done.out, files()) == (status, "", before)
    assert says in done.err.splitlines()[-1]


def test_half_a_key_pair_is_never_left(crossfoot):
    Path("new.pub").write_text("Someone else's")
    before = files()
    assert "new.pub exists" in crossfoot("keygen", "--out", "new").err
    assert files() == before


@pytest.mark.parametrize("command", REPLACING, ids=name)
@pytest.mark.parametrize("protected", ["earlier", "files"])
def test_a_read_only_place_is_refused_before_the_work(crossfoot, monkeypatch, server, command, protected):
    # Permissions do not bind the superuser.
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != protected)
    done = crossfoot(*command.split())
    assert (done.status, "earlier is read-only" in done.err, server.calls) == (2, True, [])


def test_a_replaced_file_keeps_its_permissions_and_its_links():
    Path("earlier").chmod(0o600)
    Path("link").symlink_to("earlier")
    out_file.replace(Path("link"), b"Later")
    assert (Path("earlier").read_bytes(), Path("earlier").stat().st_mode & 0o777) == (b"Later", 0o600)
