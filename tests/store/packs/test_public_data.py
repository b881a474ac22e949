"""Packs of real files, which need options or bring their own rubrics."""

import polars as pl

from tests.store.packs.packing import table


def test_they_verify_whole_and_in_part(outside_data, store, crossfoot, tmp_path):
    peers = outside_data / "peers"
    scorecard = [outside_data / "scorecard_pepr.csv", "--rubric", outside_data / "scorecard.toml"]
    for words in (
        [*scorecard, "--map", "subject=tag", "--map", "reported_total=overall_score"],
        [peers / "promptfoo-0.126.0-edge.json", peers / "promptfoo-0.126.0-repeat3.jsonl"],
        [peers / "promptfoo-0.126.0-repeat3.json"],
        [peers / "inspect-0.3.299-epochs3.eval", peers / "inspect-0.3.299-epochs3.json"],
    ):
        assert crossfoot("load", *words).status == 0
    whole = tmp_path / "whole"
    crossfoot("export", "--out", whole)
    assert [crossfoot("verify", *words).status for words in ([], [whole])] == [0, 0]
    totals = table(whole, "totals")
    for group in totals.group_by("load").agg(pl.min("group"))["group"].unique():
        crossfoot("export", "--out", tmp_path / "part", f"--group={group}")
        assert table(tmp_path / "part", "totals").equals(totals.filter(group=group))
        done = crossfoot("verify", tmp_path / "part")
        assert done.status == 0, done.out
