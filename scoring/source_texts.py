"""The work on the subjects' own texts. It needs no judgement, so it can run beside the work on those."""

from dataclasses import dataclass

import polars as pl

from scoring import evidence
from scoring.flags import Flag, flag_if
from scoring.injection import addresses_evaluator
from scoring.rules import Rules


@dataclass(frozen=True)
class Quotable:
    """The normalised text that each criterion's quotes must come from."""

    texts: pl.Series
    #: For each row of `Rules.criteria`, where its texts begin. A subject's is that many rows further on.
    starts: pl.Series


def quotable(subjects: pl.DataFrame | None, rules: Rules) -> Quotable | None:
    """None where the rubric asks for no evidence."""
    field_lists = [tuple(fields) for fields in rules.criteria["source_fields"].to_list()]
    distinct = {fields: index for index, fields in enumerate(dict.fromkeys(filter(None, field_lists)))}
    if rules.settings.evidence is None or subjects is None or not distinct:
        return None
    return Quotable(
        pl.concat([evidence.source_texts(subjects, list(fields)) for fields in distinct], rechunk=True),
        pl.Series([distinct.get(fields, 0) * subjects.height for fields in field_lists], dtype=pl.UInt32),
    )


def injected_fields(subjects: pl.DataFrame | None, rules: Rules) -> pl.Series | None:
    """For each subject, the first source field that addresses the evaluator."""
    if subjects is None or not (fields := [field for field in rules.source_fields if field in subjects]):
        return None
    named = [pl.when(addresses_evaluator(subjects[field])).then(pl.lit(field)) for field in fields]
    return pl.select(pl.coalesce(named)).to_series()


def with_injection(cards: pl.DataFrame, fields: pl.Series | None) -> pl.DataFrame:
    """Add `injected_field`, and its flag. An ineligible bid is never read by a model, and so gets neither."""
    field = pl.lit(None, pl.String) if fields is None else pl.when("eligible").then(fields.gather(cards["row"]))
    return cards.with_columns(
        injected_field=field, flags=pl.col("flags") | flag_if(field.is_not_null(), Flag.INJECTION_SUSPECTED)
    )
