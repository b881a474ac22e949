"""Choosing the command, and turning whatever goes wrong into one line and an exit status."""

import argparse
import os
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TextIO

from cli import serve
from cli.terminal import complain
from scoring.errors import InputError, OutageError

COMMANDS = {
    "audit": "check recorded scores, and store nothing",
    "load": "audit recorded scores and keep them in the store",
    "export": "write the store's tables as a pack that anyone can verify",
    "verify": "check a pack, or the store, by its hashes and by recomputing it",
    "rubric": "check a rubric and print its hash",
    "explain": "recover the formula behind reported totals",
    "score": "score subjects afresh with one or more models",
    "discover": "find suppliers whose descriptions match a charter",
    "keygen": "make a key pair for sealed bids",
    "seal": "seal a bid for the buyer's key",
    "open": "open sealed bids into a subjects file",
}


def parser_for(words: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the arguments of only those commands that are named, since each costs an import."""
    parser = argparse.ArgumentParser(
        prog="crossfoot",
        description="Audit scores that a model helped to make. With no command, open the app.",
        epilog="Exit status: 0 fine, 1 findings or a failed verification, 2 bad input, 3 a provider's outage.",
    )
    serve.arguments(parser)
    parser.set_defaults(run=serve.run)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if name in words:
            module = import_module(f"cli.{name}")
            module.arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _nowhere() -> TextIO:
    return open(os.devnull, "w")  # noqa: PTH123


def run(words: Sequence[str]) -> int:
    # A stream that was closed before the start, as by `2>&-`, is None.
    sys.stdout, sys.stderr = sys.stdout or _nowhere(), sys.stderr or _nowhere()
    try:
        if odd := [word for word in words if re.search("[\ud800-\udfff]", word)]:
            raise InputError(f"{odd[0]!a} is not UTF-8 text. Rename the file, or type the word again.")
        if "" in words:
            # As a shell variable that was never set leaves it. `--db ""` must not mean the default store.
            before = ["crossfoot", *words][words.index("")]
            raise InputError(f"The argument after {before!r} is empty. Give it a value, or leave it out.")
        args = parser_for(words).parse_args(words)
        status: int = args.run(args)
        sys.stdout.flush()
        return status
    except InputError as error:
        complain(str(error))
        return 2
    except OutageError as error:
        complain(str(error))
        return 3
    except KeyboardInterrupt:
        complain("Interrupted.")
        return 128 + signal.SIGINT
    except MemoryError:
        complain("There is not enough memory for this. Split the input, or use a larger machine.")
        return 2
    except OSError as error:
        # Python flushes standard output again as it exits, which would fail the same way.
        sys.stdout = _nowhere()
        if isinstance(error, BrokenPipeError):
            complain("The output was closed before all of it was written.")
            return 141
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        return 2
