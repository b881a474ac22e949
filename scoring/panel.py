"""The judges one by one: how lenient each is, where they differ, and what the ranking would be without each.

Scores are compared as the judges gave them, in points of 100 so that criteria on different scales can stand together.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import polars as pl

from scoring.keys import numbered
from scoring.results import Audit
from scoring.stability import and_listed
from scoring.summary import counted
from scoring.what_if import Scenario, Trial, winners

Between = Literal["judges", "runs"]

_points = pl.col("points")


@dataclass(frozen=True, eq=False)
class Panel:
    audit: Audit

    @cached_property
    def _scores(self) -> pl.DataFrame:
        """The valid scores. Those with one number in `judges` differ only by judge, and in `runs` only by run."""
        cards, criteria = self.audit.scorecards, self.audit.criteria
        first_rules = dict(criteria.with_row_index().filter(order=0).select("rubric_sha256", "index").iter_rows())
        places = cards.select(
            rule=pl.col("rubric_sha256").replace_strict(first_rules),
            in_run=numbered(cards, ["load", "group", "run", "subject"])[0],
            subject=numbered(cards, ["rubric_sha256", "group", "subject"])[0],
        )
        rows = self.audit.judgements.select("card", "order", "judge", "state", "value").with_row_index("row")
        rows = rows.filter(state="valid")
        rows = rows.hstack(places[cards["card"].search_sorted(rows["card"])])
        rule, order = pl.col("rule") + pl.col("order"), pl.col("order").cast(pl.Int64)
        judge = pl.col("judge").rank("dense").cast(pl.Int64)
        return rows.select(
            "row",
            "card",
            "order",
            "judge",
            title=pl.lit(criteria["title"]).gather(rule),
            points=pl.col("value") / pl.lit(criteria["high"]).gather(rule) * 100,
            judges=order * cards.height + pl.col("in_run"),
            runs=(order * cards.height + pl.col("subject")) * judge.max() + judge,
        )

    def _gaps(self, between: Between) -> pl.DataFrame:
        """Each score less the mean of the others that it is compared with, where there are any."""
        count, total = pl.len().over(between), _points.sum().over(between)
        scores = self._scores.with_columns(count=count, total=total).filter(pl.col("count") > 1)
        return scores.with_columns(gap=_points - (pl.col("total") - _points) / (pl.col("count") - 1))

    def distances(self, between: Between) -> pl.DataFrame:
        """By criterion and judge, the mean `distance` from the other judges, or from the judge's own other runs."""
        return (
            self._gaps(between)
            .group_by("title", "judge")
            .agg(pl.min("order"), distance=pl.col("gap").abs().mean().round(2), scores=pl.len())
            .sort("order", "title", "judge")
        )

    def profiles(self) -> pl.DataFrame:
        """By judge: `answers`, how many were `invalid`, `missing` or `clamped`, and `leniency` against the others."""
        state = pl.col("state")
        rows = self.audit.judgements.select("judge", "state", "used", "value")
        counts = rows.filter(~state.is_in(["unknown", "computed", "duplicate"])).group_by("judge")
        leniency = self._gaps("judges").group_by("judge").agg(leniency=pl.mean("gap").round(2) + 0.0)
        return (
            counts.agg(
                answers=pl.len(),
                invalid=state.is_in(["invalid", "conflicting"]).sum(),
                missing=(state == "missing").sum(),
                clamped=(pl.col("used") < pl.col("value")).sum(),
            )
            .join(leniency, on="judge", how="left")
            .sort("judge")
        )

    def disagreements(self, between: Between) -> pl.DataFrame:
        """Widest first: the `spread`, the `rows` of the judgements, and the first one's criterion and scorecard."""
        spreads = self._scores.group_by(between).agg(
            pl.first("card", "order", "title", "judge"), rows="row", spread=(_points.max() - _points.min()).round(2)
        )
        spreads = spreads.filter(pl.col("spread") > 0).rename({"judge": "scorer"})
        cards = self.audit.scorecards.select("card", "load", "group", "run", "subject", "judge")
        within = ["load", "run"] if between == "judges" else ["scorer"]
        return spreads.join(cards, on="card").sort(-pl.col("spread"), "group", "subject", "order", *within)


@dataclass(frozen=True)
class Without:
    judge: str
    #: `card` and `rank` without that judge, or None where too few judges remain.
    ranks: pl.DataFrame | None
    verdict: str


def without(run: Audit, judge: str) -> Without:
    """One run, ranked without one of its judges."""
    trial = Trial(run, Scenario(without_judge=judge))
    needed = trial.rules.settings.min_valid
    left = judges_of(run).len() - 1
    if left < needed:
        return Without(judge, None, f"Too few judges remain: {left}, where the rubric needs {needed}.")
    outcome = trial.outcome(trial.recorded_weights)
    now, recorded = (sorted(winners(outcome, rank)["subject"]) for rank in ("rank", "recorded_rank"))
    verdict = "The winner stays."
    if now != recorded:
        verdict = f"First place goes to {and_listed(now)}." if now else "Nobody has a total."
    moved = int(outcome["rank"].ne_missing(outcome["recorded_rank"]).sum())
    verdict += f" {counted(moved, 'rank changes', 'ranks change')}." if moved else " No rank changes."
    if lost := int(trial.cells["missing"].sum()) - int(run.cells["missing"].sum()):
        verdict += f" Too few judges remain for {counted(lost, 'criterion score')}, now missing."
    return Without(judge, outcome.select("card", "rank"), verdict)


def judges_of(audit: Audit) -> pl.Series:
    """Those who gave a score that counts."""
    return audit.judgements["judge"].filter(audit.judgements["used"].is_not_null()).unique().sort()
