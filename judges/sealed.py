"""Sealed bids: written by a bidder, readable only with the buyer's secret key.

An envelope is a libsodium sealed box around one JSON object:

    {"bidder": "Acme", "rubric_sha256": "5f1c...", "fields": {"price": "1200000", "methodology": "Week 1: ..."}}

A sealed box does not say who made it. The list of who submitted each envelope is the buyer's own record, and a bid
that names anyone else, such as a rival's envelope handed in again, is an `account_mismatch`.
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple, Self

import polars as pl
import rfc8785
from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, PublicKey, SealedBox
from pydantic import BaseModel, ConfigDict, StrictInt, StrictStr, StringConstraints, ValidationError, model_validator

from scoring import limits
from scoring.errors import InputError
from scoring.names import fold
from scoring.records import SUBJECT_ROLES
from scoring.rubric import Rubric, describe

ENVELOPE_BYTES = 16 * 2**20

_NUMBERS = ("price", "delivery_days")
#: These are the buyer's to say, whatever a bid or a rubric calls its fields.
_BUYERS_COLUMNS = {*SUBJECT_ROLES, "charter", "envelope_sha256"} - set(_NUMBERS)


class Bid(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    bidder: Annotated[str, StringConstraints(pattern=r"\S")]
    rubric_sha256: str
    fields: dict[str, StrictStr | StrictInt]

    @model_validator(mode="after")
    def _fits_a_subjects_file(self) -> Self:
        for name, value in self.fields.items():
            text, digits = str(value), str(value).removeprefix("-")
            if name in _NUMBERS and not (digits.isascii() and digits.isdigit() and len(digits) <= limits.PRICE_DIGITS):
                raise ValueError(f"{name} must be a whole number in plain digits (a price is in minor units)")
            # Twice, because a quotation mark is doubled in CSV.
            if 2 * len(text.encode()) >= limits.CELL_BYTES or "\0" in text:
                raise ValueError(f"{name} must be plain text of less than 500 kB")
        return self


class Submission(NamedTuple):
    bidder: str
    envelope: bytes


def bid_fields(rubric: Rubric) -> list[str]:
    """What a bidder may state."""
    named = dict.fromkeys((*_NUMBERS, *rubric.subject_columns, *rubric.source_fields))
    return [name for name in named if name not in _BUYERS_COLUMNS]


def write_bid(bidder: str, fields: Mapping[str, Any], rubric: Rubric, source: str) -> Bid:
    """A bidder cannot correct an envelope later, so a misspelt or missing field is refused now."""
    allowed = bid_fields(rubric)
    for name in fields:
        if name not in allowed:
            raise InputError(f"{source}: the rubric asks for no {name!r}. A bid may have {', '.join(allowed)}.")
    for name in allowed:
        if name in rubric.subject_columns and not str(fields.get(name, "")).strip():
            raise InputError(f"{source}: the rubric needs {name}. Add it.")
    try:
        return Bid(bidder=bidder, rubric_sha256=rubric.sha256, fields=dict(fields))
    except ValidationError as error:
        raise InputError(f"{source}: {describe(error)}") from None


def seal(bid: Bid, key: PublicKey) -> bytes:
    envelope = bytes(SealedBox(key).encrypt(bid.model_dump_json().encode()))
    if len(envelope) > ENVELOPE_BYTES:
        raise InputError(f"A sealed bid may be {ENVELOPE_BYTES // 2**20} MiB at most. Shorten this one.")
    return envelope


def open_bids(submissions: Iterable[Submission], key: PrivateKey, rubric: Rubric) -> pl.DataFrame:
    """A subjects table, in the order of submission. Nothing is kept from inside a bid whose opening failed."""
    box, fields = SealedBox(key), bid_fields(rubric)
    rows, key_fits = [], False
    for index, (bidder, envelope) in enumerate(submissions):
        try:
            content = box.decrypt(envelope)
            key_fits = True
            bid = Bid.model_validate_json(content)
        except (CryptoError, ValidationError):
            opening, stated = "decrypt_failed", {}
        else:
            opening, stated = _fault(bid, bidder, rubric), bid.fields
        values = [None if opening or name not in stated else str(stated[name]) for name in fields]
        rows.append((bidder, str(index), opening or None, *values, hashlib.sha256(envelope).hexdigest()))
    # With the wrong key, every bidder would be marked as at fault.
    if not key_fits:
        raise InputError("This key opens none of the envelopes. Use the secret key whose public key the bidders had.")
    columns = ("subject", "submission_index", "opening", *fields, "envelope_sha256")
    return pl.DataFrame(rows, schema=dict.fromkeys(columns, pl.String), orient="row")


def _fault(bid: Bid, submitter: str, rubric: Rubric) -> str:
    if bidder_key(bid.bidder) != bidder_key(submitter):
        return "account_mismatch"
    return "" if bid.rubric_sha256.lower() == rubric.sha256 else "wrong_rubric"


def bidder_key(name: str) -> str:
    """Two people type a bidder's name, and a capital letter must not cost the bidder a bond."""
    return fold(unicodedata.normalize("NFC", name))


def bids_sha256(subjects: pl.DataFrame, rubric: Rubric) -> str:
    """One hash for a group's bids. Any change to a bid changes it; the order of rows and columns does not."""
    named = ("subject", "submission_index", "opening", "envelope_sha256", *bid_fields(rubric))
    rows = subjects.select(name for name in named if name in subjects.columns).sort("subject").iter_rows(named=True)
    bids = [{name: cell.strip() for name, cell in row.items() if cell and cell.strip()} for row in rows]
    return hashlib.sha256(rfc8785.dumps(bids)).hexdigest()
