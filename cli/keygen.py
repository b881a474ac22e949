"""`crossfoot keygen`"""

import argparse
from pathlib import Path

from cli import out_file
from cli.terminal import say


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("tender"), metavar="NAME", help="write NAME.key and NAME.pub; default: tender"
    )


def run(args: argparse.Namespace) -> int:
    from judges import keys

    secret, public = Path(f"{args.out}.key"), Path(f"{args.out}.pub")
    out_file.create(dict(zip((secret, public), keys.new_pair(), strict=True)), secret)
    say(f"Give {public} to the bidders. Keep {secret} secret and safe: nothing else opens their bids.")
    return 0
