"""The files of a sealed tender: a bidder's bid, and the buyer's list of who handed in which envelope, in order.

    bidder,envelope
    Acme,acme.bid

An envelope's path is taken from the list's own folder. A fault in the list is the buyer's, so it marks no bidder.
"""

import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from judges.sealed import ENVELOPE_BYTES, Submission, bidder_key
from scoring.errors import InputError
from store.readers.columns import tidy_names
from store.reading import ReadOptions, read_table

_COLUMNS = ("bidder", "envelope")


def read_bid(path: Path) -> dict[str, Any]:
    try:
        fields = (json.loads if path.suffix.lower() == ".json" else tomllib.loads)(path.read_text("utf-8-sig"))
        return dict(fields)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a bid in UTF-8 TOML, or JSON named .json: {error}.") from None


def read_list(path: Path, options: ReadOptions) -> dict[str, Path]:
    frame = read_table(str(path), _COLUMNS, options).frame
    if lacking := [column for column in _COLUMNS if column not in frame]:
        raise InputError(f"{path} has no column {' or '.join(lacking)}. Add it, or name yours with --map.")
    rows = tidy_names(frame.select(_COLUMNS), _COLUMNS).filter(pl.any_horizontal(pl.all().is_not_null()))
    listed: dict[str, Path] = {}
    seen = set()
    for bidder, envelope in rows.iter_rows():
        if not bidder or not envelope:
            raise InputError(f"{path}: the row with {bidder or envelope!r} needs both a bidder and an envelope.")
        if bidder_key(bidder) in seen:
            raise InputError(f"{path} lists {bidder!r} twice. Keep the submission that counts.")
        seen.add(bidder_key(bidder))
        listed[bidder] = path.parent / envelope
    if not listed:
        raise InputError(f"{path} lists no submission. Add a row for each bidder.")
    return listed


def read_envelopes(listed: dict[str, Path]) -> Iterator[Submission]:
    for bidder, path in listed.items():
        try:
            with path.open("rb") as file:
                # A longer file is no envelope of ours, and what is read of it does not open.
                yield Submission(bidder, file.read(ENVELOPE_BYTES + 1))
        except (OSError, ValueError):
            raise InputError(f"The envelope of {bidder!r}, {path}, cannot be read. Check its name.") from None
