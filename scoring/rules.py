"""Rubrics in the form that the core computes with."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from scoring.names import fold
from scoring.rubric import Rubric
from scoring.values import to_nanos

_CRITERIA: dict[str, pl.DataType | type[pl.DataType]] = {
    "rubric_sha256": pl.String,
    "order": pl.UInt32,
    "criterion": pl.String,
    "folded": pl.String,
    "title": pl.String,
    "is_price": pl.Boolean,
    "weight": pl.Int64,
    "all_weight": pl.Int64,
    "low": pl.Int64,
    "high": pl.Int64,
    "disagreement": pl.Int64,
    "shown": pl.Boolean,
    "source_fields": pl.List(pl.String),
}


@dataclass(frozen=True)
class Rules:
    """Rubrics that share every setting but their criteria, so that one pass computes them all."""

    settings: Rubric
    rubrics: dict[str, Rubric]
    #: A row for each criterion of each rubric, in order. Weights are in lowest whole terms, and scores in nanos.
    criteria: pl.DataFrame

    @classmethod
    def of(cls, rubrics: Iterable[Rubric]) -> "Rules":
        by_hash = {rubric.sha256: rubric for rubric in rubrics}
        settings, *others = by_hash.values()
        own = {"name", "criteria"}
        if any(other.model_dump(exclude=own) != settings.model_dump(exclude=own) for other in others):
            raise ValueError("rubrics that are computed together may differ only in name and criteria")
        return cls(settings, by_hash, criteria_frame(by_hash.values()))

    @property
    def source_fields(self) -> list[str]:
        return list(dict.fromkeys(field for rubric in self.rubrics.values() for field in rubric.source_fields))

    def but(self, **settings: Any) -> "Rules":
        """The same criteria under other settings, such as `missing="zero"`. Scorecards keep their rubric's hash."""
        return replace(self, settings=self.settings.changed(**settings))


def criteria_frame(rubrics: Iterable[Rubric]) -> pl.DataFrame:
    rows = []
    for rubric in rubrics:
        weights = rubric.whole_weights
        all_weight = sum(weights)
        for order, (criterion, weight) in enumerate(zip(rubric.criteria, weights, strict=True)):
            low, high = rubric.scale_of(criterion)
            rows.append(
                (
                    rubric.sha256,
                    order,
                    criterion.id,
                    fold(criterion.id),
                    criterion.title,
                    criterion.kind == "price",
                    weight,
                    all_weight,
                    to_nanos(low),
                    to_nanos(high),
                    to_nanos(rubric.disagreement_of(criterion)),
                    criterion.shown,
                    list(criterion.source_fields),
                )
            )
    return pl.DataFrame(rows, schema=_CRITERIA, orient="row")
