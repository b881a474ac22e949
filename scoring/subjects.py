"""What the subjects file decides before any judgement counts: eligibility and price."""

from collections.abc import Sequence

import polars as pl

from scoring import limits
from scoring.errors import InputError
from scoring.flags import Flag, flag_if
from scoring.records import SUBJECT_ROLES
from scoring.rubric import FULL_BP, Rubric
from scoring.values import NANO, is_blank, nanos, whole, word

_FAILED_OPENINGS = {
    "decrypt_failed": "its envelope did not open",
    "account_mismatch": "its envelope names another bidder",
    "wrong_rubric": "it answers another rubric",
}
_GOOD_OPENINGS = ["ok", "opened"]


def require_columns(subjects: pl.DataFrame | None, rubric: Rubric, name: str) -> None:
    lacking = [column for column in rubric.subject_columns if subjects is None or column not in subjects.columns]
    if lacking and subjects is None:
        raise InputError(
            f"The rubric {rubric.name!r} needs each subject's {', '.join(lacking)}. "
            "Give a subjects file with --subjects."
        )
    if lacking:
        raise InputError(f"{name} has no column {', '.join(lacking)}, which the rubric {rubric.name!r} needs. Add it.")


def with_roles(subjects: pl.DataFrame) -> pl.DataFrame:
    return subjects.with_columns(pl.lit(None, pl.String).alias(role) for role in SUBJECT_ROLES if role not in subjects)


def eligibility(subjects: pl.DataFrame, rubric: Rubric, name: str = "the subjects file") -> pl.DataFrame:
    """For each row: `eligible`, `why_ineligible`, its `flags` if ineligible, and `price` as an integer."""
    require_columns(subjects, rubric, name)
    subjects = with_roles(subjects)
    opening = pl.when(~is_blank(pl.col("opening"))).then(word(pl.col("opening")).str.replace_all(r"[\s-]+", "_"))
    digits = pl.col("price").str.extract(r"^\s*\+?0*([1-9][0-9]*)(?:\.0*)?\s*$")
    odd = subjects.filter(~opening.is_in([*_FAILED_OPENINGS, *_GOOD_OPENINGS]))
    if odd.height:
        subject, typed = odd.select("subject", "opening").sort("subject").row(0)
        raise InputError(
            f"{name}: {subject!r} has the opening {typed!r}. Leave it empty, or use {', '.join(_FAILED_OPENINGS)}."
        )
    long = subjects.filter(digits.str.len_bytes() > limits.PRICE_DIGITS)
    if long.height:
        raise InputError(
            f"{name}: the price of {long['subject'].min()!r} is past the limit of {limits.PRICE_DIGITS} digits. "
            "Use larger units."
        )
    price = digits.cast(pl.Int128)
    why = pl.coalesce(opening.replace_strict(_FAILED_OPENINGS, default=None), *_broken_rules(rubric, price))
    flags = (
        flag_if(why.is_not_null(), Flag.INELIGIBLE)
        + flag_if(opening == "decrypt_failed", Flag.DECRYPT_FAILED)
        + flag_if(opening == "account_mismatch", Flag.ACCOUNT_MISMATCH)
    )
    return subjects.lazy().select(eligible=why.is_null(), why_ineligible=why, flags=flags, price=price).collect()


def _broken_rules(rubric: Rubric, price: pl.Expr) -> list[pl.Expr]:
    bounds = rubric.eligibility
    rules = []
    if rubric.has_price:
        rules.append((price.is_null(), "its price is not a whole number above 0"))
    if bounds.max_price is not None:
        most = int(bounds.max_price)
        rules.append((price > pl.lit(most, pl.Int128), f"its price is over the limit of {most:,}"))
    if bounds.max_delivery_days is not None:
        days = nanos(pl.col("delivery_days"))
        rules.append((days.is_null() | (days < 0), "it gives no delivery time in days"))
        rules.append((days > bounds.max_delivery_days * NANO, f"it takes more than {bounds.max_delivery_days} days"))
    for field in bounds.required_fields:
        rules.append((~pl.col(field).str.contains(r"\S").fill_null(False), f"its {field} is empty"))
    return [pl.when(broken).then(pl.lit(why)) for broken, why in rules]


def price_bp(price: pl.Expr, eligible: pl.Expr) -> pl.Expr:
    """The lowest eligible price of a group gets 10,000, and twice that price 5,000."""
    offered = pl.when(eligible).then(price)
    return (offered.min().over("group") * FULL_BP // offered).cast(pl.Int64)


def in_groups(subjects: pl.DataFrame, judged: pl.DataFrame) -> pl.DataFrame:
    """`group`, `subject` and the `row` of `subjects` that serves them, given the pairs that were `judged`.

    A row without a group serves each group that judged its subject. Where there is one group only, it serves that
    one: an ineligible bid is never judged, and still belongs.
    """
    rows = with_roles(subjects).select("group", "subject").with_row_index("row")
    placed = rows.filter(pl.col("group").is_not_null())
    loose = rows.filter(pl.col("group").is_null()).drop("group")
    if loose.is_empty():
        return placed
    if judged["group"].n_unique() == 1:
        served = loose.with_columns(group=pl.lit(judged["group"][0]))
    else:
        served = loose.join(judged, on="subject", how="left")
    served = served.join(placed, on=["group", "subject"], how="anti")
    return pl.concat([placed, served.select(placed.columns)]).sort("row", "group")


def roster(
    subjects: pl.DataFrame, places: pl.DataFrame, rubric: Rubric, fields: Sequence[str], name: str
) -> pl.DataFrame:
    """A row for each subject of each group, with what the subjects file says of it. `places` is from `in_groups`."""
    given = with_roles(subjects)
    fields = [field for field in fields if field in subjects.columns]
    facts = eligibility(subjects, rubric, name).hstack(
        given.select(
            "source", *(whole(pl.col(name)) for name in ("submission_index", "position")), nanos(pl.col("similarity"))
        )
    )
    listed = places.hstack(facts[places["row"]]).with_columns(last_position="position")
    if listed.select("group", "subject").n_unique() < listed.height:
        listed = _once_each(listed, subjects.select(fields), name)
    return listed.with_columns(price_bp=price_bp(pl.col("price"), pl.col("eligible")))


def _once_each(listed: pl.DataFrame, texts: pl.DataFrame, name: str) -> pl.DataFrame:
    """A subject may be listed twice, as a join leaves it, as long as nothing that is scored differs."""
    key = ["group", "subject"]
    scored = listed.select(*key, "why_ineligible", "price", "submission_index").with_columns(
        text.gather(listed["row"]).alias(f"text {index}") for index, text in enumerate(texts)
    )
    clashes = scored.unique().filter(pl.struct(key).is_duplicated())
    if clashes.height:
        raise InputError(
            f"{name} has several rows for {clashes['subject'].min()!r}, with different prices or texts. "
            "Keep one, or tell them apart with a group column."
        )
    spread = {"position": pl.col("position").min(), "last_position": pl.col("position").max()}
    spread |= {"similarity": pl.col("similarity").max(), "source": pl.col("source").min()}
    return listed.group_by(key).agg(pl.exclude(*key, *spread).first(), **spread).select(listed.columns)
