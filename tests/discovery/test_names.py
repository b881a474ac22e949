import polars as pl
import pytest

from discovery.lookalikes import lookalikes
from scoring.retrieval import identity


def count(*names):
    return pl.DataFrame({"name": names}).select(identity(pl.col("name")).n_unique()).item()


@pytest.mark.parametrize(
    "names",
    [
        ("O'Neil & Sons, Ltd.", "o’neil sons ltd", "ONEIL+SONS LTD"),
        ("Straße", "STRASSE"),
        ("Café", "Cafe\u0301"),
        ("Acme", "Ａｃｍｅ", "Acme™", "Ac\u200bme"),
    ],
)
def test_case_spacing_and_punctuation_make_no_difference(names):
    assert count(*names) == 1


@pytest.mark.parametrize("names", [("東京物流", "大阪物流"), ("Depot 1", "Depot 2"), ("राम", "रीमा"), ("+++", "???")])
def test_other_names_stay_apart(names):
    assert count(*names) == 2


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Acme Ltd", "The Acme Company", True),
        ("Müller GmbH", "Muller", True),
        ("Hart & Sons", "Hart and Sons", True),
        ("Northwind Freight", "Northwind Frieght", True),
        ("Nordic Steel", "Nordic Steel Works", True),
        ("Nordic Steel", "Nordic Catering", False),
        ("Supplier 1001", "Supplier 1002", False),
        ("ABC Ltd", "ABD Ltd", False),
        ("The Company", "Group Ltd", False),
    ],
)
def test_lookalikes(one, other, alike):
    assert lookalikes([one, other]) == ([[other], [one]] if alike else [[], []])
