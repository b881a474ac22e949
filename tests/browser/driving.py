"""Starting the app and a browser, for tests, screenshots and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

_COMMAND = [sys.executable, str(Path(__file__).resolve().parents[2] / "crossfoot.py")]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_app(*words, command=_COMMAND, port=None, cwd=None, **variables):
    """Runs `crossfoot WORDS` and gives its address and its process."""
    port = port or free_port()
    arguments = [*command, *map(str, words), "--port", str(port), "--no-browser"]
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    with subprocess.Popen(arguments, env=environment, cwd=cwd, stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 120
            while not _answers(port):
                assert process.poll() is None and time.monotonic() < deadline, "the app did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.kill()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def settle(page):
    """Waits until the page's script has run and nothing is still to be drawn."""
    page.wait_for_selector("h1", timeout=120_000)
    page.wait_for_timeout(300)
    page.wait_for_selector('[data-testid="stApp"][data-test-script-state="notRunning"]', timeout=120_000)
    page.wait_for_function("!document.querySelector('[data-testid=stSkeleton]')")
