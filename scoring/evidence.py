"""Whether a judge's quote is really in the text that it was judging."""

import polars as pl

from scoring.alphabets import unsettled

_HEX = "[0-9a-f]"
_CODE_POINT = rf"(?i:d[89ab]{_HEX}{{2}}\\(?-i:u)d[c-f]{_HEX}{{2}}|[0-9a-cef]{_HEX}{{3}}|d[0-7]{_HEX}{{2}})"
_JSON_TEXT = rf'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u{_CODE_POINT})*"'
_SPACE = r"[ \t\r\n]*"
_JSON_LIST = rf"^{_SPACE}\[{_SPACE}(?:{_JSON_TEXT}{_SPACE}(?:,{_SPACE}{_JSON_TEXT}{_SPACE})*)?\]{_SPACE}$"


def normalised(text: pl.Expr) -> pl.Expr:
    """NFC, lower case, white space collapsed and trimmed."""
    # Only unsettled text needs the slow steps. The other two patterns are found at the speed of a byte search.
    composed = unsettled(text).str.normalize("NFC").str.replace_all(r"[^\S ]", " ")
    lowered = pl.coalesce(composed, text).str.to_lowercase()
    return lowered.str.replace_all(r"[\t-\r]", " ").str.replace_all("  +", " ").str.strip_chars(" ")


def _looks_listed(cell: pl.Expr) -> pl.Expr:
    return cell.str.starts_with('["') & cell.str.ends_with('"]')


def _is_simple_list(cell: pl.Expr) -> pl.Expr:
    """Without an escape, a list's texts lie between its quotation marks, and splitting beats decoding tenfold."""
    return _looks_listed(cell) & ~cell.str.contains("\\", literal=True)


def _split(cell: pl.Expr) -> pl.Expr:
    return cell.str.strip_prefix('["').str.strip_suffix('"]').str.replace_all(r'"\s*,\s*"', '"').str.split('"')


def quotes(cell: pl.Expr) -> pl.Expr:
    """The texts in a `quote` cell, which holds one text or a JSON list of them."""
    decoded = pl.when(cell.str.contains(_JSON_LIST)).then(cell).str.json_decode(pl.List(pl.String))
    return pl.when(_is_simple_list(cell)).then(_split(cell)).otherwise(pl.coalesce(decoded, pl.concat_list(cell)))


def occurs(quote: pl.Expr, source: pl.Expr, min_chars: int) -> pl.Expr:
    """Both are already normalised."""
    long_enough = pl.when(quote.str.len_chars() >= max(min_chars, 1)).then(quote)
    return source.str.contains(long_enough, literal=True).fill_null(False)


def source_texts(subjects: pl.DataFrame, fields: list[str]) -> pl.Series:
    """Each subject's fields as one normalised text. No quote spans two, as they are joined by a capital letter."""
    texts = [normalised(pl.col(field)) for field in fields]
    joined = texts[0] if len(texts) == 1 else pl.concat_str(texts, separator="X", ignore_nulls=True)
    return subjects.lazy().select(joined).collect().to_series()


def quote_found(cells: pl.Series, sources: pl.Series, min_chars: int) -> pl.Series:
    """For each `quote` cell, whether one of its texts occurs in the normalised source beside it."""
    cited = pl.DataFrame({"quote": cells, "source": sources}).with_row_index()
    quote, source = pl.col("quote"), pl.col("source")
    # Most cells open with a quote that is right but for its case, and are settled without the full treatment.
    opening = quote.str.splitn('"', 3).struct[1]
    first = pl.when(_looks_listed(quote)).then(opening).otherwise(quote)
    quick = (
        cited.lazy()
        .with_columns(quote=first)
        .with_columns(pl.when(~quote.str.contains("\\", literal=True)).then(quote).str.strip_chars().str.to_lowercase())
        .select(occurs(quote, source, min_chars))
    )
    found = quick.collect().to_series()
    missed = cited.filter(~found & cells.is_not_null())
    simple = missed.lazy().select(_is_simple_list(quote)).collect().to_series()
    listed = [
        missed.filter(simple).lazy().with_columns(_split(quote)),
        missed.filter(~simple).lazy().with_columns(quotes(quote)),
    ]
    rest = pl.concat(listed).explode("quote").with_columns(normalised(quote)).filter(occurs(quote, source, min_chars))
    return found.scatter(rest.select("index").collect()["index"], True)
