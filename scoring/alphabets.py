"""Telling which texts Unicode normalisation could change, since it is ten times as slow as looking."""

import polars as pl

#: Everyday Latin, Greek, Cyrillic, Chinese, Japanese and Korean. No normal form changes these characters or joins them
#: to a neighbour, none is invisible, and the only white space among them is ASCII's.
SETTLED = "\x00-\x7f£§«°»À-ıĴ-ľŁ-ňŊ-žΆΈ-ώЀ-ѿ‒-―‘-•€、-〩ぁ-ゖァ-ヾ一-鿿가-힣"


def unsettled(text: pl.Expr) -> pl.Expr:
    """The text, or null where all its characters are settled."""
    # polars searches the text behind a null too, so ASCII is emptied instead.
    beyond_ascii = pl.when(text.str.len_bytes() != text.str.len_chars()).then(text).otherwise(pl.lit(""))
    return pl.when(beyond_ascii.str.contains(f"[^{SETTLED}]")).then(text)
