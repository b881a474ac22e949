"""Text that a spreadsheet would run as a formula gets a leading apostrophe, and loses it when we read it back.

`=1+1` is written as `'=1+1`, and `'=1+1` as `''=1+1`, so that the two stay different. `-3.5` is a number and stays.
"""

import polars as pl

_FORMULA = r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])"
_NUMBER = r"^-(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"


def inert(text: pl.Expr) -> pl.Expr:
    runs = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_NUMBER)
    return pl.when(~runs).then(text).otherwise("'" + pl.when(runs).then(text))


def restored(text: pl.Expr) -> pl.Expr:
    return pl.when(~text.str.contains(f"^'{_FORMULA}")).then(text).otherwise(text.str.slice(1))


def inert_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """A frame that is safe to write as CSV. Headers can be users' text too."""
    headers = pl.DataFrame({"name": frame.columns}, schema={"name": pl.String}).select(inert(pl.col("name")))
    texts = frame.cast(dict.fromkeys([pl.Categorical, pl.Enum], pl.String))
    # Most columns hold nothing to guard, and looking is far cheaper than rewriting.
    looked = texts.lazy().select(pl.col(pl.String).str.contains(f"^{_FORMULA}").any()).collect()
    risky = {column.name for column in looked if column.item()}
    safe = texts.select(
        inert(pl.nth(index)) if name in risky else pl.nth(index) for index, name in enumerate(texts.columns)
    )
    return safe.rename(dict(zip(frame.columns, headers["name"], strict=True)))
