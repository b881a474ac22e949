"""Standard output and error, in whatever state they are."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import ROOT

RUBRIC = ["rubric", "tender"]
needs_a_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


@pytest.fixture(params=["", "1"], ids=["buffered", "unbuffered"])
def process(request, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", request.param)

    def call(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
        return subprocess.run([sys.executable, ROOT / "crossfoot.py", *words], stdout=stdout, stderr=stderr, text=True)

    return call


@pytest.mark.parametrize("words", [RUBRIC, ["--help"], ["audit", "--help"]], ids=" ".join)
def test_a_closed_pipe_is_one_line(process, words):
    reader, writer = os.pipe()
    os.close(reader)
    done = process(words, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "crossfoot: The output was closed before all of it was written.\n")


@needs_a_full_device
@pytest.mark.parametrize("words", [RUBRIC, ["--help"]], ids=" ".join)
def test_output_to_a_full_disk_is_one_line(process, words):
    with Path("/dev/full").open("w") as full:
        done = process(words, stdout=full)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith("crossfoot: Standard output could not be written: No space left on device.")


@needs_a_full_device
@pytest.mark.parametrize("words", [["rubric", "absent.toml"], ["no-such-command"]], ids=" ".join)
def test_messages_to_a_full_disk_leave_the_exit_status_alone(process, words):
    with Path("/dev/full").open("w") as full:
        assert process(words, stderr=full).returncode == 2


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_stream_that_was_never_open_leaves_the_exit_status_alone(crossfoot, monkeypatch, stream):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)
        status = crossfoot(*RUBRIC).status
        getattr(sys, stream).close()
    assert status == 0


@pytest.mark.parametrize("words", [[*RUBRIC, "\x1b[2J.csv"], ["audit", "a.csv", "--s=\x1b[2J"]], ids=["extra", "vague"])
def test_an_escape_in_a_refused_argument_stays_text(crossfoot, capsys, words):
    with pytest.raises(SystemExit):
        crossfoot(*words)
    message = capsys.readouterr().err
    assert r"\x1b[2J" in message and "\x1b" not in message
