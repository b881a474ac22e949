"""Totals and ranks in pandas as it is most often written: read everything, merge, and apply a function to each row."""

import json
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.peers.with_pandas import normalise, ranked, read, with_prices


def totals(judgements: pd.DataFrame, subjects: pd.DataFrame, rubric: dict[str, Any]) -> pd.DataFrame:
    evidence = rubric["evidence"]
    criteria = {each["id"]: each for each in rubric["criteria"][1:]}
    subjects, bids = with_prices(subjects, rubric)
    fields = rubric["eligibility"]["required_fields"]
    rows = judgements.merge(bids.assign(**{field: bids[field].map(normalise) for field in fields}))
    rows["score"] = pd.to_numeric(rows["score"], errors="coerce")
    rows = rows[rows["score"].isin(range(6))]

    def clamped(row: "pd.Series[Any]") -> float:
        source = row[criteria[row["criterion"]]["source_fields"][0]]
        quotes = map(normalise, json.loads(row["quote"]))
        if row["score"] < evidence["from_score"] or any(
            len(q) >= evidence["min_chars"] and q in source for q in quotes
        ):
            return float(row["score"])
        return float(evidence["clamp_to"])

    rows["score"] = rows.apply(clamped, axis=1)
    rows["weight"] = rows["criterion"].map({name: each["weight_bp"] for name, each in criteria.items()})
    return ranked(rows, subjects, bids, rubric)


if __name__ == "__main__":
    totals(*read(Path(sys.argv[1]), None)).to_csv(sys.argv[2], index=False)
