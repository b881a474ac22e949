"""`crossfoot export`"""

import argparse
from pathlib import Path

from cli import quick_start, store_option
from cli.terminal import progress, say


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a folder, or a name that ends in .zip")
    parser.add_argument("--load", type=int, metavar="N", help="only the load with this number")
    parser.add_argument("--group", metavar="NAME", help="only this group")
    parser.add_argument("--format", choices=["csv", "parquet"], default="csv", help="of the tables (default: csv)")
    store_option.add(parser)


def run(args: argparse.Namespace) -> int:
    quick_start.import_sqlite_utils()
    from scoring.summary import counted
    from store import database
    from store.packs import gathering, writing
    from store.packs.manifest import Scope

    path = store_option.path(args)
    database.require(path)
    with progress("Auditing") as step, database.reading(path) as db:
        pack = gathering.of_store(db, Scope(load=args.load, group=args.group))
        step("Writing")
        written = writing.write(pack, args.out, args.format, [path])
    say(f"Wrote {counted(pack.audit.scorecards.height, 'scorecard')} to {args.out}.")
    if withheld := sum(len(load.withheld) for load in pack.loads):
        say(f"Of {counted(withheld, 'source file')} shared with other loads or groups, it holds only the hash.")
    say(f"Digest: {written.digest}")
    return 0
