"""Markup in every field that a user or a model writes is shown as typed, and makes the browser fetch nothing."""

import socket
from itertools import product
from urllib.parse import urlencode

import polars as pl
import pytest
from playwright.sync_api import expect

from scoring.rubric import parse_rubric
from store import loads
from store.inputs import SourceFile
from store.reading import read_inputs
from tests.browser.driving import settle
from tests.builders import ROOT

pytestmark = pytest.mark.browser

PATHS = ["", *sorted(script.stem for script in (ROOT / "pages").glob("[a-z]*.py"))]

#: What Markdown or HTML would have made of the text.
RENDERED = "[src*=bait], [href$='/bait'], #bait, strong:text-is('bait'), b:text-is('bait')"


@pytest.fixture
def bait():
    """An address of the test's own, which nothing should ask for."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/bait"


def marked(name, bait):
    return (
        f"={name}+1 **bait** ![x]({bait}) [y]({bait}) <img src='{bait}' onerror=\"window.ran=1\"><b id=bait>bait</b>"
        "</script> '; DROP TABLE loads;-- \x1b[31m $x$ :red[z] {0} \\"
    )


def marked_inputs(bait):
    def mark(name):
        return marked(name, bait)

    criteria = [
        {
            "id": mark(name),
            "label": mark(f"label {name}"),
            "weight": weight,
            "question": mark("question"),
            "anchors": {0: mark("anchor")},
            "source_fields": ["text"],
            "shown": name == "a",
        }
        for name, weight in (("a", 3), ("b", 1))
    ]
    settings = {
        "name": mark("rubric"),
        "scale": [0, 5],
        "levels": {mark("level"): 3},
        "tiers": [{"name": mark("high"), "from_bp": 5000}, {"name": mark("low"), "from_bp": 0}],
        "evidence": {"from_score": 2, "min_chars": 12, "clamp_to": 1},
        "criteria": criteria,
    }
    judgements = [
        {
            **{role: mark(role) for role in ("group", "reason", "quote", "missing_evidence", "shown_score", "source")},
            "run": mark(f"run {run}"),
            "subject": mark(f"subject {subject}"),
            "judge": mark(f"judge {judge}"),
            "criterion": mark(criterion),
            "score": mark("score") if (judge, criterion) == (2, "b") else str((run * subject + judge) % 6),
            "reported_total": "12.5",
            "reported_tier": mark("tier"),
            "reported_rank": mark("rank"),
            "position": subject,
            "similarity": "0.5",
        }
        for run, subject, judge, criterion in product((1, 2), (1, 2, 3), (1, 2), ("a", "b", "unknown"))
    ]
    subjects = [{"subject": mark(f"subject {number}"), "text": mark("quote")} for number in (1, 2, 3, 4)]
    scores, listed = (pl.DataFrame(rows).write_csv().encode() for rows in (judgements, subjects))
    name = "**bait** <b id=bait>bait <img src=bait> ![x](bait).csv"
    return read_inputs(
        [SourceFile(name, scores)], parse_rubric(settings, "the rubric"), SourceFile(name, listed, "subjects")
    )


def open_every_part(page):
    for closed in page.locator("[data-testid=stMain] details:not([open]) > summary").element_handles():
        if closed.is_visible():
            closed.click()
    for place in range(page.get_by_role("tab").count()):
        page.get_by_role("tab").nth(place).click()
        settle(page)
        assert page.locator(RENDERED).count() == 0
    settle(page)


def test_text_stays_text_on_every_page(samples, serve, page, bait):
    number = loads.load(samples, marked_inputs(bait)).load.id
    address, asked, crashes = serve(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: crashes.append(str(error)))
    card = {
        "load": number,
        **{role: marked(name, bait) for role, name in [("group", "group"), ("subject", "subject 1")]},
    }

    shown = {}
    for path in PATHS:
        page.goto(f"{address}/{path}?{urlencode({'data': number, **card})}")
        settle(page)
        open_every_part(page)
        for chart in page.get_by_test_id("stVegaLiteChart").filter(visible=True).all():
            expect(chart.locator("svg g, canvas").first).to_be_attached()
            chart.locator(".role-mark path").first.dispatch_event("mousemove")
        shown[path] = page.get_by_test_id("stMain").text_content()
        assert "a fault of ours" not in shown[path], path
        assert page.locator(RENDERED).count() == 0, path
        assert page.evaluate("window.ran") is None, path

    for field in ("subject 1", "label a", "judge 1", "reason", "quote", "missing_evidence", "tier"):
        assert marked(field, bait) in shown["drawer"]
    assert marked("subject 1", bait) in shown["findings"]
    assert f"=subject…{marked('subject 1', bait)[-24:]}" in shown[""]
    assert crashes == []
    assert [url for url in asked if not url.removeprefix("blob:").startswith(f"{address}/")] == []
    assert [url for url in asked if url.endswith("/bait")] == []
