import pytest

from store import loads
from tests.builders import inputs, open_page, page_text, rubric
from ui.what_if.controls import moved


@pytest.fixture
def two_bids(store):
    loads.load(store, inputs("judge,subject,a,b\nx,A,80,40\nx,B,40,80\ny,B,100,100", rubric(a=3, b=1)))


def what_if(**params):
    return open_page("pages/what_if.py", **params)


def totals(page):
    return dict(page.dataframe[0].value[["Subject", "Total"]].values)


def test_it_opens_with_the_nearest_tipping_point(two_bids):
    assert "A wins as recorded. A and B would tie if a weighed 50.00% instead of 75.00%." in page_text(what_if())


def test_on_the_samples_it_opens_on_the_library_tender(samples):
    assert what_if().selectbox(key="select Group").value == "Library Wi-Fi"


def test_a_recorded_column_is_shown_only_where_the_scenario_changes_it(two_bids):
    def columns(**params):
        return list(what_if(**params).dataframe[0].proto.column_order)

    assert columns() == ["Rank", "Subject", "Total"]
    assert columns(weights="2-1") == ["Rank", "Subject", "Total", "Recorded total", "Change"]
    assert "Recorded rank" in columns(weights="1-3")
    # Only B has a second judge, so A has no change to show.
    assert what_if(combine="mean").dataframe[0].value["Change"].isna().tolist() == [False, True]


@pytest.mark.parametrize("script", ["pages/what_if.py", "app.py"])
def test_equal_totals_with_different_ranks_are_explained(samples, script):
    assert "ranked by the lower price" in page_text(open_page(script, group="Footbridge repainting", run="fresh 1"))
    # Here only the ineligible bids are level, at 0.
    assert "ranked by the lower price" not in page_text(open_page(script, group="Library Wi-Fi", run="1"))


def test_a_slider_moves_the_totals_and_the_address_and_not_the_record(two_bids, store):
    before = store.read_bytes()
    page = what_if().slider[0].set_value(25.0).run()
    assert "B wins instead of A. The scenario changes 2 totals and 2 ranks." in page_text(page)
    assert (totals(page), page.slider[1].value) == ({"B": 70, "A": 50}, 75)
    assert totals(what_if(**page.query_params)) == totals(page)
    assert totals(page.button[0].click().run()) == {"A": 70, "B": 50}
    assert store.read_bytes() == before


def test_the_rules_come_from_the_address(two_bids):
    assert totals(what_if(combine="mean")) == {"B": 75, "A": 70}
    page = what_if(without="x", missing="zero")
    assert totals(page) == {"B": 100, "A": 0}
    assert page.dataframe[1].value[["Subject", "Missing", "Lowest", "Highest"]].values.tolist() == [
        ["A", "A, B", 0, 100]
    ]


def test_a_scenario_follows_to_another_run_but_not_to_another_rubric(samples):
    page = what_if(group="Depot roof renewal", evidence="off")
    page.selectbox(key="select Run").select_index(1).run()
    assert not page.toggle[0].value
    page.selectbox(key="select Group").select("Library Wi-Fi").run()
    assert page.toggle[0].value


@pytest.mark.parametrize("weights", ["1", "0-0", "1-x", "-1-2", "9" * 30 + "-1"])
def test_weights_that_do_not_fit_are_set_aside_with_a_warning(two_bids, weights):
    page = what_if(weights=weights)
    assert "do not fit this rubric" in page_text(page)
    assert totals(page) == {"A": 70, "B": 50}


def test_sliders_come_back_from_100_percent_and_keep_their_numbers_short():
    recorded = (8, 7, 5)
    assert moved(moved(recorded, recorded, 0, 10_000), recorded, 0, 4000) == recorded
    weights = recorded
    for turn in range(30):
        weights = moved(weights, recorded, turn % 3, 1237 + 101 * turn)
        assert weights[turn % 3] * 10_000 == (1237 + 101 * turn) * sum(weights)
        assert sum(weights) < 2 * 10**8
