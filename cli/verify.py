"""`crossfoot verify`"""

import argparse
from pathlib import Path

from cli import quick_start, store_option
from cli.terminal import progress, say


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pack", nargs="?", metavar="PACK", help="an export, as a folder or a zip (default: the store)")
    parser.add_argument("--expect", metavar="DIGEST", help="the digest that the export printed, kept somewhere else")
    store_option.add(parser)


def run(args: argparse.Namespace) -> int:
    quick_start.import_sqlite_utils()
    with progress("Verifying"):
        if args.pack is None:
            from store import database
            from store.packs.verify_store import verify_store

            subject = str(store_option.path(args))
            database.require(Path(subject))
            verdict = verify_store(Path(subject), args.expect)
        else:
            from store.packs.verify_pack import verify_pack

            subject = args.pack
            verdict = verify_pack(Path(subject), subject, args.expect)
    say(verdict.headline(subject))
    for line in (*verdict.differences, *verdict.notes):
        say(line)
    if verdict.holds and verdict.digest:
        say(f"Digest: {verdict.digest}")
    return int(not verdict.holds)
