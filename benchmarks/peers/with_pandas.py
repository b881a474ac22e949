"""Totals and ranks in tuned pandas. It reads only the columns that it needs, and loops over plain lists."""

import json
import sys
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd

NEEDED = ["group", "run", "subject", "criterion", "score", "quote"]


def normalise(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def has_evidence(quotes: str, source: str, min_chars: int) -> bool:
    return any(len(quote) >= min_chars and quote in source for quote in map(normalise, json.loads(quotes)))


def with_prices(subjects: pd.DataFrame, rubric: dict[str, Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All subjects with `eligible`, and the eligible ones with `price_bp`."""
    fields = rubric["eligibility"]["required_fields"]
    in_bounds = subjects["price"].between(1, int(rubric["eligibility"]["max_price"]))
    subjects = subjects.assign(eligible=in_bounds & subjects[fields].notna().all(axis=1))
    bids = subjects[subjects["eligible"]]
    bids = bids.assign(price_bp=bids.groupby("group")["price"].transform("min") * 10_000 // bids["price"])
    return subjects, bids


def totals(judgements: pd.DataFrame, subjects: pd.DataFrame, rubric: dict[str, Any]) -> pd.DataFrame:
    judged = rubric["criteria"][1:]
    evidence, fields = rubric["evidence"], rubric["eligibility"]["required_fields"]
    criteria = pd.DataFrame(
        [(each["id"], each["weight_bp"], each["source_fields"][0]) for each in judged],
        columns=["criterion", "weight", "field"],
    )

    subjects, bids = with_prices(subjects, rubric)
    texts = bids.melt(["group", "subject"], fields, var_name="field", value_name="text")
    # As objects the texts are shared between rows by the merge, not copied.
    texts["text"] = pd.Series([normalise(text) for text in texts["text"].tolist()], dtype=object)

    rows = judgements[NEEDED].assign(score=pd.to_numeric(judgements["score"], errors="coerce"))
    rows = rows[rows["score"].isin(range(6))].merge(criteria, on="criterion")
    rows = rows.merge(texts, on=["group", "subject", "field"])
    high = rows[rows["score"] >= evidence["from_score"]]
    pairs = zip(high["quote"].tolist(), high["text"].tolist(), strict=True)
    unsupported = [not has_evidence(quotes, text, evidence["min_chars"]) for quotes, text in pairs]
    rows.loc[high.index[unsupported], "score"] = evidence["clamp_to"]
    return ranked(rows, subjects, bids, rubric)


def ranked(rows: pd.DataFrame, subjects: pd.DataFrame, bids: pd.DataFrame, rubric: dict[str, Any]) -> pd.DataFrame:
    price = rubric["criteria"][0]
    key = ["group", "run", "subject"]
    scores = rows.groupby([*key, "criterion", "weight"], sort=False)["score"]
    medians = scores.quantile(0.5, interpolation="lower").where(scores.size() >= rubric["min_valid"], 0).reset_index()
    medians["points"] = medians["score"].astype("int64") * 2000 * medians["weight"]
    cards = medians.groupby(key, as_index=False)[["points"]].sum()
    cards = cards.merge(bids[["group", "subject", "price", "price_bp", "submission_index"]], on=["group", "subject"])
    cards["total_bp"] = (cards["points"] + price["weight_bp"] * cards["price_bp"]) // 10_000

    excluded = subjects.loc[~subjects["eligible"], ["group", "subject", "submission_index"]]
    excluded = excluded.merge(cards[["group", "run"]].drop_duplicates(), on="group").assign(total_bp=0)
    cards = pd.concat([cards, excluded])
    cards = cards.sort_values(["total_bp", "price", "submission_index"], ascending=[False, True, True])
    cards["rank"] = cards.groupby(["group", "run"]).cumcount() + 1
    return cards[[*key, "total_bp", "rank"]]


def read(folder: Path, columns: list[str] | None) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    return (
        pd.read_csv(folder / "judgements.csv", usecols=columns, dtype={"score": str}),
        pd.read_csv(folder / "subjects.csv"),
        tomllib.loads((folder / "rubric.toml").read_text(encoding="utf-8")),
    )


if __name__ == "__main__":
    totals(*read(Path(sys.argv[1]), NEEDED)).to_csv(sys.argv[2], index=False)
