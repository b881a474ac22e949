"""The Overview, the Drawer and the Findings, without a browser."""

import json
import re

import polars as pl
import pytest

from scoring.drawer import Drawer
from store import loads
from tests.builders import audited, inputs, open_page, page_text, rubric
from ui.charts import overview
from ui.charts.waterfall import waterfall

PAGES = ["app.py", "pages/drawer.py", "pages/findings.py"]
YARBROOK = {"load": "1", "group": "Cold-chain haulage", "run": "before", "subject": "Yarbrook Distribution"}


def words(page):
    return " ".join(re.sub("<style>.*?</style>|<[^>]+>", " ", page_text(page), flags=re.S).split())


def box(page, label):
    return next(each for each in [*page.selectbox, *page.multiselect] if each.label == label)


def listed(page):
    """The subjects in the list of findings."""
    (component,) = page.get("bidi_component")
    return re.findall("<a [^>]*>(.*?)</a>", json.loads(component.proto.json))


def links(page):
    return {each.proto.label: each.proto.query_string for each in page.main.get("page_link")}


def many(count, reported):
    rows = "\n".join(f"S{number},{number % 90},{reported(number % 90)}" for number in range(count))
    return inputs(f"subject,a,reported_total\n{rows}", rubric(a=1))


@pytest.mark.parametrize("script", PAGES)
def test_an_empty_store_says_what_to_do(store, script):
    page = open_page(script)
    assert "Nothing is loaded yet" in words(page)
    assert "Load a file of scores" in links(page)


def test_the_overview_opens_on_the_run_with_most_to_show(samples):
    page = open_page("app.py")
    assert "totals do not add up" in words(page)
    assert (box(page, "Group").value, box(page, "Run").value) == ("Cold-chain haulage", "1 before")
    assert not any("formula" in label for label in links(page))


def test_another_group_keeps_the_run_where_it_can(samples):
    page = open_page("app.py", load="2", group="Cold-chain haulage", run="after")
    box(page, "Group").select("IT service desk").run()
    assert box(page, "Run").value == "2 after"
    box(page, "Group").select("Library Wi-Fi").run()
    assert box(page, "Run").value.startswith("5 ")


def test_many_unexplained_totals_lead_to_explain(store):
    loads.load(store, many(40, lambda score: score + 7))
    assert links(open_page("app.py"))["Look for the formula behind 40 unexplained totals in load 1"] == "load=1"


def test_the_overview_says_when_it_draws_only_some(store):
    loads.load(store, many(2_000, lambda score: score))
    shown = words(open_page("app.py", page="2"))
    assert "of 2,000 are drawn" in shown
    assert "Places 31 to 60 of 2,000" in shown


def test_a_rare_cause_is_always_drawn():
    rows = "\n".join(f"S{number},a,{number % 90},{99 if number == 7 else number % 90}" for number in range(3_000))
    points = overview.scatter_points(audited(f"subject,criterion,score,reported_total\n{rows}", rubric(a=1)).scorecards)
    assert points.height <= overview.MOST_POINTS
    assert points.filter(pl.col("cause").is_not_null())["subject"].to_list() == ["S7"]


def test_bars_put_hidden_parts_last_and_the_charts_are_valid_vega_lite():
    result = audited(
        "subject,criterion,score,shown,reported_total\nA,a,95,no,4\nA,b,10,yes,4",
        rubric("bands = [{ below_bp = 2000, ceiling_bp = 4000 }]", a=1, b=9),
    )
    bars, parts = overview.ranked_parts(result)
    assert parts.select("title", "shown", "contribution_bp").rows() == [("B", True, 900), ("A", False, 400)]
    assert bars.select("total_bp", "judged_bp").rows() == [(1300, 1850)]
    scatter = overview.totals_scatter(overview.scatter_points(result.scorecards))
    for chart in (overview.ranked_bars(bars, parts), scatter, waterfall(Drawer(result).steps)):
        assert chart.to_dict(validate=True)["description"]


def test_a_drawer_shows_every_row_and_what_was_hidden(samples):
    page = open_page("pages/drawer.py", **YARBROOK)
    shown = words(page)
    assert "3 hidden rows with 35% of the weight take off" in shown
    assert "Financial Hidden" in shown
    assert "subject=Yarbrook+Distribution" in links(page)["Score this again"]


def test_a_cold_drawer_shows_the_worst_and_offers_the_others(store):
    loads.load(store, inputs("subject,a,reported_total\nFair,50,50\nWorst,10,90\nBad,50,60", rubric(a=1)))
    page = open_page("pages/drawer.py")
    assert "Worst. No weight is hidden" in words(page)
    box(page, "Subject").select("Fair").run()
    assert "the total is 50.00, as reported" in words(page)
    assert "Fair" in page.query_params["subject"]


@pytest.mark.parametrize("change", [{"load": "9"}, {"load": "x"}, {"subject": "Nobody"}, {"run": "after"}])
def test_a_link_to_a_scorecard_that_is_gone_shows_no_other(samples, change):
    shown = words(open_page("pages/drawer.py", **YARBROOK | change))
    assert "That scorecard is not in the store" in shown
    assert "As it should be" not in shown


def test_separate_judges_each_have_a_drawer(store):
    loads.load(store, inputs("subject,judge,a\nA,first,10\nA,second,90", rubric('combine = "separate"', a=1)))
    page = open_page("pages/drawer.py", subject="A", judge="second")
    assert "the total is 90.00" in words(page)
    assert "the total is 10.00" in words(box(page, "Judge").select("first").run())


def test_a_subject_that_was_never_scored_is_not_called_gone(store):
    loads.load(store, inputs("group,subject,a\nG,A,10", rubric(a=1), "group,subject\nG,A\nG,B"))
    assert "no run scored it" in words(open_page("pages/drawer.py", load="1", group="G", subject="B"))


def test_findings_filters_live_in_the_url(samples):
    page = open_page("pages/findings.py", kind="band_clamp", group="Cold-chain haulage")
    assert set(listed(page)) == {"Bramova Freight"}
    box(page, "Severity").select("error").run()
    assert "error" in page.query_params["severity"]
    assert "passes these filters" in words(page)


def test_findings_come_worst_first(store):
    loads.load(store, inputs("subject,a,b,reported_total\nGap,50,,50\nBad,50,50,60\nWorst,10,10,90", rubric(a=1, b=1)))
    assert listed(open_page("pages/findings.py")) == ["Worst", "Bad", "Gap"]
    assert listed(open_page("pages/findings.py", criterion="b", page="-3")) == ["Gap"]


@pytest.mark.parametrize(("reported", "shown"), [("4.000000000", "4"), ("4.123456789", "4.1234…"), ("4.10", "4.10")])
def test_a_total_on_another_scale_is_shown_briefly_and_out_of_100_too(store, reported, shown):
    loads.load(store, inputs(f"subject,a,reported_total\nS,80,{reported}", rubric("total_max = 5", a=1)))
    assert f"As shown {shown} reported, of 5 ({float(reported) * 20:.2f} of 100)" in words(open_page("pages/drawer.py"))
