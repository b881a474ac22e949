"""The `--db` option."""

import argparse
from pathlib import Path


def add(parser: argparse.ArgumentParser) -> None:
    # Without a default, a command's own parser does not overwrite a --db that came before its name.
    parser.add_argument(
        "--db",
        metavar="PATH",
        default=argparse.SUPPRESS,
        help="the store (default: CROSSFOOT_DB, or crossfoot.db in your data folder)",
    )


def path(args: argparse.Namespace) -> Path:
    from store.location import store_path

    return store_path(getattr(args, "db", None))
