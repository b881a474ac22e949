import signal
import subprocess
import sys
import threading

import polars as pl
import pytest

from tests.builders import ROOT
from tests.discovery.providers import cite, embedded, titan_script, with_nova
from tests.servers import ModelServer

COMMAND = "discover --charter charter.txt --history history.csv --network network.csv --out out.csv --embedder titan"
HISTORY = "supplier,description\n" + "Acme Ltd,vans @0.9\nACME LTD.,vans @0.9\n" * 2 + "acme ltd,ice @0.5\n"


@pytest.fixture
def server(monkeypatch):
    with ModelServer(titan_script) as started:
        started.point_at(monkeypatch)
        yield started


@pytest.fixture
def discover(crossfoot, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "charter.txt").write_text("Keep vaccines cold")
    (tmp_path / "history.csv").write_text(HISTORY)
    (tmp_path / "network.csv").write_text("supplier,description\nBirk\x1b[2J,boxes @0.25\nCald,soup @0.1\n")
    return lambda *words: crossfoot(*COMMAND.split(), *words)


def written():
    return pl.read_csv("out.csv", infer_schema=False).select("subject", "source", "position", "similarity").rows()


def test_candidates_are_written_and_the_threshold_and_top_cut_them(discover):
    done = discover()
    assert done.status == 0
    assert written() == [("Acme Ltd", "history", "0", "0.900000"), ("Birk\x1b[2J", "network", "1", "0.250000")]
    assert done.out.startswith("2 of 3 suppliers reach the threshold of 0.2.")
    assert "\x1b" not in done.out
    for words, count in ((["--threshold", "0"], 3), (["--threshold", "0.3"], 1), (["--top", "1"], 1)):
        assert "embedded with Titan v2: 0." in discover(*words).err
        assert len(written()) == count


def test_finding_nobody_is_a_result_and_leaves_no_earlier_candidates_to_score(discover, crossfoot):
    discover()
    done = discover("--threshold", "0.95")
    assert (done.status, written()) == (0, [])
    assert done.out.startswith("No supplier reaches the threshold of 0.95. The nearest of 3 has a similarity of 0.900.")
    scored = crossfoot("score", "--rubric", "supplier-match", "--subjects", "out.csv", "--judge", "openai:local")
    assert (scored.status, "out.csv has no" in scored.err) == (2, True), scored.err


def test_web_candidates_come_with_their_citations(discover, server):
    server.script = with_nova([{"text": "Dun | reefers @0.95"}, cite("https://dun.example/about")])
    assert "cited: https://dun.example/about" in discover("--web").out
    assert written()[0] == ("Dun", "web", "0", "0.950000")


def test_an_outage_exits_3_and_writes_nothing(discover, server, tmp_path):
    server.script = lambda call: call.error(503, "ServiceUnavailableException")
    done = discover()
    assert (done.status, done.out, (tmp_path / "out.csv").exists()) == (3, "", False)


def test_ctrl_c_keeps_the_embedding_that_was_under_way(discover, server):
    released = threading.Event()
    server.script = lambda call: released.wait() and titan_script(call)
    with subprocess.Popen([sys.executable, ROOT / "crossfoot.py", *COMMAND.split()], stderr=subprocess.PIPE) as process:
        try:
            assert any(line.startswith(b"Embedding") for line in process.stderr)
            process.send_signal(signal.SIGINT)
        finally:
            released.set()
        assert process.stderr.read().endswith(b"crossfoot: Interrupted.\n")
    assert process.returncode == 130
    assert discover().status == 0
    assert embedded(server).count("Keep vaccines cold") == 1


def test_ctrl_c_does_not_wait_out_an_outage(discover, server, monkeypatch):
    monkeypatch.setenv("CROSSFOOT_RETRY_SECONDS", "600")

    def script(call):
        if call.number == 1:
            process.send_signal(signal.SIGINT)
        return call.error(503, "ServiceUnavailableException")

    server.script = script
    with subprocess.Popen([sys.executable, ROOT / "crossfoot.py", *COMMAND.split()]) as process:
        assert process.wait() == 130
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("--threshold 20", "not a cosine"),
        ("--threshold nan", "not a cosine"),
        ("--top 0", "Give 1 or more"),
        ("--out history.csv", "history.csv"),
        ("--out nowhere/out.csv", "folder that exists"),
        ("--charter absent.txt", "absent.txt: No such file"),
        ("--charter empty.txt", "charter is empty"),
        ("--charter charter.pdf", "not plain text"),
        ("--charter huge.txt", "limit of 1 MB"),
    ],
)
def test_bad_input_gets_a_plain_message_and_loses_nothing(discover, tmp_path, words, says):
    others = {"empty.txt": "", "charter.pdf": "%PDF-1.7", "huge.txt": "word " * 300_000, "out.csv": "earlier"}
    for name, content in others.items():
        (tmp_path / name).write_text(content)
    done = discover(*words.split())
    assert (done.status, says in done.err) == (2, True), done.err
    assert [(tmp_path / name).read_text() for name in ("history.csv", "out.csv")] == [HISTORY, "earlier"]
