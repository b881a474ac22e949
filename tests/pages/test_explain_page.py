import json

import numpy as np

from store import database, loads
from tests import builders
from tests.builders import open_page, page_text
from tests.scoring.explain.drawn import frame_of, parts_of
from ui import access

PAGE = "pages/explain.py"
PARTS = parts_of(np.random.default_rng(0), 60, 3).round(1)
TABLE = frame_of(PARTS, PARTS @ [0.5, 0.3, 0.2])


def uploaded(frame):
    page = open_page(PAGE)
    return page.file_uploader[0].set_value(("table.csv", frame.write_csv().encode(), "text/csv")).run()


def stored(path):
    with database.reading(path) as db:
        return loads.all_loads(db)


def test_first_use_explains_the_league_table(store):
    page = open_page(PAGE)
    assert "One formula gives 119 of the 120 totals" in page_text(page)
    assert page.dataframe[0].value["Subject"].tolist() == ["University of Galton"]


def test_a_load_under_the_wrong_weights_is_one_click_from_its_audit(store, crossfoot):
    loads.load(store, builders.inputs(TABLE.write_csv(), builders.rubric(a=1, b=1, c=2)))
    page = open_page(PAGE, load="1")
    assert "C has 20% for a stated 50%" in page_text(page)
    assert page.dataframe[0].value["Stated (%)"].tolist() == [25, 25, 50]
    assert json.loads(page.get("vega_lite_chart")[0].proto.spec)["description"].endswith("stated and recovered.")
    page.button[0].click().run()
    assert "All 60 totals add up" in page_text(page)
    assert [load.reconciled for load in stored(store)][1:] == [60]
    assert crossfoot("verify").status == 0


def test_an_upload_with_its_own_headers_and_no_names_is_explained_and_audited(store, crossfoot):
    page = uploaded(TABLE.drop("subject").rename({"reported_total": "Overall", "a": "<b>a</b>"}))
    assert "&lt;b&gt;a&lt;/b&gt; 50%, B 30% and C 20%" in page_text(page)
    assert not stored(store)
    page.button[0].click().run()
    assert stored(store)[0].reconciled == 60 and crossfoot("verify").status == 0


def test_a_long_upload(store):
    long = TABLE.unpivot(index=["subject", "reported_total"], variable_name="Metric", value_name="Rating")
    assert "A 50%, B 30% and C 20%" in page_text(uploaded(long))


def test_leaving_a_part_out_shows_its_weight_as_unaccounted_for(store):
    page = uploaded(TABLE)
    page.multiselect[0].unselect("b").run()
    assert "comes from something that is not in the file" in page_text(page)
    assert "Weights of the best fit" in page_text(page) and not page.button


def test_undetermined_offers_no_weights(store):
    page = uploaded(TABLE.head(4))
    assert "cannot be told apart" in page_text(page)
    assert not page.dataframe and not page.button and not page.get("vega_lite_chart")


def test_a_viewer_may_explain_but_not_load(store, monkeypatch):
    monkeypatch.setattr(access, "admit", lambda: access.Visitor("viewer", can_change=False))
    page = open_page(PAGE)
    assert "One formula gives" in page_text(page) and page.button[0].disabled
