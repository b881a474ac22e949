"""`report.html`: one file for someone who will never open the app. It has no script, and asks the network for nothing.

Verification renders it again and compares the bytes, so it holds no time, and every list in it is sorted.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, StrictUndefined, Template

from scoring.findings import ERRORS, KIND_TITLES
from scoring.records import DEFAULT_NAMES
from scoring.results import KEY, SERIES, Audit
from scoring.rubric import FULL_BP
from scoring.summary import answer, cause_counts, cause_title, counted
from scoring.values import points
from store.packs.manifest import Load, Scope

_RANKINGS = 12
_SUBJECTS = 15
_FINDINGS_OF_A_KIND = 20
_RUBRICS = 20
_AWARDS = 100


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(points=points, counted=counted, grouped="{:,}".format)
    return environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))


def report(
    audit: Audit, loads: Sequence[Load], scope: Scope, decisions: Mapping[str, pl.DataFrame], made_by: str
) -> str:
    contests = _contests(audit)
    named = [name for name, usual in DEFAULT_NAMES.items() if (audit.scorecards[name] != usual).any()]
    awards = decisions.get("awards", pl.DataFrame())
    return _template().render(
        answer=answer(audit),
        title=scope.group or (loads[0].name if len(loads) == 1 else f"Audit of {len(loads):,} loads"),
        place=partial(_place, named),
        made_by=made_by,
        loads=loads,
        judgements=audit.judgements.height,
        statuses=audit.status_counts,
        causes={cause_title(cause): number for cause, number in cause_counts(audit).items()},
        marks=_marks(audit),
        rankings=[_ranking(audit, contest) for contest in contests.head(_RANKINGS).iter_rows(named=True)],
        all_rankings=contests.height,
        kinds=list(_kinds(audit)),
        rubrics=sorted(audit.rubrics.values(), key=lambda rubric: (rubric.name, rubric.sha256))[:_RUBRICS],
        all_rubrics=len(audit.rubrics),
        awards=awards.tail(_AWARDS).to_dicts(),
        all_awards=awards.height,
        reviews=decisions["reviews"]["subject"].count() if "reviews" in decisions else 0,
    )


def _place(names: Sequence[str], row: Mapping[str, Any]) -> str:
    """Such as `Depot roof, run 2`."""
    return ", ".join(row[name] if name == "group" else f"{name} {row[name]}" for name in names if row[name])


def _marks(audit: Audit) -> list[tuple[int, int, bool]]:
    """Computed and reported totals in whole points, each pair once, with mismatches last so that they lie on top."""
    whole = {name: (pl.col(f"{name}_bp").clip(0, FULL_BP) + 50) // 100 for name in ("total", "reported")}
    marks = audit.scorecards.select(wrong=pl.col("status") == "mismatch", **whole).drop_nulls().unique()
    return marks.sort(pl.all()).select("total", "reported", "wrong").rows()


def _contests(audit: Audit) -> pl.DataFrame:
    """One ranking for each group and rubric: the run with the most totals that do not add up. Worst first."""
    order = [*SERIES, "run", "judge", "load"]
    contests = audit.scorecards.group_by("contest").agg(pl.first(*order), wrong=(pl.col("status") == "mismatch").sum())
    return contests.sort(-pl.col("wrong").cast(pl.Int64), *order).unique(SERIES, keep="first", maintain_order=True)


def _ranking(audit: Audit, contest: Mapping[str, Any]) -> dict[str, Any]:
    everyone = audit.scorecards.filter(contest=contest["contest"])
    cards = everyone.sort("rank", "subject", nulls_last=True).head(_SUBJECTS)
    cells = audit.contributions.filter(pl.col("card").is_in(cards["card"].implode()), pl.col("contribution_bp") > 0)
    parts = cells.sort("order").select("card", "order", "contribution_bp", "shown").rows_by_key("card", named=True)
    rows = cards.select("card", "subject", "rank", "total_bp", "reported_bp", "status", "why_ineligible").to_dicts()
    return {
        "contest": contest,
        "rubric": audit.rubrics[contest["rubric_sha256"]],
        "rows": [row | {"parts": parts.get(row["card"], [])} for row in rows],
        "subjects": everyone.height,
        "has_hidden": not cells["shown"].all(),
    }


def _kinds(audit: Audit) -> Iterator[dict[str, Any]]:
    worst = audit.findings.group_by("kind", maintain_order=True).head(_FINDINGS_OF_A_KIND)
    for kind, number in audit.finding_counts.items():
        rows = worst.filter(kind=kind).select(*KEY, "message").to_dicts()
        yield {"title": KIND_TITLES[kind], "is_error": kind in ERRORS, "number": number, "rows": rows}
