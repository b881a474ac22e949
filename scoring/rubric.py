"""The rubric: what is scored, on what scale and with what weight.

    name = "Depot roof tender"
    scale = [0, 5]
    criteria = [{ id = "plan", weight = 3 }, { id = "record", weight = 1 }]

Its identity is the SHA-256 of its canonical JSON. A setting at its default is left out of that JSON, so a setting
added later, with a default, changes no existing hash.
"""

import hashlib
import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import rfc8785
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, ValidationError, model_validator

from scoring import limits
from scoring.errors import InputError
from scoring.names import fold

FULL_BP = 10_000

Combine = Literal["lower_median", "median", "mean", "trimmed_mean", "separate"]
Missing = Literal["renormalise", "zero"]


def shortest(number: Decimal) -> str:
    """`7.50` as `7.5`, `1E+2` as `100`."""
    return f"{number.normalize() + 0:f}"


def _rising(scale: tuple[Decimal, Decimal]) -> tuple[Decimal, Decimal]:
    if not 0 <= scale[0] < scale[1]:
        raise ValueError("give the lowest score (0 or more) and then a higher one, such as [0, 5]")
    return scale


def _not_a_pattern(name: str) -> str:
    if name == "*" or (name.startswith("^") and name.endswith("$")):
        raise ValueError(f"{name!r} is a pattern; name each column of the subjects file")
    return name


AsText = PlainSerializer(shortest, return_type=str)
Number = Annotated[Decimal, Field(ge=-(10**9), le=10**9, decimal_places=9), AsText]
Weight = Annotated[Decimal, Field(ge=0, le=10**17, decimal_places=9), AsText]
Money = Annotated[
    Decimal,
    Field(gt=0, decimal_places=0, max_digits=limits.PRICE_DIGITS),
    PlainSerializer(lambda price: str(int(price))),
]
Scale = Annotated[tuple[Number, Number], AfterValidator(_rising)]
BasisPoints = Annotated[int, Field(ge=0, le=FULL_BP, strict=True)]
Count = Annotated[int, Field(ge=0, le=10**9, strict=True)]
Name = Annotated[str, Field(pattern=r"\S")]
Column = Annotated[Name, AfterValidator(_not_a_pattern)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)


class Criterion(_Table):
    id: Name
    kind: Literal["judged", "price"] = "judged"
    weight_bp: BasisPoints | None = None
    weight: Weight | None = None
    scale: Scale | None = None
    source_fields: tuple[Column, ...] = ()
    question: str = ""
    anchors: dict[Number, str] = {}
    label: str = ""
    shown: bool = True

    @property
    def title(self) -> str:
        """What pages call it: its label, or `Regional fit` for `regional_fit`."""
        return self.label or self.id[0].upper() + self.id[1:].replace("_", " ")

    @property
    def stated_weight(self) -> Decimal:
        return Decimal(self.weight_bp or self.weight or 0)


class Tier(_Table):
    name: Name
    from_bp: BasisPoints


class Band(_Table):
    below_bp: BasisPoints
    ceiling_bp: BasisPoints


class Evidence(_Table):
    from_score: Number
    min_chars: Count
    clamp_to: Number


class Eligibility(_Table):
    max_price: Money | None = None
    max_delivery_days: Count | None = None
    required_fields: tuple[Column, ...] = ()


