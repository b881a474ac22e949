import sys
import unicodedata

import polars as pl

from scoring.alphabets import unsettled


def test_normalising_could_change_nothing_that_is_skipped():
    every = [chr(code) for code in range(128, sys.maxunicode + 1) if not 0xD800 <= code <= 0xDFFF]
    settled = pl.DataFrame({"text": every}).filter(unsettled(pl.col("text")).is_null())["text"]
    assert {"é", "Ж", "屋", "’"} <= set(settled)
    joiners = {part for character in every for part in unicodedata.normalize("NFD", character)[1:]}
    for character in settled:
        assert unicodedata.normalize("NFKC", character) == character
        assert not (character in joiners or unicodedata.combining(character) or character.isspace())
    assert not settled.str.contains(r"\p{Default_Ignorable_Code_Point}|\p{Cf}").any()
