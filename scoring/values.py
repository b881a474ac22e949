"""Cells of text to integers, and back.

A score is carried in whole billionths (nanos), a criterion's value in whole millionths of a basis point (micros), and
a total in basis points. None of them passes through a float: `0.57` is 570,000,000 nanos.
"""

from decimal import Decimal

import polars as pl

NANO = 10**9
MICRO = 10**6

BLANKS = ["", "-", "n/a", "null", "none", "nan"]
_ANSWERS = {
    **dict.fromkeys(["yes", "y", "true", "t", "1", "1.0", "shown", "pass", "passed"], True),
    **dict.fromkeys(["no", "n", "false", "f", "0", "0.0", "hidden", "fail", "failed"], False),
}


def to_nanos(number: Decimal) -> int:
    return round(number * NANO)


def nanos(text: pl.Expr) -> pl.Expr:
    """The number in a cell, rounded to nine places; null where there is none."""
    return text.str.strip_chars().cast(pl.Decimal(19, 9), strict=False).to_physical().cast(pl.Int64, strict=False)


def whole(text: pl.Expr) -> pl.Expr:
    """A whole number of 0 or more, also as a spreadsheet saves it (`30.0`)."""
    number = nanos(text)
    return pl.when(number >= 0, number % NANO == 0).then(number // NANO)


def decimals(text: pl.Expr) -> pl.Expr:
    """How many decimals a number was printed with, up to nine."""
    digits = text.str.extract(r"\.([0-9]+)").str.len_bytes().cast(pl.Int64).fill_null(0)
    exponent = text.str.extract(r"[eE]([+-]?[0-9]{1,3})").cast(pl.Int64).fill_null(0)
    return (digits - exponent).clip(0, 9)


def last_unit(places: pl.Expr) -> pl.Expr:
    """One unit of the last of so many decimals, in nanos."""
    return pl.lit(10, pl.Int64).pow(9 - places)


def word(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars().str.to_lowercase()


def is_blank(text: pl.Expr) -> pl.Expr:
    return word(text).is_in(BLANKS).fill_null(True)


def yes_or_no(text: pl.Expr) -> pl.Expr:
    return word(text).replace_strict(_ANSWERS, default=None, return_dtype=pl.Boolean)


def wide(number: pl.Expr | str) -> pl.Expr:
    """As 128 bits. polars lets 64 bits overflow silently, so every product starts here."""
    return (pl.col(number) if isinstance(number, str) else number).cast(pl.Int128)


def ceil_div(numerator: pl.Expr, divisor: pl.Expr | int) -> pl.Expr:
    return (numerator + divisor - 1) // divisor


def _fixed(number: pl.Expr, places: int) -> pl.Expr:
    size = number.abs()
    sign = pl.when(number < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    return pl.format("{}{}.{}", sign, size // 10**places, (size % 10**places).cast(pl.String).str.zfill(places))


def points_text(bp: pl.Expr) -> pl.Expr:
    """8666 as `86.66`."""
    return _fixed(bp, 2)


def shortest_text(number: pl.Expr, places: int = 9) -> pl.Expr:
    """Nanos (or micros, with `places=6`) as the shortest decimal: 2,500,000,000 as `2.5`."""
    return _fixed(number, places).str.strip_chars_end("0").str.strip_suffix(".")


def points(bp: int | None) -> str:
    """8666 as `86.66`, and no total as a dash."""
    return "–" if bp is None else f"{Decimal(bp).scaleb(-2):f}"