class Rubric(_Table):
    name: Name
    scale: Scale
    whole_scores: bool = False
    combine: Combine = "lower_median"
    missing: Missing = "renormalise"
    min_valid: Annotated[Count, Field(ge=1)] = 1
    disagreement: Annotated[Number, Field(gt=0)] | None = None
    total_max: Annotated[Number, Field(gt=0)] = Decimal(100)
    rounding: Literal["displayed", "exact"] = "displayed"
    parts_rounded: bool = False
    no_score: tuple[str, ...] = ()
    levels: dict[Name, Number] = {}
    tiers: tuple[Tier, ...] = ()
    bands: tuple[Band, ...] = ()
    min_similarity: Annotated[Number, Field(ge=-1, le=1)] | None = None
    evidence: Evidence | None = None
    eligibility: Eligibility = Eligibility.model_construct()
    criteria: Annotated[tuple[Criterion, ...], Field(min_length=1, max_length=limits.CRITERIA)]

    @model_validator(mode="after")
    def _weights_are_of_one_kind(self) -> Self:
        for criterion in self.criteria:
            if (criterion.weight is None) == (criterion.weight_bp is None):
                raise ValueError(f"criterion {criterion.id!r} needs either weight or weight_bp")
        in_bp = [criterion.weight_bp for criterion in self.criteria if criterion.weight_bp is not None]
        if in_bp and len(in_bp) < len(self.criteria):
            raise ValueError("give every criterion weight_bp, or every criterion weight")
        if in_bp and sum(in_bp) != FULL_BP:
            raise ValueError(f"weight_bp totals {sum(in_bp):,}; make it 10,000, or use relative `weight`s")
        if sum(self.whole_weights) > 10**18:
            raise ValueError("the weights have too many digits; round them")
        return self

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        named = {"criteria": [each.id for each in self.criteria], "tiers": [tier.name for tier in self.tiers]}
        for key, names in named.items():
            seen: dict[str, str] = {}
            for name in names:
                if fold(name) in seen:
                    raise ValueError(f"{key} has both {seen[fold(name)]!r} and {name!r}; give each its own name")
                seen[fold(name)] = name
        if len({level.strip().lower() for level in self.levels}) < len(self.levels):
            raise ValueError("two levels differ only in letter case; give each its own name")
        return self

    @model_validator(mode="after")
    def _settings_fit_together(self) -> Self:
        if self.combine == "separate" and self.min_valid > 1:
            raise ValueError('combine = "separate" gives each scorecard one judge, so min_valid must be 1')
        if len({tier.from_bp for tier in self.tiers}) < len(self.tiers):
            raise ValueError("two tiers start at the same from_bp")
        if any(first.below_bp >= second.below_bp for first, second in pairwise(self.bands)):
            raise ValueError("list the bands by rising below_bp, or a later one can never apply")
        for criterion in self.judged if self.evidence else ():
            if not criterion.source_fields:
                raise ValueError(f"[evidence] needs source_fields on criterion {criterion.id!r}, to look for quotes in")
        if self.evidence and self.evidence.clamp_to < 0:
            raise ValueError("evidence.clamp_to must be 0 or more")
        return self

    @property
    def judged(self) -> tuple[Criterion, ...]:
        return tuple(criterion for criterion in self.criteria if criterion.kind == "judged")

    @property
    def has_price(self) -> bool:
        """Whether a subject needs a price to be eligible."""
        return len(self.judged) < len(self.criteria) or self.eligibility.max_price is not None

    @property
    def source_fields(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(field for criterion in self.judged for field in criterion.source_fields))

    @property
    def subject_columns(self) -> tuple[str, ...]:
        """The columns of a subjects file that an audit cannot do without."""
        needed = [
            *(["price"] if self.has_price else []),
            *(["delivery_days"] if self.eligibility.max_delivery_days is not None else []),
            *self.eligibility.required_fields,
            *(self.source_fields if self.evidence else ()),
        ]
        return tuple(dict.fromkeys(needed))

    @property
    def whole_weights(self) -> tuple[int, ...]:
        """The weights in their lowest whole terms: 7.5 and 5 are 3 and 2."""
        scaled = [int(Fraction(criterion.stated_weight) * 10**9) for criterion in self.criteria]
        divisor = math.gcd(*scaled) or 1
        return tuple(weight // divisor for weight in scaled)

    def scale_of(self, criterion: Criterion) -> tuple[Decimal, Decimal]:
        return criterion.scale or self.scale

    def disagreement_of(self, criterion: Criterion) -> Decimal:
        return self.disagreement or self._usual_disagreement(criterion)

    def _usual_disagreement(self, criterion: Criterion) -> Decimal:
        low, high = self.scale_of(criterion)
        return (high - low) * Decimal("0.6")

    def document(self) -> dict[str, Any]:
        """The settings as JSON values: decimals as their shortest text, defaults left out."""
        document = self.model_dump(mode="json", exclude_defaults=True)
        if all(self.disagreement == self._usual_disagreement(criterion) for criterion in self.judged):
            document.pop("disagreement", None)
        for criterion in document["criteria"]:
            if criterion.get("scale") == document["scale"]:
                del criterion["scale"]
        return document

    @cached_property
    def canonical_json(self) -> bytes:
        return rfc8785.dumps(self.document())

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.canonical_json).hexdigest()

    def changed(self, **settings: Any) -> "Rubric":
        """A checked copy with some settings replaced. `model_copy` would carry the old hash along."""
        return parse_rubric({**self.model_dump(exclude_defaults=True), **settings}, self.name)


def parse_rubric(settings: Mapping[str, Any], source: str) -> Rubric:
    """Check a rubric's settings. `source` names them in an error."""
    try:
        return Rubric.model_validate(settings)
    except ValidationError as error:
        raise InputError(f"{source}: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    """The first few problems in a settings file, each with its place."""
    reworded = {"extra_forbidden": "unknown key; check its spelling or remove it", "missing": "missing; add it"}
    problems = error.errors()
    lines = []
    # pydantic also calls a list too short when all that is wrong is one of its items.
    for problem in [each for each in problems if each["type"] != "too_short"] or problems:
        place = "".join(f" no. {part + 1}" if isinstance(part, int) else f", {part}" for part in problem["loc"])
        message = reworded.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        if problem["type"] == "too_long":
            message = f"there may be at most {problem['ctx']['max_length']:,}; remove some"
        lines.append(f"{place.removeprefix(', ')}: {message}" if place else message)
    return ". ".join(lines[:5]) + "."
