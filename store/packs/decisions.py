"""Reviews and awards. No calculation gives them again, so they are held to their hash chains instead."""

import polars as pl
from sqlite_utils import Database

from store import awards, reviews
from store.packs.contents import Pack
from store.packs.manifest import Format
from store.packs.rereading import Tables
from store.packs.verdict import Differs

_LEDGERS = (reviews.LEDGER, awards.LEDGER)


def of_store(db: Database, pack: Pack) -> dict[str, pl.DataFrame]:
    load = None if pack.scope.load is None else pack.audit
    frames = {ledger.table: ledger.exported(db, pack.scope.group, load) for ledger in _LEDGERS}
    return {name: frame for name, frame in frames.items() if frame.height}


def checked(pack: Pack, tables: Tables, format: Format) -> dict[str, pl.DataFrame]:
    """Those that a pack's files hold."""
    frames = {}
    for ledger in _LEDGERS:
        if (frame := tables(ledger.table)) is None:
            continue
        if broken := ledger.first_break(frame, may_withhold=pack.scope.load is not None):
            raise Differs(f"{ledger.table}.{format}, {broken}")
        if frame.height:
            numbers = [name for name, kind in ledger.schema.items() if kind is pl.Int64]
            frames[ledger.table] = frame.cast(pl.String).with_columns(
                pl.col(*numbers, "entries").cast(pl.Int64, strict=False)
            )
    return frames


def check_store(db: Database) -> None:
    for ledger in _LEDGERS:
        if broken := ledger.first_break_in_store(db):
            raise Differs(f"{ledger.table}, {broken}")
