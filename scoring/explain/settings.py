"""A formula's settings in sentences, each with the count that decided it."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from scoring.explain.doubts import with_digits_cut_off
from scoring.explain.readings import Known
from scoring.explain.search import USUAL_TOTALS, Formula
from scoring.explain.wording import joined, percent, scale_text, total_text
from scoring.rubric import Rubric, shortest
from scoring.summary import counted

_COMBINED = {
    "lower_median": "their lower median",
    "median": "their median",
    "mean": "their mean",
    "trimmed_mean": "their mean without the highest and the lowest",
}


def sentences(formula: Formula, known: Known, stated: Rubric | None) -> Iterator[str]:
    if stated:
        yield _against_stated(formula, stated)
    yield _scale(formula, known)
    yield _factor(formula)
    yield _missing(formula)
    if formula.parts_rounded:
        yield (
            "The parts were rounded for display, after the totals were worked out. Taken as exact, they give "
            f"{_count_with(formula, parts_rounded=False):,} of the totals."
        )
    else:
        yield "The parts give the totals as they are printed, with no allowance for rounding."
    rubric = formula.rubric
    if rubric.combine == "separate":
        yield "Each judge has a total of its own."
    elif formula.table.judges_differ:
        yield f"Where several judges scored a part, it is {_COMBINED[rubric.combine]}."


def _count_with(formula: Formula, **settings: object) -> int:
    return int(formula.table.reconciled(formula.rubric.changed(**settings)).sum())


def _against_stated(formula: Formula, stated: Rubric) -> str:
    if stated.whole_weights == formula.weights:
        return "These are the stated weights."
    shares = np.array(stated.whole_weights) / sum(stated.whole_weights)
    changes = [
        f"{stated.criteria[place].title} has {percent(formula.shares[place])} for a stated {percent(shares[place])}"
        for place in np.argsort(-abs(shares - formula.shares).round(9), kind="stable")[:2]
    ]
    criteria = [each.model_dump(exclude_defaults=True) for each in stated.criteria]
    count = _count_with(formula, criteria=criteria)
    return f"These are not the stated weights, which give {count:,} of the totals. {joined(changes)}."


def _scale(formula: Formula, known: Known) -> str:
    rubric = formula.rubric
    scales = {each.title: scale_text(rubric.scale_of(each)) for each in rubric.judged}
    own = joined([f"{scale} for {title}" for title, scale in scales.items()] or ["prices"])
    text = f"a scale of {next(iter(scales.values()))}" if len(set(scales.values())) == 1 else f"scales of {own}"
    sentence = f"The parts are on {text}{', going by their values' if known == 'criteria' else ''}."
    return sentence + (f" {joined(rubric.no_score)} stands for no score." if rubric.no_score else "")


def _factor(formula: Formula) -> str:
    table, total_max = formula.table, formula.total_max
    top, best = table.rubric.scale[1], float(table.totals[formula.holds].max())
    if total_max in (top, *USUAL_TOTALS):
        return f"The totals are out of {shortest(total_max)}."
    if total_max == top * sum(formula.weights) and np.ptp(table.tops) == 0:
        times = "" if max(formula.weights) == 1 else f", times {joined([str(each) for each in formula.weights])}"
        return f"A total is the sum of its parts{times}, out of {shortest(total_max)}."
    full = f"full marks would give {shortest(total_max)}"
    if best in USUAL_TOTALS and best < total_max:
        return f"The totals were rescaled so that the best is {total_text(best)}: {full}."
    if with_digits_cut_off(formula):
        return f"The totals seem to be cut off instead of rounded. The rubric allows for that: {full}."
    factor = shortest(round(total_max / top, 4) or Decimal(total_max / top))
    return f"The weighted mean is multiplied by {factor}: {full}."


def _missing(formula: Formula) -> str:
    rows = int((~formula.table.complete).sum())
    if not rows:
        return "No part is missing."
    lacking = f"{counted(rows, 'row')} {'lacks' if rows == 1 else 'lack'} a valid score for a part."
    other = _count_with(formula, missing="renormalise" if formula.missing == "zero" else "zero")
    if other >= formula.count:
        return f"{lacking} The totals do not show whether that part is left out or counted as 0."
    if formula.missing == "zero":
        return f"{lacking} That part counts as 0; leaving it out would give {other:,} of the totals."
    return f"{lacking} That part is left out; counting it as 0 would give {other:,} of the totals."
