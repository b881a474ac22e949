"""Reading what the audited system said of each scorecard."""

import polars as pl

from scoring.flags import Flag
from scoring.records import CLAIM_ROLES
from scoring.values import decimals, is_blank, nanos, whole, word, yes_or_no


def _flags(text: pl.Expr) -> pl.Expr:
    """A sum such as `48`, or names such as `DISAGREEMENT|EVIDENCE_MISSING`."""
    bits = {name.lower(): flag.value for name, flag in Flag.__members__.items()}
    names = pl.when(word(text).str.contains(rf"^(?:(?:{'|'.join(bits)})[\s|,;+]*)+$")).then(word(text))
    return pl.coalesce(whole(text), sum(names.str.contains(name).cast(pl.Int64) * bit for name, bit in bits.items()))


#: The column that each role is read into, what it is called in a sentence, and how it is read.
_READERS = {
    "reported_total": ("reported_nanos", "reported total", nanos),
    "reported_decimals": ("reported_decimals", "number of decimals", whole),
    "reported_rank": ("reported_rank_nanos", "reported rank", lambda text: nanos(text.str.strip_chars("=# "))),
    "reported_tier": ("reported_tier", "reported tier", lambda text: text.str.strip_chars()),
    "reported_flags": ("reported_flags", "reported flags", _flags),
    "reported_pass": ("reported_pass", "reported pass", yes_or_no),
    "pass_threshold": ("pass_threshold", "pass threshold", nanos),
    "cached": ("cached", "cached mark", yes_or_no),
    "position": ("position", "position", whole),
    "source": ("source", "source", word),
    "similarity": ("similarity", "similarity", nanos),
    "rubric_sha256": ("claimed_rubric", "rubric hash", word),
}
_ONE_PER_CARD = [
    "reported_total",
    "reported_rank",
    "reported_tier",
    "reported_flags",
    "reported_pass",
    "pass_threshold",
    "rubric_sha256",
]


def claims_by_card(entries: pl.DataFrame) -> pl.DataFrame:
    """A row for each `card`, in order, from the claims that its rows make.

    Where rows contradict each other, `conflicting_claims` says so and the claim cannot be checked. The total is the
    exception: its lowest and highest are kept, because a wrong one among them is still wrong.
    """
    given = [role for role in CLAIM_ROLES if role in entries]
    typed = entries.select("card", *(pl.when(~is_blank(pl.col(role))).then(role).alias(role) for role in given))
    read = {role: _READERS[role][2](pl.col(role)) for role in given}
    unreadable = [
        pl.format(f"the {_READERS[role][1]} “{{}}”", pl.when(read[role].is_null()).then(pl.col(role).str.head(40)))
        for role in given
    ]
    claims = typed.select("card", **read, unreadable=pl.coalesce(*unreadable, pl.lit(None, pl.String)))
    if "reported_total" in given:
        printed = typed.filter(claims["reported_total"].is_not_null())["reported_total"].unique().to_frame()
        most = printed.select(decimals(pl.first()).max()).item()
        stated = pl.col("reported_decimals").clip(0, 9) if "reported_decimals" in given else pl.lit(None, pl.Int64)
        claims = claims.with_columns(reported_decimals=stated.fill_null(most or 0))

    if claims["card"].n_unique() == claims.height:
        least = greatest = claims
    else:
        least = claims.group_by("card").min().sort("card")
        greatest = claims.group_by("card").max().sort("card")
    return _settled(least, greatest)


def _settled(least: pl.DataFrame, greatest: pl.DataFrame) -> pl.DataFrame:
    blank = pl.DataFrame(schema=dict.fromkeys(CLAIM_ROLES, pl.String))
    types = blank.select(**{role: read(pl.col(role)) for role, (_, _, read) in _READERS.items()}).schema
    absent = [pl.lit(None, dtype).alias(role) for role, dtype in types.items() if role not in least]
    least, greatest = least.with_columns(absent), greatest.with_columns(absent)
    differs = {role: least[role] != greatest[role] for role in _ONE_PER_CARD}
    conflicts = [pl.when(differs[role]).then(pl.lit(_READERS[role][1])) for role in _ONE_PER_CARD]
    unchecked = [pl.when(~differs[role]).then(role).alias(role) for role in _ONE_PER_CARD if role != "reported_total"]
    return (
        greatest.with_columns(*unchecked, position=least["position"], last_position=greatest["position"])
        .with_columns(least_reported_nanos=least["reported_total"], conflicting_claims=pl.coalesce(conflicts))
        .rename({"unreadable": "unreadable_claim", **{role: column for role, (column, _, _) in _READERS.items()}})
        .drop("card")
    )
