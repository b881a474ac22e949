"""Writing to a terminal. Text from a file or a model is shown, and never obeyed."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TextIO

from scoring.errors import InputError

# Control characters, and those that reorder the text around them.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """One line, with each control character spelled out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


@contextmanager
def streams() -> Iterator[None]:
    """Around a command, so that no state of standard output or error changes its exit status unannounced."""
    # A stream that was closed before the start, as by `2>&-`, is None.
    sys.stdout, sys.stderr = sys.stdout or _nowhere(), sys.stderr or _nowhere()
    try:
        yield
    finally:
        # Python flushes both as it exits, and would answer a failure with a message and a status of its own.
        sys.stdout, sys.stderr = _flushed(sys.stdout), _flushed(sys.stderr)


def _nowhere() -> TextIO:
    return open(os.devnull, "w")  # noqa: PTH123


def _flushed(stream: TextIO) -> TextIO:
    try:
        stream.flush()
    except OSError:
        return _nowhere()
    return stream


def say(line: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    with _output() as output:
        print(plain(line).encode(encoding, "backslashreplace").decode(encoding), file=output)


def flush() -> None:
    with _output() as output:
        output.flush()


@contextmanager
def _output() -> Iterator[TextIO]:
    try:
        yield sys.stdout
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"Standard output could not be written: {error.strerror}. Whatever else the command wrote is kept."
        ) from None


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
                _redraw(f"{steps[-1]}... {monotonic() - start:.0f} s")
            elif steps[-1] != shown:
                remark(f"{steps[-1]}...")
            shown = steps[-1]
        if live and shown:
            _redraw("")

    watcher = threading.Thread(target=show, daemon=True)
    watcher.start()
    try:
        yield steps.append
    finally:
        done.set()
        watcher.join()


def _redraw(line: str) -> None:
    """With wrapping off, since only the last row of a line that wrapped would be drawn over."""
    with suppress(OSError):
        print(f"\r\x1b[K\x1b[?7l{plain(line)}\x1b[?7h", end="", file=sys.stderr, flush=True)
