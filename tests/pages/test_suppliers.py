import json
import re

import pytest

from store import loads
from tests.builders import inputs, open_page, page_text, rubric
from tests.discovery.providers import cite, titan_script, with_nova
from tests.servers import ModelServer
from ui import access

PAGE = "pages/suppliers.py"
HISTORY = b"supplier,description\nAcme,vans @0.9\nACME,vans @0.9\nBirk,boxes @0.25\nCald,soup @0.1\n"


@pytest.fixture
def server(store, monkeypatch):
    with ModelServer(titan_script) as started:
        started.point_at(monkeypatch)
        yield started


def button(page, label):
    return next(each for each in page.button if each.label.startswith(label))


def searched(history=HISTORY, web=False):
    page = open_page(PAGE)
    page.selectbox(key="embedder").set_value("titan")
    page.checkbox[0].set_value(web)
    if history:
        page.file_uploader(key="history").set_value(("history.csv", history, "text/csv"))
    return button(page, "Search").click().run()


def test_the_threshold_moves_without_searching_again_and_shows_what_it_cuts(server):
    page = searched()
    assert "2 of 3 suppliers reach the threshold of 0.2." in page_text(page)
    calls = len(server.calls)
    page.slider[0].set_value(0.5).run()
    assert [table.value["Supplier"].tolist() for table in page.dataframe] == [["Acme"], ["Birk", "Cald"]]
    page.slider[0].set_value(0.95).run()
    assert "No supplier reaches the threshold of 0.95" in page_text(page)
    assert len(server.calls) == calls


def test_a_link_opens_the_same_results_without_searching_again(server):
    link, calls = searched().query_params, len(server.calls)
    page = open_page(PAGE, **{**link, "titan_threshold": "0.5"})
    assert "1 of 3 suppliers reaches the threshold of 0.5." in page_text(page)
    assert len(server.calls) == calls
    assert not open_page(PAGE).dataframe
    assert "no longer kept" in page_text(open_page(PAGE, search="gone"))


def test_the_ticked_candidates_go_to_score_with_the_charter(server, monkeypatch):
    went = []
    monkeypatch.setattr("streamlit.switch_page", lambda script, **_: went.append(script))
    page = searched()
    assert button(page, "Score").label == "Score 2 candidates"
    page.session_state[page.dataframe[0].key] = {"selection": {"rows": [1]}}
    request = button(page, "Score").click().run().session_state["score_request"]
    assert request.pop("subjects").rows(named=True) == [
        {
            "subject": "Birk",
            "description": "boxes @0.25",
            "source": "history",
            "position": "1",
            "similarity": "0.250000",
        }
    ]
    assert request.pop("charter").endswith("during the contract.")
    assert request == {"rubric": "supplier-match", "group": "Vaccine distribution to rural clinics"}
    assert went == ["pages/score.py"]


def test_the_samples_are_searched_only_when_nothing_else_is(server):
    assert "synthetic samples" in page_text(searched(history=None))
    server.script = with_nova([{"text": "Dun | reefers @0.95"}, cite("https://dun.example")])
    page = searched(history=None, web=True)
    assert "1 of 1 suppliers" in page_text(page)
    assert page.dataframe[1].value.to_numpy().tolist() == [["Dun", "https://dun.example"]]


def test_a_failed_search_shows_why_and_no_earlier_results(server):
    page = searched()
    page.text_area(key="charter").set_value(" ")
    assert "The charter is empty" in page_text(button(page, "Search").click().run())
    assert not page.run().dataframe


def test_a_visitor_who_may_only_look_cannot_search(server, monkeypatch):
    monkeypatch.setattr(access, "admit", lambda: access.Visitor("guest", can_change=False))
    assert button(open_page(PAGE), "Search").disabled


def test_a_recorded_search_is_audited_by_source(store):
    assert "No search is recorded" in page_text(open_page(PAGE, task="Recorded searches"))
    scores = """
        subject,fit,reported_total,source,position,similarity
        Acme,40,85,web,0,
        Birk,60,60,history,1,0.4
        Cald,70,70,history,2,0.3
    """
    loads.load(store, inputs(scores, rubric(fit=1)))
    page = open_page(PAGE, task="Recorded searches")
    assert "2 of 3 results have a real similarity; 1 total follows list position." in page_text(page)
    counts = page.dataframe[0].value
    assert counts[["Source", "Results", "Total follows position"]].to_numpy().tolist() == [
        ["history", 2, 0],
        ["web", 1, 1],
    ]
    faults = json.loads(page.get("bidi_component")[0].proto.json)
    assert re.findall('cf-warning">(.*?)<', faults) == ["No real similarity", "Total follows position"]
