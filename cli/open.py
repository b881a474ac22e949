"""`crossfoot open`"""

import argparse
from pathlib import Path

from cli import input_options, out_file
from cli.terminal import say


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "submissions", type=Path, metavar="LIST", help="a table with columns bidder and envelope, in order of arrival"
    )
    parser.add_argument("--rubric", required=True, metavar="R", help="the rubric that was published")
    parser.add_argument("--key", required=True, type=Path, metavar="NAME.key", help="the secret key")
    parser.add_argument("--out", required=True, type=Path, metavar="SUBJECTS.csv", help="a new file to write")
    input_options.add_reading(parser)


def run(args: argparse.Namespace) -> int:
    import polars as pl

    from judges import keys, sealed, submissions
    from scoring.summary import counted
    from store.exports import csv_bytes
    from store.readers.judgements import EXPORT_MARK
    from store.rubric_files import read_rubric

    rubric = read_rubric(args.rubric)
    listed = submissions.read_list(args.submissions, input_options.options(args))
    bids = sealed.open_bids(submissions.read_envelopes(listed), keys.read_secret(args.key), rubric)
    # The mark tells our reader to take off the apostrophes that keep a bidder's text from running as a formula.
    out_file.create({args.out: csv_bytes(bids.with_columns(pl.lit(rubric.sha256).alias(EXPORT_MARK)))})
    failed = bids.select("subject", "opening").drop_nulls()
    say(f"Opened {bids.height - failed.height:,} of {counted(bids.height, 'bid')} into {args.out}.")
    for bidder, opening in failed.iter_rows():
        say(f"  {bidder}: {opening}")
    say(f"The set of bids has the hash {sealed.bids_sha256(bids, rubric)}")
    return 0
