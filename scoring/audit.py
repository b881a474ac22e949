"""An audit from end to end: records in, results out."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl

from scoring import across_runs, card_checks, core, reconcile, row_checks, source_texts
from scoring.causes import with_causes
from scoring.errors import InputError
from scoring.judgements import find_quotes, match_criteria, read_scores, settle_repeats
from scoring.records import Records
from scoring.results import Audit
from scoring.rubric import FULL_BP, Rubric
from scoring.rules import Rules
from scoring.scorecards import sort_into_cards
from scoring.values import wide, yes_or_no


def audit(records: Records, *, check_total_max: bool = True) -> Audit:
    """Compute every total, hold the reported figures to them, and run every check.

    With `check_total_max`, totals that only add up on another scale are refused as a wrong rubric.
    """
    if records.judgements.is_empty():
        raise InputError(f"There are no judgements in {records.judgements_name}. It needs a header and rows of scores.")
    rules = Rules.of([records.rubric] if isinstance(records.rubric, Rubric) else records.rubric.values())
    rubric = rules.settings
    # Most steps keep one core busy, so what does not depend on them runs beside them.
    with ThreadPoolExecutor(1) as beside:
        sources = beside.submit(source_texts.quotable, records.subjects, rules)
        sheet = sort_into_cards(records, rules)
        judgements = match_criteria(sheet.judgements, sheet.cards, rules)
        _refuse_other_rubric(judgements, records, rubric)
        judgements = find_quotes(read_scores(judgements, rules), sheet.cards, sources.result(), rules)
        del sources  # They are as large as the subjects file, and the next steps can use the room.

        injected = beside.submit(source_texts.injected_fields, records.subjects, rules)
        judgements = settle_repeats(judgements)
        counts = (pl.col("state") == "valid") & sheet.cards["eligible"].gather(judgements["card"])
        judgements = judgements.with_columns(used=pl.when(counts).then(core.used_score(rubric)))
        scores = judgements.select("card", "order", "value", "quote_found").filter(judgements["used"].is_not_null())
        cards, cells = core.score(sheet.cards.with_columns(load=pl.lit(0, pl.Int64)), scores, rules)
        cards, cells = source_texts.with_injection(cards, injected.result()), _with_shown(cells, judgements, rules)

        between_runs = beside.submit(across_runs.findings, cards, cells, rules.criteria)
        slack = reconcile.parts_slack(judgements, cells, rules, records.score_decimals)
        cards = reconcile.reconcile_totals(_with_weights(cards, cells).with_columns(parts_slack=slack), rubric)
        if check_total_max:
            reconcile.refuse_wrong_total_max(cards, rubric, records.judgements_name)
        cards = reconcile.with_plausible_range(with_causes(cards, cells, judgements, rules), rubric)
        cards = reconcile.reconcile_ranks(reconcile.reconcile_tiers(cards, rubric), rubric)

    rows = row_checks.Rows(cards, cells, judgements, rules)
    return Audit(
        rubrics=rules.rubrics,
        scorecards=cards,
        cells=cells.drop("row", "rule"),
        judgements=judgements.drop("rule"),
        subjects={} if sheet.subjects is None else {0: sheet.subjects},
        absent=sheet.absent.with_columns(load=pl.lit(0, pl.Int64)),
        found=[
            *(check(cards.lazy(), rubric) for check in card_checks.CHECKS),
            *(check(rows) for check in row_checks.CHECKS),
            between_runs.result(),
        ],
    )


def _refuse_other_rubric(judgements: pl.DataFrame, records: Records, rubric: Rubric) -> None:
    if judgements["rule"].count() == 0:
        theirs = ", ".join(judgements["criterion"].unique().sort().head(5).str.head(40))
        ours = ", ".join(criterion.id for criterion in rubric.criteria[:5])
        raise InputError(
            f"No criterion in {records.judgements_name} ({theirs}) is in the rubric {rubric.name!r} ({ours}). "
            "Choose the rubric that these scores answer to."
        )


def _with_shown(cells: pl.DataFrame, judgements: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """A criterion was shown if any of its rows says so. Where none says, the rubric does."""
    cells = cells.with_columns(rules.criteria.select("criterion", "shown")[cells["rule"]])
    if "shown" not in judgements:
        return cells
    said = judgements.select(cell=core.cell_key(), said=yes_or_no(pl.col("shown"))).drop_nulls()
    said = cells.select(cell=core.cell_key()).join(
        said.group_by("cell").max(), on="cell", how="left", maintain_order="left"
    )
    return cells.with_columns(shown=pl.coalesce(said["said"], "shown"))


def _with_weights(cards: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    weight = wide("weight")
    sums = core.per_card(
        cells,
        all_weight=weight,
        hidden=weight * wide(pl.col("eligible") & ~pl.col("shown")),
        missing=weight * wide("missing"),
    )
    shares = {
        f"{name}_weight_bp": (wide(name) * FULL_BP // pl.col("all_weight")).fill_null(0)
        for name in ("hidden", "missing")
    }
    return cards.hstack(sums.select("all_weight", **shares).cast(pl.Int64))
