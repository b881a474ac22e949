"""Whether a judge's quote is really in the text that it was judging."""

import polars as pl

_JSON_TEXT = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u(?:[dD][89abAB]\p{AHex}{2}\\u[dD][c-fC-F]\p{AHex}{2}|[0-9a-cA-CefEF]\p{AHex}{3}|[dD][0-7]\p{AHex}{2}))*"'
_SPACE = r"[ \t\r\n]*"
_JSON_LIST = rf"^{_SPACE}\[{_SPACE}(?:{_JSON_TEXT}{_SPACE}(?:,{_SPACE}{_JSON_TEXT}{_SPACE})*)?\]{_SPACE}$"


def normalised(text: pl.Expr) -> pl.Expr:
    """NFC, lower case, white space collapsed and trimmed."""
    composed = pl.when(text.str.len_bytes() != text.str.len_chars()).then(text).str.normalize("NFC")
    return pl.coalesce(composed, text).str.to_lowercase().str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()


def quotes(cell: pl.Expr) -> pl.Expr:
    """The texts in a `quote` cell, which holds one text or a JSON list of them."""
    is_list = cell.str.contains(_JSON_LIST)
    listed = pl.when(is_list).then(cell).str.json_decode(pl.List(pl.String))
    return pl.when(is_list).then(listed).otherwise(pl.concat_list(cell))


def occurs(quote: pl.Expr, source: pl.Expr, min_chars: int) -> pl.Expr:
    """Both are already normalised."""
    return ((quote.str.len_chars() >= max(min_chars, 1)) & source.str.contains(quote, literal=True)).fill_null(False)


def source_texts(subjects: pl.DataFrame, fields: list[str]) -> pl.Series:
    """Each subject's fields as one normalised text. No quote spans two, as a normalised quote has no line break."""
    texts = [normalised(pl.col(field)) for field in fields]
    joined = texts[0] if len(texts) == 1 else pl.concat_str(texts, separator="\n", ignore_nulls=True)
    return subjects.lazy().select(joined).collect().to_series()


def quote_found(cited: pl.DataFrame, sources: pl.Series, min_chars: int) -> pl.Series:
    """For each row of `cited`, whether a text in its `quote` cell occurs in item number `source` of `sources`."""
    source = pl.lit(sources.rechunk()).gather(pl.col("source"))
    cell = pl.col("quote")
    # Most cells open with a good quote that needs no decoding. Those are settled without parsing the JSON.
    is_list = cell.str.starts_with('["') & cell.str.ends_with('"]')
    first = pl.when(is_list).then(cell.str.slice(2).str.split_exact('"', 0).struct[0])
    first = pl.when(~first.str.contains("\\", literal=True)).then(first)
    found = cited.select(occurs(normalised(first), source, min_chars)).to_series()
    rest = cited.with_row_index().filter(~found & cell.is_not_null())
    rest = rest.with_columns(quotes(cell)).explode("quote").filter(occurs(normalised(cell), source, min_chars))
    return found.scatter(rest["index"], True)
