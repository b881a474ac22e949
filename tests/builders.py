"""Small inputs, written out whole where they are used."""

import io
import textwrap
import tomllib
from decimal import Decimal
from pathlib import Path

import polars as pl
from streamlit.testing.v1 import AppTest

from scoring.audit import audit
from scoring.records import DEFAULT_NAMES, Records
from scoring.results import merge
from scoring.rubric import parse_rubric
from store import loads
from store.inputs import SourceFile
from store.reading import read_inputs

ROOT = Path(__file__).resolve().parent.parent


def rubric(settings="", **weights):
    """`rubric('missing = "zero"', a=3, b=1)`: on 0-100 unless the TOML `settings` say otherwise."""
    criteria = [{"id": name, "weight": weight} for name, weight in weights.items()]
    given = tomllib.loads(textwrap.dedent(settings), parse_float=Decimal)
    return parse_rubric({"name": "Test", "scale": [0, 100], "criteria": criteria, **given}, "the test's rubric")


def csv(text):
    return (textwrap.dedent(text).strip() + "\n").encode()


def frame(text):
    return pl.read_csv(io.BytesIO(csv(text)), infer_schema=False)


def records(judgements, rubric, subjects=None):
    """From long-form CSV text, without the readers."""
    rows = frame(judgements)
    rows = rows.with_columns(pl.lit(name).alias(role) for role, name in DEFAULT_NAMES.items() if role not in rows)
    return Records(rows, rubric, None if subjects is None else frame(subjects))


def audited(judgements, rubric, subjects=None):
    return audit(records(judgements, rubric, subjects))


def inputs(judgements, rubric, subjects=None, name="scores.csv"):
    """From long or wide CSV text, through the readers, ready for `store.loads.load`."""
    listed = None if subjects is None else SourceFile("subjects.csv", csv(subjects), "subjects")
    return read_inputs([SourceFile(name, csv(judgements))], rubric, listed)


def open_all(db):
    return merge([loads.open_load(db, each.id) for each in loads.all_loads(db)])


def by_subject(result, column):
    return dict(result.scorecards.select("subject", column).iter_rows())


def open_page(script, **params):
    """A page, run once on the store in CROSSFOOT_DB (see the `store` and `samples` fixtures)."""
    page = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    if script != "app.py":
        page.switch_page(script)
    page.query_params.update(params)
    return page.run()


def page_text(page):
    """All that went through `ui.text` or `st.html`. It fails if the page did."""
    assert not page.exception
    shown = " ".join(element.proto.body for element in page.get("html"))
    assert "a fault of ours" not in shown
    return shown
