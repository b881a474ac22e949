"""Choosing the command, and turning whatever goes wrong into one line and an exit status."""

import argparse
import re
import signal
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from cli import serve
from cli.terminal import complain, flush, plain, say, streams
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


class _Parser(argparse.ArgumentParser):
    """Prints as the commands do."""

    def print_help(self, file: object = None) -> None:
        for line in self.format_help().splitlines():
            say(line)
        flush()

    def error(self, message: str) -> NoReturn:
        super().error(plain(message))


def parser_for(words: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the arguments of only those commands that are named, since each costs an import."""
    parser = _Parser(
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


@streams()
def run(words: Sequence[str]) -> int:
    try:
        if odd := [word for word in words if re.search("[\ud800-\udfff]", word)]:
            raise InputError(f"{odd[0]!a} is not UTF-8 text. Rename the file, or type the word again.")
        if "" in words:
            # As a shell variable that was never set leaves it. `--db ""` must not mean the default store.
            before = ["crossfoot", *words][words.index("")]
            raise InputError(f"The argument after {before!r} is empty. Give it a value, or leave it out.")
        args = parser_for(words).parse_args(words)
        status: int = args.run(args)
        flush()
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
    except BrokenPipeError:
        complain("The output was closed before all of it was written.")
        return 141
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        return 2
