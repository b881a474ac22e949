"""Two runs or two loads side by side, under one rubric or two.

Scorecards are matched by group, subject and judge, and by the order of their runs, whose names may differ. Criteria are
matched by name. The findings that compare runs belong to neither side, and are left out.
"""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from scoring import core
from scoring.findings import ACROSS_RUNS
from scoring.results import Audit, in_run_order
from scoring.summary import counted

CHANGE = pl.Enum(["new", "fixed", "dropped", "remains"])

_MATCH = ["named", "turn", "subject", "judge"]
_FACTS = ["card", "load", "group", "run", "total_bp", "reported_bp", "rank"]


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Audit
    after: Audit

    @cached_property
    def _named(self) -> pl.Expr:
        """Two sides of one group each are compared, whatever they call it."""
        one_each = all(side.scorecards["group"].n_unique() == 1 for side in (self.before, self.after))
        return pl.lit("") if one_each else pl.col("group")

    def _cards(self, side: Audit) -> pl.DataFrame:
        runs = in_run_order(side.scorecards.select("group", "load", "run").unique())
        runs = runs.with_columns(named=self._named, turn=pl.col("run").cum_count().over("group"))
        return side.scorecards.select(*_FACTS, "subject", "judge").join(runs, on=["group", "load", "run"])

    @cached_property
    def cards(self) -> pl.DataFrame:
        """The scorecards of both sides. The earlier side's columns end in `_before`; either side's may be null."""
        before, after = self._cards(self.before), self._cards(self.after)
        return after.join(before, on=_MATCH, how="full", suffix="_before", nulls_equal=True, coalesce=True)

    @cached_property
    def shared(self) -> pl.DataFrame:
        return self.cards.drop_nulls(["card", "card_before"])

    @cached_property
    def changed(self) -> pl.DataFrame:
        """The shared scorecards whose computed or reported total differs, largest change first.

        `gap_change_bp` is the part of `reported_change_bp` that the criteria do not account for.
        """
        change = pl.col("total_bp").fill_null(0) - pl.col("total_bp_before").fill_null(0)
        claimed = pl.col("reported_bp") - pl.col("reported_bp_before")
        return (
            self.shared.with_columns(reported_change_bp=claimed, gap_change_bp=claimed - change)
            .filter(pl.col("total_bp").ne_missing(pl.col("total_bp_before")) | (claimed != 0))
            .sort(-pl.max_horizontal(change.abs(), claimed.abs()), *_MATCH, nulls_last=True)
        )

    @cached_property
    def criteria(self) -> pl.DataFrame:
        """`folded`, `title` and `order` of the criteria of both sides, the later side's first."""
        both = pl.concat([self.after.criteria, self.before.criteria]).unique(
            "folded", keep="first", maintain_order=True
        )
        title = pl.col("title")
        apart = pl.when(title.is_duplicated()).then(pl.format("{} ({})", title, "criterion")).otherwise(title)
        return both.select("folded", title=apart).with_row_index("order")

    @cached_property
    def parts(self) -> pl.DataFrame:
        """`card`, `order`, `title` and `change_bp` of each contribution that changed. They add up to the total's."""

        def contributions(side: Audit, card: str, sign: int) -> pl.DataFrame:
            theirs = self.changed.select(own=card, card="card")
            cells = core.contributions(side.cells.filter(pl.col("card").is_in(theirs["own"].implode())))
            folded = dict(side.criteria.select("criterion", "folded").iter_rows())
            return cells.select(
                own="card",
                folded=pl.col("criterion").replace_strict(folded, return_dtype=pl.String),
                change_bp=pl.col("contribution_bp").fill_null(0) * sign,
            ).join(theirs, on="own")

        both = pl.concat([contributions(self.after, "card", 1), contributions(self.before, "card_before", -1)])
        moved = both.group_by("card", "folded").agg(pl.sum("change_bp")).filter(pl.col("change_bp") != 0)
        return moved.join(self.criteria, on="folded").drop("folded").sort("card", "order")

    @cached_property
    def findings(self) -> pl.DataFrame:
        """The findings of both sides, each with its `change`. One is `dropped`, not fixed, if its subject went too."""
        key = [*_MATCH, "kind", "folded"]

        def found(side: Audit, card: str) -> pl.DataFrame:
            turns = self.cards.select("turn", card=card).drop_nulls()
            folded = dict(side.criteria.select("criterion", "folded").iter_rows())
            return (
                side.findings.filter(~pl.col("kind").is_in(ACROSS_RUNS))
                .join(turns, on="card", how="left", maintain_order="left")
                .with_columns(named=self._named, folded=pl.col("criterion").replace(folded))
            )

        def among(rows: pl.DataFrame, others: pl.DataFrame, on: list[str]) -> pl.Series:
            marks = others.select(on).unique().with_columns(there=True)
            return rows.join(marks, on=on, how="left", nulls_equal=True, maintain_order="left")["there"].is_not_null()

        before, after = found(self.before, "card_before"), found(self.after, "card")
        gone = before.filter(~among(before, after, key))
        scored = self.cards.drop_nulls("card")
        still_there = among(gone, scored, _MATCH) | (gone["card"].is_null() & among(gone, scored, ["named", "subject"]))

        def labelled(rows: pl.DataFrame, test: pl.Series, yes: str, no: str) -> pl.DataFrame:
            return rows.with_columns(change=pl.when(test).then(pl.lit(yes, CHANGE)).otherwise(pl.lit(no, CHANGE)))

        both = [
            labelled(after, among(after, before, key), "remains", "new"),
            labelled(gone, still_there, "fixed", "dropped"),
        ]
        return pl.concat(both).sort("change", maintain_order=True).drop("named", "turn", "folded")

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = dict(self.findings["change"].value_counts().iter_rows())
        return {change: counts.get(change, 0) for change in CHANGE.categories}

    @cached_property
    def answer(self) -> str:
        shared = self.shared.height
        if not shared:
            return "The two have no scorecard in common, so there is nothing to compare."
        computed = int(self.changed["total_bp"].ne_missing(self.changed["total_bp_before"]).sum())
        reported = self.changed.filter(pl.col("reported_change_bp") != 0).height
        said = (
            f"{counted(self.counts['fixed'], 'finding is', 'findings are')} fixed and {self.counts['new']:,} new. "
            f"Of {counted(shared, 'shared scorecard')}, the computed total changes in {computed:,}"
            + (f" and the reported total in {reported:,}." if reported else ".")
        )
        lost, gained = self.cards["card"].null_count(), self.cards["card_before"].null_count()
        if lost:
            said += f" {counted(lost, 'scorecard is', 'scorecards are')} only in the first."
        return said + (f" {counted(gained, 'scorecard is', 'scorecards are')} only in the second." if gained else "")
