from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from tests.browser.driving import chromium, running_app

# `make test` does not install Playwright.
collect_ignore_glob = [] if find_spec("playwright") else ["test_*.py"]


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 1400}) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


@pytest.fixture
def serve():
    """`serve()` starts the app and gives its address. Without the `store` fixture, it makes the samples."""
    with ExitStack() as stack:
        yield lambda *words, **options: stack.enter_context(running_app(*words, **options))[0]
