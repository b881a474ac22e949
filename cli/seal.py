"""`crossfoot seal`"""

import argparse
from pathlib import Path

from cli import out_file
from cli.terminal import say


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bid", type=Path, metavar="BID", help="a TOML or JSON file of the bid's price and texts")
    parser.add_argument("--bidder", required=True, metavar="NAME", help="your name, as the buyer lists it")
    parser.add_argument("--rubric", required=True, metavar="R", help="the rubric that the bid answers")
    parser.add_argument("--key", required=True, type=Path, metavar="NAME.pub", help="the buyer's public key")
    parser.add_argument("--out", required=True, type=Path, metavar="ENVELOPE", help="a new file to write")


def run(args: argparse.Namespace) -> int:
    import hashlib

    from judges import keys, sealed, submissions
    from store.rubric_files import read_rubric

    rubric = read_rubric(args.rubric)
    fields = submissions.read_bid(args.bid)
    envelope = sealed.seal(sealed.write_bid(args.bidder, fields, rubric, str(args.bid)), keys.read_public(args.key))
    out_file.create({args.out: envelope})
    say(f"Sealed {args.out} for the rubric {rubric.sha256}.")
    say(f"Keep the envelope's SHA-256 as your receipt: {hashlib.sha256(envelope).hexdigest()}")
    return 0
