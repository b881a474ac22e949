"""What Explain gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import polars as pl

from scoring.causes import with_causes
from scoring.explain.regimes import Regime
from scoring.explain.search import Formula
from scoring.explain.table import Table
from scoring.rubric import FULL_BP, Rubric
from scoring.rules import Rules
from scoring.values import NANO

Verdict = Literal["found", "undetermined", "no_formula"]

_KEY = ["group", "run", "subject", "judge"]


@dataclass(frozen=True, eq=False)
class Explanation:
    verdict: Verdict
    sentence: str
    evidence: Sequence[str]
    table: Table
    #: The rubric that the totals were said to follow, if there is one.
    stated: Rubric | None
    #: The formula that was found, or under `no_formula` the best fit.
    formula: Formula | None = None
    #: The ids of the criteria whose weights cannot be told apart.
    undecided: Sequence[str] = ()
    regimes: Sequence[Regime] = ()
    #: The share of the total that comes from outside the file, and from list position.
    hidden_share: float | None = None
    position_share: float | None = None

    @property
    def rubric(self) -> Rubric | None:
        """The recovered rubric. A best fit is not one."""
        return self.formula.rubric if self.formula and self.verdict == "found" else None

    @cached_property
    def weights(self) -> pl.DataFrame:
        """`criterion`, `title`, and as shares of 1: `stated`, the formula's `weight`, its `least` and `greatest`."""
        criteria = self.table.rubric.criteria
        shares: dict[str, Any] = dict.fromkeys(["stated", "weight", "least", "greatest"], [None] * len(criteria))
        if self.stated:
            shares["stated"] = [weight / sum(self.stated.whole_weights) for weight in self.stated.whole_weights]
        if self.formula:
            shares["weight"] = self.formula.shares
        if self.formula and self.verdict == "found":
            shares["least"], shares["greatest"] = self.formula.ranges.T
        names = pl.DataFrame({"criterion": [each.id for each in criteria], "title": [each.title for each in criteria]})
        return names.hstack(pl.DataFrame(shares, schema=dict.fromkeys(shares, pl.Float64)))

    @cached_property
    def residuals(self) -> pl.DataFrame:
        """Each row under the formula, misfits first and widest first: its key, `card`, `holds` and `cause`, and in the
        totals' own units `reported`, `computed` and `gap`. There must be a formula."""
        assert self.formula
        table, rubric = self.formula.table, self.formula.rubric
        cards, cells = table.audited(rubric)
        cells = cells.with_columns(shown=pl.Series([each.shown for each in rubric.criteria]).gather(cells["order"]))
        cards = with_causes(cards, cells, table.judgements, Rules.of([rubric]))[table.rows]
        places = min(9, max(2, 4 - rubric.total_max.adjusted()))
        reported = (pl.col("reported_nanos") / NANO).round(9)
        computed = (pl.col("total_bp") * float(rubric.total_max) / FULL_BP).round(places)
        return cards.select(
            "card",
            *_KEY,
            reported=reported,
            computed=computed,
            gap=(reported - computed).round(places),
            holds=pl.col("status") == "reconciled",
            cause="cause",
        ).sort("holds", -pl.col("gap").abs(), *_KEY)

    @property
    def misfits(self) -> pl.DataFrame:
        return self.residuals.filter(~pl.col("holds"))

    @property
    def names_misfits(self) -> bool:
        """Where a best fit gives few of the totals, the rows that it misses are no finding."""
        return self.formula is not None and 0.6 < self.formula.holds.mean() < 1

    def document(self) -> dict[str, Any]:
        """As JSON values. Only a formula that was found has its `weights` at the top."""
        found: dict[str, Any] = {"verdict": self.verdict, "sentence": self.sentence, "evidence": list(self.evidence)}
        found["rows"] = len(self.table)
        if self.formula and self.verdict == "found":
            ranges = self.weights.select("criterion", pl.concat_list(pl.col("least", "greatest").round(6)))
            found |= _described(self.formula) | {"ranges": dict(ranges.iter_rows())}
            found["misfits"] = self.misfits.drop("card", "holds").to_dicts()
        elif self.formula:
            found["best_fit"] = _described(self.formula)
        regimes = [
            {
                "by": each.by,
                "names": each.names,
                "rows": len(each.formula.table),
                "settled": each.settled,
                **_described(each.formula),
            }
            for each in self.regimes
        ]
        extras = {"undecided": list(self.undecided), "regimes": regimes}
        shares = {"hidden_share": self.hidden_share, "position_share": self.position_share}
        found |= {name: value for name, value in extras.items() if value}
        return found | {name: round(share, 2) for name, share in shares.items() if share is not None}


def _described(formula: Formula) -> dict[str, Any]:
    rubric = formula.rubric
    return {
        "reconciled": formula.count,
        "weights": {each.id: float(share) for each, share in zip(rubric.criteria, formula.shares, strict=True)},
        "scale": [float(end) for end in rubric.scale],
        "total_max": float(rubric.total_max),
        "missing": rubric.missing,
        "parts_rounded": rubric.parts_rounded,
        "combine": rubric.combine,
    }
