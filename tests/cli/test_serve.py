import os
import socket

import pytest

from tests.browser.driving import free_port
from tests.sign_in import write_secrets


@pytest.fixture(autouse=True)
def started(store, tmp_path, monkeypatch):
    """The words that Streamlit would be started with."""
    words = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(os, "execv", lambda _, command: words.extend(command))
    return words


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--host", "0.0.0.0"], "needs sign-in"),
        (["--host", ""], "is empty"),
        (["--host", "::"], "needs sign-in"),
        (["--host", "localhost.example.org"], "needs sign-in"),
        (["--secrets", "absent.toml"], "absent.toml is not"),
        (["--port", "0"], "1 to 65535"),
        (["--port", "-1"], "1 to 65535"),
        (["--port", "65536"], "1 to 65535"),
    ],
)
def test_a_bad_start_is_one_line_and_makes_no_store(crossfoot, started, store, words, message):
    result = crossfoot(*words)
    assert (result.status, len(result.err.splitlines()), started, store.exists()) == (2, 1, [], False)
    assert message in result.err


def test_a_port_that_is_taken_is_named(crossfoot):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        result = crossfoot("--port", port)
    assert result.status == 2
    assert f"Port {port} is taken" in result.err


def test_the_default_is_loopback_whatever_streamlits_own_settings_say(crossfoot, started):
    crossfoot()
    assert "--server.address=127.0.0.1" in started


def test_behind_a_proxy_the_public_name_is_allowed(crossfoot, started, tmp_path):
    write_secrets(tmp_path / ".streamlit" / "secrets.toml", app="https://audit.example.org/tenders")
    assert "https://audit.example.org/tenders" in crossfoot("--port", free_port()).out
    assert {"--server.allowedHosts=audit.example.org", "--server.baseUrlPath=/tenders"} <= set(started)
