"""From parts and totals to a verdict.

    subject  plan  record  total
    Acme       80      40     70          found: Plan 75% and Record 25%
    Brill      20     100     40
    ...

The rows are first tested for what no fit can mend. Then formulas are proposed, and the core counts what each gives.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoring.explain import doubts, positions, regimes, settings
from scoring.explain.doubts import Doubt
from scoring.explain.fitting import MINORITY
from scoring.explain.readings import Known, Reading, Readings
from scoring.explain.result import Explanation
from scoring.explain.search import Formula, search
from scoring.explain.shortfalls import shortfall
from scoring.explain.table import ENOUGH, Table
from scoring.explain.wording import joined, named, shares_text, subject_at
from scoring.records import Records
from scoring.rubric import Rubric
from scoring.summary import counted

_NO_SUM = "No weighted sum of these parts gives these totals."


def explain(records: Records, known: Known = "criteria") -> Explanation:
    """The records' one rubric names the criteria. `known` says how much more of it is to be believed."""
    assert isinstance(records.rubric, Rubric)
    stated = records.rubric if known == "rubric" else None
    name = f"{stated.name.removesuffix(', recovered')}, recovered" if stated else records.rubric.name
    readings = Readings(records, records.rubric.changed(name=name), known)
    table = readings.first

    def twins() -> doubts.Twins | None:
        return None if table.judges_differ else doubts.twins(table)

    if open_weights := doubts.before_fitting(table):
        if (same := twins()) and not table.enough(len(table) - same.lost):
            return _no_formula(search([Reading(table)]).best, stated, same)
        return _undetermined(table, stated, open_weights)

    weights = stated.whole_weights if stated else None
    found = search(readings.usual(), weights)
    if not table.enough(found.best.count) and (others := list(readings.with_zero_as_missing())):
        other = search(others, weights)
        found = other if table.enough(other.best.count) else found
    best = found.best
    if not table.enough(best.count):
        return _no_formula(best, stated, twins())
    if open_weights := doubts.after_fitting(found):
        return _undetermined(best.table, stated, open_weights)
    return _found(best, doubts.rounder(found), stated, known)


def _found(best: Formula, rounder: Formula | None, stated: Rubric | None, known: Known) -> Explanation:
    table = best.table
    gives = f"all {len(table):,}" if best.holds.all() else f"{best.count:,} of the {len(table):,}"
    sentence = f"One formula gives {gives} totals: {shares_text(table, best.shares)}."
    split = regimes.regimes(best) if len(table) - best.count > table.width else []
    evidence = [*settings.sentences(best, known, stated), *(regimes.sentences(split) if split else [])]
    if rounder:
        missed = joined([subject_at(rounder.table, int(row)) for row in np.flatnonzero(best.holds & ~rounder.holds)])
        weights = shares_text(rounder.table, rounder.shares)
        evidence.insert(0, f"Check {missed} for a small misprint. Rounder weights give all the others: {weights}.")
    return Explanation("found", sentence, evidence, table, stated, best, regimes=split)


def _undetermined(table: Table, stated: Rubric | None, reasons: Sequence[Doubt]) -> Explanation:
    places = sorted({place for doubt in reasons for place in doubt.places})
    if len(places) == 1:
        which = f"the weight of {named(table, places)} is left open"
    else:
        which = f"the weights of {named(table, places)} cannot be told apart"
    sentence = (
        f"Several formulas may fit {'this total' if len(table) == 1 else f'these {len(table):,} totals'}: {which}."
    )
    undecided = [table.rubric.criteria[place].id for place in places]
    return Explanation("undetermined", sentence, [each.reason for each in reasons], table, stated, undecided=undecided)


def _no_formula(best: Formula, stated: Rubric | None, twins: doubts.Twins | None) -> Explanation:
    """The plainest account of the totals comes first, and is part of the verdict's sentence."""
    table = best.table
    proof = twins.proof if twins and not table.enough(len(table) - twins.lost) else None
    split = regimes.regimes(best)
    best, following = _by_position(best, stated) if not split else (best, [])
    short = None if split or following else shortfall(best)

    as_stated = stated and stated.whole_weights == best.weights
    evidence = [*(regimes.sentences(split) if split else []), *(each.sentence for each in following)]
    evidence += [*([proof] if proof else []), *([short.sentence] if short else [])]
    evidence.append(
        f"The best fit, which is only that, gives {best.count:,} of {counted(len(table), 'total')}, where a formula "
        f"needs {ENOUGH}%: {shares_text(table, best.shares)}{', as stated' if as_stated else ''}."
    )
    opening = "No one weighted sum gives these totals." if split else _NO_SUM
    return Explanation(
        "no_formula",
        f"{opening} {evidence[0]}",
        evidence[1:],
        table,
        stated,
        best,
        regimes=split,
        hidden_share=short.hidden if short else None,
        position_share=max(following, key=lambda each: each.rows.sum()).share if following else None,
    )


def _by_position(best: Formula, stated: Rubric | None) -> tuple[Formula, list[positions.Positional]]:
    """The rows that follow position, and a best fit that they have not pulled."""
    table = best.table
    rest = np.ones(len(table), dtype=bool)
    credible = best.holds.mean() > 0.5
    if whole := positions.wholly(table, ~best.holds if credible else rest):
        rest = ~whole.rows
        if not doubts.before_fitting(table.only(rest)):
            others = search([Reading(table.only(rest))], stated.whole_weights if stated else None).best
            best = replace(others, table=table)
    credible = best.holds[rest].sum() > MINORITY * rest.sum()
    blend = positions.blended(table, rest & ~best.holds, best) if credible else None
    blend = blend or positions.blended(table, rest, None)
    return best, [each for each in (whole, blend) if each]
