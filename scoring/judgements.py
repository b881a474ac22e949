"""Deciding what each recorded judgement is worth: valid, missing or invalid; repeated; backed by a quote or not."""

import polars as pl

from scoring import evidence
from scoring.keys import coded
from scoring.names import fold
from scoring.records import CLAIM_ROLES, ROW_ROLES
from scoring.rubric import Rubric
from scoring.rules import Rules
from scoring.source_texts import Quotable
from scoring.values import BLANKS, NANO, nanos, to_nanos, word

#: Only `valid` counts. `unknown` is a criterion that the rubric lacks, and `computed` one that code works out.
STATE = pl.Enum(["valid", "missing", "invalid", "duplicate", "conflicting", "unknown", "computed"])

_state = pl.col("state")
_value = pl.col("value")


def _becomes(state: str) -> pl.Expr:
    return pl.lit(state, STATE)


def match_criteria(judgements: pl.DataFrame, cards: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Add `rule`, the criterion's row in `rules.criteria`, and its `order` in its rubric. Both are null if unknown."""
    spelling, spellings = coded(judgements["criterion"])
    folded = pl.DataFrame({"folded": [fold(name) for name in spellings]}).with_row_index("spelling")
    known = rules.criteria.with_row_index("rule").select("rule", "rubric_sha256", "folded")
    if len(rules.rubrics) == 1:
        rule = folded.join(known, on="folded", how="left", maintain_order="left")["rule"].gather(spelling)
    else:
        asked = pl.DataFrame([cards["rubric_sha256"].gather(judgements["card"]), folded["folded"].gather(spelling)])
        rule = asked.join(known, on=asked.columns, how="left", maintain_order="left")["rule"]
    judgements = judgements.with_columns(rule=rule, order=rules.criteria["order"].gather(rule))
    if len(rules.rubrics) == 1 and spellings.is_in(rules.criteria["criterion"].implode()).all():
        return judgements
    return judgements.with_columns(criterion=pl.coalesce(rules.criteria["criterion"].gather(rule), "criterion"))


def score_value(text: pl.Expr, rubric: Rubric) -> pl.Expr:
    """The number that a score stands for, in nanos, whether or not it is on the scale."""
    levels = {name.strip().lower(): to_nanos(value) for name, value in rubric.levels.items()}
    if not levels:
        return nanos(text)
    return pl.coalesce(word(text).replace_strict(levels, default=None, return_dtype=pl.Int64), nanos(text))


def _no_score_numbers(rubric: Rubric) -> list[int]:
    """So that `-1.0` is no score where `-1` is."""
    return (
        pl.DataFrame({"text": rubric.no_score}, schema={"text": pl.String})
        .select(nanos(pl.col("text")))["text"]
        .drop_nulls()
        .to_list()
    )


def read_scores(judgements: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Add `value` and `state`. An invalid score keeps its value, if it has one, so that a cause can try counting it."""
    rubric = rules.settings
    score = pl.col("score")
    low, high, is_price = (pl.lit(rules.criteria[name]).gather(pl.col("rule")) for name in ("low", "high", "is_price"))
    judgements = judgements.with_columns(value=score_value(score, rubric))
    # Few cells hold anything but a number, and only those are compared with the spellings of "no score".
    spellings = [*BLANKS, *(spelling.strip().lower() for spelling in rubric.no_score)]
    words = judgements.select(score.filter(_value.is_null()).unique())
    blanks = words.filter(word(score).is_in(spellings))["score"]
    no_score = score.is_null() | (_value.is_null() & score.is_in(blanks.implode()))
    if rubric.no_score:
        no_score |= _value.is_in(_no_score_numbers(rubric))
    on_scale = _value.is_between(low, high) & (_value % NANO == 0 if rubric.whole_scores else True)
    rejected = pl.col("invalid").str.strip_chars() != "" if "invalid" in judgements else pl.lit(False)
    state = (
        pl.when(pl.col("rule").is_null())
        .then(_becomes("unknown"))
        .when(is_price)
        .then(_becomes("computed"))
        .when(rejected)
        .then(_becomes("invalid"))
        .when(no_score)
        .then(_becomes("missing"))
        .when(on_scale)
        .then(_becomes("valid"))
        .otherwise(_becomes("invalid"))
    )
    return judgements.with_columns(state=state).with_columns(value=pl.when(_state != "missing").then(_value))


def find_quotes(judgements: pl.DataFrame, cards: pl.DataFrame, sources: Quotable | None, rules: Rules) -> pl.DataFrame:
    """Add `quote_found`: null where the score needs no evidence."""
    rule = rules.settings.evidence
    if rule is None or sources is None:
        return judgements.with_columns(quote_found=pl.lit(None, pl.Boolean))
    card = judgements["card"]
    needed = judgements.select(
        (_value >= to_nanos(rule.from_score)) & _state.is_in(["valid", "invalid"]) & cards["eligible"].gather(card)
    )
    places = needed.to_series().arg_true()
    found = pl.repeat(None, judgements.height, dtype=pl.Boolean, eager=True)
    if places.len() and "quote" not in judgements:
        found.scatter(places, False)
    elif places.len():
        source = (sources.starts.gather(judgements["rule"]) + cards["row"].gather(card)).gather(places)
        quotes = judgements["quote"].filter(needed.to_series())
        found.scatter(places, evidence.quote_found(quotes, sources.texts.gather(source), rule.min_chars))
    return judgements.with_columns(quote_found=found)


def settle_repeats(judgements: pl.DataFrame) -> pl.DataFrame:
    """Of rows with one key, one counts if their scores agree, and none if they differ."""
    judge, judges = coded(judgements["judge"])
    key = (judgements["card"].cast(pl.UInt64) * 512 + judgements["order"]) * judges.len() + judge
    if key.drop_nulls().n_unique() == key.len() - key.null_count():
        return judgements
    repeated = judgements.with_columns(key=key).with_row_index("place")
    repeated = repeated.filter(pl.col("key").is_duplicated(), ~_state.is_in(["unknown", "computed"]))
    said = pl.struct(_state, _value, pl.when(_value.is_null(), _state == "invalid").then(word(pl.col("score"))))
    # The row that counts is chosen by its content, never by its place in the file.
    content = [role for role in (*ROW_ROLES, *CLAIM_ROLES) if role in judgements]
    repeated = repeated.sort(~pl.col("quote_found"), *content, nulls_last=True).with_columns(
        state=pl.when(said.n_unique().over("key") > 1)
        .then(_becomes("conflicting"))
        .when(~pl.col("key").is_first_distinct())
        .then(_becomes("duplicate"))
        .otherwise(_state)
    )
    states = judgements["state"].to_physical().scatter(repeated["place"], repeated["state"].to_physical())
    return judgements.with_columns(state=pl.Series(STATE.categories, dtype=STATE).gather(states))
