"""One scorecard, opened: its rows, the steps from what was shown to what was reported, and the answer in a sentence.

Plan (weight 3) is shown at 80 and record (weight 1) is hidden at 20. The system reported 80:

    Shown rows alone     80.00
    Record (hidden)     -15.00
    Total                65.00
    Gap                 +15.00
    Reported             80.00

Each level on the way is a total that the core computed, so the steps add up exactly.
"""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple

import polars as pl

from scoring import core, evidence
from scoring.records import ROW_ROLES
from scoring.results import Audit
from scoring.rubric import FULL_BP, Rubric, shortest
from scoring.rules import Rules
from scoring.summary import cause_title, counted
from scoring.values import MICRO, is_blank, points, shortest_text, wide

#: More criteria than this share one step.
_MOST_STEPS = 10


class Step(NamedTuple):
    label: str
    kind: Literal["row", "subtotal", "hidden", "clamp", "total", "gap", "reported"]
    start_bp: int
    end_bp: int
    #: The criterion's place in its rubric, for a step that is one criterion.
    order: int | None = None


def percent(bp: int) -> str:
    """4760 as `47.6%`."""
    return f"{shortest(Decimal(bp).scaleb(-2))}%"


def before_clamps(audit: Audit) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The scorecards and cells of an audit under one rubric, had there been no evidence clamp and no band clamp."""
    (rubric,) = audit.rubrics.values()
    cells = audit.cells.with_columns(row=pl.col("card").rle_id())
    if cells["unquoted"].any():
        scores = audit.judgements.filter(pl.col("used").is_not_null()).with_columns(quote_found=True)
        judged = core.combine(audit.scorecards, scores, Rules.of([rubric]))
        cells = cells.with_columns(judged["raw_micro"])
    cards, cells = core.total(audit.scorecards, cells, rubric)
    return cards.with_columns(total_bp="unclamped_bp"), cells.with_columns(score_micro="raw_micro")


@dataclass(frozen=True)
class Drawer:
    #: Of one scorecard, as `Audit.only(card=...)` gives it.
    audit: Audit

    @cached_property
    def card(self) -> dict[str, Any]:
        return self.audit.scorecards.row(0, named=True)

    @property
    def rubric(self) -> Rubric:
        return self.audit.rubrics[self.card["rubric_sha256"]]

    @cached_property
    def _judged(self) -> pl.DataFrame:
        return before_clamps(self.audit)[1]

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The cells, with `title`, `share_bp` of the weight, `judged_bp` (before any clamp), `used_bp` and
        `contribution_bp`."""
        weight = wide("weight")
        return self.audit.contributions.with_columns(
            title=self.audit.criteria["title"],
            share_bp=(weight * FULL_BP // weight.sum()).fill_null(0).cast(pl.Int64),
            judged_bp=self._judged["raw_micro"] // MICRO,
            used_bp=pl.col("score_micro") // MICRO,
        )

    @cached_property
    def judgements(self) -> pl.DataFrame:
        """The recorded rows, with the score as a `figure`, what it is `clamped_to`, and its `quotes`."""
        rows = self.audit.judgements
        rows = rows.with_columns(pl.lit(None, pl.String).alias(role) for role in ROW_ROLES if role not in rows)
        return rows.sort("criterion", "judge", "state", "score").with_columns(
            quotes=evidence.quotes(pl.col("quote")),
            shown_score=pl.when(~is_blank(pl.col("shown_score"))).then("shown_score"),
            figure=pl.coalesce(shortest_text(pl.col("value")), "score"),
            clamped_to=pl.when(pl.col("used") != pl.col("value")).then(shortest_text(pl.col("used"))),
        )

    def quotes_found(self, orders: Collection[int]) -> dict[tuple[int, str], bool]:
        """For each of these criteria and each quote given for it, whether it occurs in the subject's text.

        The audit looks only where the rubric asks for evidence. This looks wherever there is a text to look in.
        """
        subjects = self.audit.subjects.get(self.card["load"], pl.DataFrame(schema={"subject": pl.String}))
        own = subjects.filter(subject=self.card["subject"])
        fields = {order: self.rubric.criteria[order].source_fields for order in orders}
        texts = {
            names: evidence.source_texts(own, list(names)).str.join("\n").item()
            for names in set(fields.values())
            if names and own.height and set(names) <= set(own.columns)
        }
        sources = {order: texts[names] for order, names in fields.items() if names in texts}
        cited = self.judgements.filter(pl.col("order").is_in(list(sources))).select("order", "quotes")
        source = pl.col("order").replace_strict(sources, default=None, return_dtype=pl.String)
        found = evidence.occurs(evidence.normalised(pl.col("quotes")), source, 1)
        looked = cited.explode("quotes").drop_nulls().with_columns(found=found)
        return {(order, quote): is_there for order, quote, is_there in looked.iter_rows()}

    @cached_property
    def _hidden(self) -> pl.DataFrame:
        return self.rows.filter(~pl.col("shown"), pl.col("weight") > 0, "counted")

    @cached_property
    def steps(self) -> list[Step]:
        """The waterfall. It is empty where there is neither a total nor a reported figure."""
        total, unclamped, reported = (self.card[name] for name in ("total_bp", "unclamped_bp", "reported_bp"))
        steps: list[Step] = []
        if self.card["eligible"] and total is not None:
            steps = self._through_hidden_rows() if self._hidden.height else self._row_by_row()
            clamps = [("Evidence clamp", steps[-1].end_bp, unclamped), ("Band clamp", unclamped, total)]
            steps += [Step(label, "clamp", start, end) for label, start, end in clamps if start != end]
        if total is not None:
            steps.append(Step("Total (computed)", "total", 0, total))
        if reported is not None:
            if total not in (None, reported):
                steps.append(Step("Gap" if self.card["status"] == "mismatch" else "Rounding", "gap", total, reported))
            steps.append(Step("Total (reported)", "reported", 0, reported))
        return steps

    def _row_by_row(self) -> list[Step]:
        rows = self.rows.with_columns(core.contributions(self._judged)["contribution_bp"].fill_null(0))
        steps, level = [], 0
        for label, part in _in_steps(rows.filter("counted", pl.col("weight") > 0)):
            end = level + int(part["contribution_bp"].sum())
            steps.append(Step(label, "row", level, end, part["order"][0] if part.height == 1 else None))
            level = end
        return steps

    def _through_hidden_rows(self) -> list[Step]:
        parts = _in_steps(self._hidden)
        joins_at = {order: stage for stage, (_, part) in enumerate(parts, 1) for order in part["order"]}
        stages = pl.select(card=pl.int_range(len(parts) + 1), eligible=True)
        is_in = pl.col("order").replace_strict(joins_at, default=0) <= pl.col("card")
        cells = stages.select("card").join(self._judged.drop("card"), how="cross", maintain_order="left_right")
        cells = cells.with_columns(row="card", weight=pl.col("weight") * is_in)
        levels = core.total(stages, cells, self.rubric)[0]["unclamped_bp"].to_list()
        steps = [] if levels[0] is None else [Step("Shown rows alone", "subtotal", 0, levels[0])]
        for (label, part), start, end in zip(parts, levels, levels[1:], strict=False):
            order = part["order"][0] if part.height == 1 else None
            steps.append(Step(f"{label} (hidden)", "hidden", start or 0, end, order))
        return steps

    @property
    def answer(self) -> str:
        """Why the total is what it is, and whether it was reported so."""
        card = self.card
        if card["total_bp"] is None:
            if card["reported_bp"] is None:
                return "No weighted criterion has a valid score, so there is no total."
            return f"No weighted criterion has a valid score, so nothing is behind the reported {self._reported}."
        why = self._why() if card["eligible"] else f"It is ineligible ({card['why_ineligible']}), so"
        return f"{why} the total is {points(card['total_bp'])}{self._verdict()}."

    def _why(self) -> str:
        moves = [f"the {step.label.lower()} {_moves(step.end_bp - step.start_bp)}" for step in self._of("clamp")]
        hidden, shown = self._of("hidden"), self._of("subtotal")
        if hidden and not shown:
            return " and ".join(["Every row with a score was hidden", *moves]) + ", and"
        if hidden:
            rows, change = counted(self._hidden.height, "hidden row"), hidden[-1].end_bp - hidden[0].start_bp
            share = percent(int(self._hidden["weight"].sum()) * FULL_BP // int(self.rows["weight"].sum()))
            moves.insert(0, f"{rows} with {share} of the weight {_moves(change, self._hidden.height)}")
        if moves:
            start = (shown or self._of("row"))[-1].end_bp
            which = "The shown" if hidden else "As judged, the"
            return f"{which} rows come to {points(start)}, but {' and '.join(moves)}, so"
        return f"{self._greatest_loss()}, so"

    def _greatest_loss(self) -> str:
        missing = percent(self.card["missing_weight_bp"]) + " of the weight has no valid score"
        if self.card["missing_weight_bp"] and self.rubric.missing == "zero":
            return f"{missing} and counts as 0"
        opening = f"{missing} and is left out" if self.card["missing_weight_bp"] else "No weight is hidden"
        lost = wide("weight") * (FULL_BP - pl.col("used_bp"))
        for row in (
            self.rows.filter(lost > 0).sort(lost, descending=True, maintain_order=True).head(1).iter_rows(named=True)
        ):
            return f"{opening}; {row['title']} costs the most, at {points(row['used_bp'])} of 100"
        return f"{opening}; every score is full marks"

    def _verdict(self) -> str:
        card = self.card
        if card["status"] == "unchecked":
            return "; none was reported to check it against"
        if card["status"] == "mismatch":
            return f", not the reported {self._reported} ({cause_title(card['cause']).lower()})"
        return ", as reported" if card["gap_bp"] == 0 else f", and the reported {self._reported} holds"

    @property
    def _reported(self) -> str:
        return points(self.card["reported_bp"])

    def _of(self, kind: str) -> list[Step]:
        return [step for step in self.steps if step.kind == kind]


def _in_steps(rows: pl.DataFrame) -> list[tuple[str, pl.DataFrame]]:
    """Each row by itself, in the rubric's order; of many, the lightest go together at the end."""
    heaviest = rows.sort("weight", descending=True, maintain_order=True)
    apart = rows.height if rows.height <= _MOST_STEPS + 1 else _MOST_STEPS
    steps = [(row["title"][0], row) for row in heaviest.head(apart).sort("order").iter_slices(1)]
    return steps + ([(f"{rows.height - apart} other rows", heaviest.slice(apart))] if rows.height > apart else [])


def _moves(change_bp: int, subjects: int = 1) -> str:
    ending = "s" if subjects == 1 else ""
    if change_bp == 0:
        return f"change{ending} nothing"
    return f"add{ending} {points(change_bp)}" if change_bp > 0 else f"take{ending} off {points(-change_bp)}"
