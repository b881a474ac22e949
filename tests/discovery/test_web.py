import pytest

from discovery.web import read_reply
from tests.discovery.providers import cite


@pytest.mark.parametrize(
    "line",
    [
        "3M - Europe | Tapes: all kinds",
        "1. **3M - Europe** | Tapes: all kinds",
        "| 3M - Europe | Tapes: all kinds |",
        "- **3M - Europe:** Tapes: all kinds\n",
    ],
)
def test_a_line_is_read_however_it_is_dressed(line):
    found = read_reply([{"text": f"Here are some suppliers:\n\n{line}"}, cite("https://a.example/x")])
    assert found.rows.rows() == [("3M - Europe", "Tapes: all kinds", "web", ["https://a.example/x"])]
    assert found.notes == ()


def test_each_citation_goes_with_the_line_before_it():
    blocks = [
        {"text": "A | Vans"},
        cite("https://a.example"),
        {"text": " and lorries"},
        cite("https://a2.example"),
        {"text": ".\nRumour | Nothing cited\nB | Ships"},
        cite("ftp://b.example", "https://b.example"),
        {"text": "\nThese are all good."},
        cite("https://c.example"),
    ]
    found = read_reply(blocks)
    assert found.rows.drop("source").rows() == [
        ("A", "Vans and lorries.", ["https://a.example", "https://a2.example"]),
        ("B", "Ships", ["https://b.example"]),
    ]
    assert found.notes == (
        "Left out 1 of Nova's 3 suggestions, for citing no web page.",
        "Left out 1 of Nova's cited lines, for not giving a name and a description.",
    )


def test_a_line_that_was_cut_off_is_left_out():
    blocks = [{"text": "A | Vans"}, cite("https://a.example"), {"text": "\nB | Is not"}, cite("https://b.example")]
    assert read_reply(blocks, cut_short=True).rows["name"].to_list() == ["A"]
