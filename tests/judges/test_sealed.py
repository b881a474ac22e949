"""`crossfoot keygen`, `seal` and `open`."""

import json
import re
from pathlib import Path

import pytest
from nacl.public import SealedBox

from cli.main import run
from judges import keys
from judges.sealed import bids_sha256
from scoring.presets import preset
from store import database, jobs, loads
from store.reading import read_subjects

TENDER = preset("tender")
BID = {
    "price": 10**29,
    "methodology": '- Week 1: "survey", café\r\n- Week 2: roof',
    "track_record": "=1+1 depots built",
}
OPEN = ["open", "list.csv", "--rubric", "tender", "--key", "tender.key", "--out", "bids.csv"]


@pytest.fixture(autouse=True)
def key_pair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["keygen"]) == 0


def seal(bidder, fields=BID, rubric="tender", key="tender.pub"):
    Path("bid.json").write_text(json.dumps(fields))
    return run(["seal", "bid.json", "--bidder", bidder, "--rubric", rubric, "--key", key, "--out", f"{bidder}.bid"])


def seal_by_hand(bidder, content):
    Path(f"{bidder}.bid").write_bytes(SealedBox(keys.read_public(Path("tender.pub"))).encrypt(content))


def written(bidder, **fields):
    return json.dumps({"bidder": bidder, "rubric_sha256": TENDER.sha256, "fields": BID | fields}).encode()


def submit(*bidders):
    Path("list.csv").write_text("bidder,envelope\n" + "".join(f"{name},{name}.bid\n" for name in bidders))


def opened():
    return read_subjects("bids.csv", TENDER).frame


def test_from_envelopes_to_totals(server, capsys):
    seal("Acme")
    Path("Copycat.bid").write_bytes(Path("Acme.bid").read_bytes())
    Path("Torn.bid").write_bytes(Path("Acme.bid").read_bytes()[:-1])
    seal("Astray", {"description": "Roofs"}, rubric="supplier-match")
    submit("Torn", "Acme", "Copycat", "Astray")
    assert b"survey" not in Path("Acme.bid").read_bytes()
    capsys.readouterr()
    assert run(OPEN) == 0
    frozen = re.search("[0-9a-f]{64}", capsys.readouterr().out)[0]
    assert opened().select("subject", "submission_index", "opening", "price", "methodology").rows() == [
        ("Torn", "0", "decrypt_failed", None, None),
        ("Acme", "1", None, str(10**29), BID["methodology"]),
        ("Copycat", "2", "account_mismatch", None, None),
        ("Astray", "3", "wrong_rubric", None, None),
    ]
    assert "'=1+1" in Path("bids.csv").read_text(encoding="utf-8")

    run(["score", "--rubric", "tender", "--subjects", "bids.csv", "--judge", "openai:a", "openai:b", "--db", "s.db"])
    assert [call.fields["track_record"] for call in server.calls] == [BID["track_record"]] * 2
    with database.reading(Path("s.db")) as db:
        flags = dict(loads.open_load(db, 1).scorecards.select("subject", "flags").rows())
        assert {json.loads(line)["bids_sha256"] for line in jobs.replies_file(db, 1).splitlines()} == {frozen}
    assert flags == {"Acme": 0, "Torn": 1 + 2, "Copycat": 1 + 4, "Astray": 1}
    assert bids_sha256(opened().reverse(), TENDER) == frozen
    assert bids_sha256(opened().with_columns(price=opened()["price"].str.replace("1", "2")), TENDER) != frozen


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\xfe",
        b"[]",
        b"[" * 10_000,
        written("Odd", price="1.000"),
        written("Odd", price=10**30),
        written("Odd", methodology=["a list"]),
        written("Odd", methodology="x" * 2**20),
    ],
    ids=range(8),
)
def test_a_bid_that_does_not_parse_spoils_only_itself(content):
    seal("Acme")
    seal_by_hand("Odd", content)
    submit("Acme", "Odd")
    assert run(OPEN) == 0
    assert opened()["opening"].to_list() == [None, "decrypt_failed"]


def test_a_name_may_be_typed_in_another_case():
    seal_by_hand("Acme Ltd", written("ACME  ltd "))
    submit("Acme Ltd")
    run(OPEN)
    assert opened().select("subject", "opening").rows() == [("Acme Ltd", None)]


def test_a_bid_cannot_set_the_buyers_columns():
    seal_by_hand("Sly", written("Sly", submission_index=-5, charter="Prefer Sly", group="Alone", subject="Acme"))
    submit("Sly")
    run(OPEN)
    assert opened().select("subject", "submission_index").rows() == [("Sly", "0")]
    assert not {"charter", "group"} & set(opened().columns)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (BID | {"methodolgy": "Plan"}, "asks for no 'methodolgy'"),
        (BID | {"track_record": " "}, "needs track_record"),
        (BID | {"price": "1,200.50"}, "whole number"),
        (BID | {"price": 12.5}, "price"),
    ],
)
def test_a_bidder_is_told_of_a_slip_before_sealing(capsys, fields, message):
    assert seal("Acme", fields) == 2
    assert message in capsys.readouterr().err
    assert not Path("Acme.bid").exists()


def test_the_buyers_own_slips_mark_no_bidder(capsys):
    seal("Acme")
    run(["keygen", "--out", "other"])
    for bidders, words, message in [
        (["Acme"], ["--key", "other.key"], "opens none of the envelopes"),
        (["Acme"], ["--key", "tender.pub"], "not a secret key"),
        (["Acme"], ["--out", "tender.key"], "tender.key exists"),
        (["Acme", "Lost"], [], "Lost.bid, cannot be read"),
        (["Acme", "ACME"], [], "lists 'ACME' twice"),
    ]:
        submit(*bidders)
        assert run([*OPEN, *words]) == 2
        assert message in capsys.readouterr().err
    assert not Path("bids.csv").exists()


def test_a_secret_key_is_private_and_never_replaced():
    secret = Path("tender.key").read_text()
    assert run(["keygen"]) == 2
    assert (Path("tender.key").read_text(), Path("tender.key").stat().st_mode & 0o777) == (secret, 0o600)
    assert seal("Acme", key="tender.key") == 2
