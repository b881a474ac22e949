"""Whether one series of runs gives one result, in a sentence and in a table.

The winner is the same in 3 of 3 runs; C and B swap places in run 3, on methodology.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from scoring import across_runs, run_pairs
from scoring.results import Audit, in_run_order
from scoring.summary import counted
from scoring.values import points


def and_listed(names: Sequence[str], most: int = 3) -> str:
    """`A`, `A and B`, `A, B and C`, `A, B and 7 others`."""
    *first, last = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    return f"{', '.join(first)} and {last}" if first else last


def in_prose(title: str) -> str:
    """A criterion's title within a sentence: `track record`, but `ISO compliance`."""
    return title[0].lower() + title[1:] if title[1:] == title[1:].lower() else title


@dataclass(frozen=True, eq=False)
class Stability:
    #: One group under one rubric, and one judge where judges are kept separate.
    audit: Audit

    @cached_property
    def runs(self) -> pl.DataFrame:
        """`load`, `run` and its `title`, in order."""
        runs = in_run_order(self.audit.scorecards.select("load", "run").unique())
        title = across_runs.run_title(pl.col("run"))
        apart = pl.format("{} ({})", title, pl.int_range(pl.len()) + 1)
        return runs.with_columns(title=pl.when(title.str.to_lowercase().is_duplicated()).then(apart).otherwise(title))

    @cached_property
    def cards(self) -> pl.DataFrame:
        """The scorecards with their run's `turn` and `title`."""
        runs = self.runs.with_row_index("turn")
        return self.audit.scorecards.join(runs, on=["load", "run"], maintain_order="left")

    @cached_property
    def subjects(self) -> pl.DataFrame:
        """Best first: each subject's `range_bp`, `best_rank` and `worst_rank`, and the `card` of its lowest total."""
        total, rank = pl.col("total_bp"), pl.col("rank")
        return (
            self.cards.select("subject", "card", "total_bp", "rank", "turn")
            .sort("total_bp", "turn", nulls_last=True)
            .group_by("subject")
            .agg(
                pl.first("card"),
                range_bp=total.max() - total.min(),
                best_rank=rank.min(),
                worst_rank=rank.max(),
                mean_bp=total.mean(),
            )
            .sort(-pl.col("mean_bp"), "best_rank", "subject", nulls_last=True)
        )

    @cached_property
    def answer(self) -> str:
        if self.runs.height == 1:
            return "There is only one run under this rubric, so there is nothing to compare."
        lined = run_pairs.lined_up(self.audit.scorecards)
        pairs = run_pairs.beside_baseline(lined)
        if pairs.is_empty():
            return (
                f"The {self.runs.height} runs have no subject with a total in common, so there is nothing to compare."
            )
        changes = across_runs.explained(self.audit.scorecards, self.audit.cells, lined, pairs)
        compared = self.cards["turn"].gather(pl.concat([pairs["row"], pairs["row_before"]])).n_unique()
        if "winner_changed" in changes["kind"]:
            said = self._new_winner(changes.row(by_predicate=pl.col("kind") == "winner_changed", named=True))
        elif lined["subject"].n_unique() == 1:
            said = f"One subject was scored, in {compared} runs; {self._widest(changes)}."
        else:
            rest = self._highest_move(changes) or f"no rank changes, and {self._widest(changes)}"
            said = f"The winner is the same in {compared} of {compared} runs; {rest}."
        if pairs["partial"].any() or compared < self.runs.height:
            said += " The runs did not all score the same subjects, so each is compared on those that it shares."
        return said

    def _new_winner(self, change: dict[str, Any]) -> str:
        firsts = self.cards.filter("eligible", rank=1)["subject"].value_counts()
        firsts = firsts.sort("count", "subject", descending=[True, False])
        tally = and_listed([f"{name} is first in {counted(count, 'run')}" for name, count in firsts.head(3).rows()])
        tally += f"; {counted(firsts.height - 3, 'other')} also came first" if firsts.height > 3 else ""
        card = self.cards.row(change["row"], named=True)
        level = change["rival"] is not None and self.cards["rank"][change["rival"]] == card["rank"]
        verb = "loses" if change["place"] != 1 or not card["eligible"] else "ties for" if level else "takes"
        place = "first place among the shared subjects" if change["partial"] else "first place"
        return (
            f"The winner changes: {card['subject']} {verb} {place} in {card['title']}{self._on(change)}. "
            f"In all, {tally}."
        )

    def _highest_move(self, changes: pl.DataFrame) -> str:
        moves = changes.filter(kind="rank_changed")
        if moves.is_empty():
            return ""
        moves = moves.with_columns(self.cards["subject"].gather(moves["row"]))
        move = moves.sort(pl.min_horizontal("place", "place_before"), "rose", "subject").row(0, named=True)
        swapped = moves.filter(row=move["rival"], place=move["place_before"], place_before=move["place"])
        verb = "rises" if move["rose"] else "falls"
        what = f"{verb} from rank {move['place_before']} to {move['place']}"
        if swapped.height:
            what = f"and {swapped['subject'][0]} swap places"
        said = f"{move['subject']} {what} in {self.cards['title'][move['row']]}{self._on(move)}"
        others = moves.height - 1 - swapped.height
        return f"{said}, and {counted(others, 'other rank changes', 'other ranks change')}" if others else said

    def _widest(self, changes: pl.DataFrame) -> str:
        widest = self.subjects.select(pl.max("range_bp")).item()
        tiers = changes.filter(kind="tier_changed").height
        moved = f"totals move by up to {points(widest)}" if widest else "no total moves"
        return f"{moved}, which changes {counted(tiers, 'tier')}" if tiers else moved

    def _on(self, change: dict[str, Any]) -> str:
        titles = dict(self.audit.criteria.select("criterion", "title").iter_rows())
        return f", on {in_prose(titles[change['criterion']])}" if change["criterion"] else ""
