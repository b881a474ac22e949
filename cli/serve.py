"""`crossfoot`, with no command: the app."""

import argparse
import os
import sys
from pathlib import Path

from cli import store_option
from cli.terminal import progress

_APP = Path(__file__).resolve().parent.parent / "app.py"


def arguments(parser: argparse.ArgumentParser) -> None:
    store_option.add(parser)
    parser.add_argument(
        "--port", type=int, metavar="N", help="the app's port (default: 8501, or the next that is free)"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the app in a browser")


def run(args: argparse.Namespace) -> int:
    from store.first_run import prepare
    from store.location import VARIABLE

    path = store_option.path(args)
    with progress("Opening the store"):
        prepare(path)
    os.environ[VARIABLE] = str(path.absolute())
    options = ["--server.headless", str(args.no_browser), *(["--server.port", str(args.port)] if args.port else [])]
    # -P keeps the current folder off the path, where a user's own files could shadow a library.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", str(_APP), *options])
