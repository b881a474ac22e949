"""Writing to a terminal. Text from a file or a model is shown, and never obeyed."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic

# Control characters, and those that reorder the text around them.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """One line, with each control character spelled out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(line: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(plain(line).encode(encoding, "backslashreplace").decode(encoding))


def remark(line: str) -> None:
    """A line that is not part of the result."""
    with suppress(OSError):
        print(plain(line), file=sys.stderr, flush=True)


def complain(problem: str) -> None:
    remark(f"crossfoot: {problem}")


@contextmanager
def progress(first: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that names the next step. Work that takes less than a second shows nothing."""
    steps, done, start = [first], threading.Event(), monotonic()
    live = sys.stderr.isatty()

    def show() -> None:
        shown = None
        while not done.wait(1 if shown is None else 0.25):
            if live:
                print(f"\r\x1b[K{plain(steps[-1])}... {monotonic() - start:.0f} s", end="", file=sys.stderr, flush=True)
            elif steps[-1] != shown:
                remark(f"{steps[-1]}...")
            shown = steps[-1]
        if live and shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    watcher = threading.Thread(target=show, daemon=True)
    watcher.start()
    try:
        yield steps.append
    finally:
        done.set()
        watcher.join()
