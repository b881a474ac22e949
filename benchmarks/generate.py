"""Write a seeded, synthetic tender: judgements, subjects and their rubric.

Scores are drawn as one array of subject by run by judge by criterion. The reported totals are worked out from that
array, so they owe nothing to the code under test. Text is added a slice of subjects at a time, to bound memory.
"""

import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import tomli_w
from numpy.typing import NDArray

from benchmarks import phrases
from benchmarks.shapes import Dataset, Shape

Array = NDArray[Any]

FIELDS = ("methodology", "track_record", "staffing", "safety")
SENTENCES = 24
SLICE_ROWS = 250_000
MAX_PRICE = 20_000_000
PRICE_WEIGHT = 4000
MISSING, INVALID = 6, 7
SCORE_TEXTS = pl.Series(["0", "1", "2", "3", "4", "5", "n/a", "excellent"])


@dataclass(frozen=True)
class Tender:
    shape: Shape
    eligible: Array
    prices: Array
    foreign: Array
    scores: Array
    #: Whether a judgement has a quote that occurs in the proposal.
    supported: Array

    @property
    def groups(self) -> Array:
        return np.arange(len(self.prices)) // self.shape.group_size


def fields_of(shape: Shape) -> tuple[str, ...]:
    return FIELDS[: shape.criteria]


def weights_of(shape: Shape) -> dict[str, int]:
    names = fields_of(shape) if shape.criteria <= len(FIELDS) else [f"question_{n + 1}" for n in range(shape.criteria)]
    weights = 6000 * np.arange(2 * shape.criteria, shape.criteria, -1)
    weights //= weights.sum() // 6000
    weights[0] += 6000 - weights.sum()
    return dict(zip(names, weights.tolist(), strict=True))


def rubric(shape: Shape) -> dict[str, Any]:
    fields = fields_of(shape)
    judged = [
        {"id": name, "weight_bp": weight, "source_fields": [fields[index % len(fields)]]}
        for index, (name, weight) in enumerate(weights_of(shape).items())
    ]
    return {
        "name": "Synthetic benchmark tender",
        "scale": [0, 5],
        "whole_scores": True,
        "missing": "zero",
        "min_valid": min(2, shape.judges),
        "rounding": "exact",
        "evidence": {"from_score": 2, "min_chars": 12, "clamp_to": 1},
        "eligibility": {"max_price": str(MAX_PRICE), "required_fields": list(fields)},
        "criteria": [{"id": "price", "kind": "price", "weight_bp": PRICE_WEIGHT}, *judged],
    }


def draw(shape: Shape, random: np.random.Generator) -> Tender:
    judged = -(-shape.judgements // (shape.runs * shape.judges * shape.criteria))
    count = judged + judged // 39
    eligible = random.permutation(count) < judged
    prices = random.integers(MAX_PRICE // 2, MAX_PRICE, count) + ~eligible * MAX_PRICE
    size = (count, shape.runs, shape.judges, shape.criteria)
    merit = random.integers(1, 6, (count, 1, 1, shape.criteria), dtype=np.int8)
    noise = random.choice(np.array([-2, -1, 0, 1], dtype=np.int8), size, p=[0.02, 0.14, 0.72, 0.12])
    scores = np.clip(merit + noise, 0, 5)
    scores[random.random(size) < 0.005] = MISSING
    scores[random.random(size) < 0.002] = INVALID
    return Tender(shape, eligible, prices, random.random(count) < shape.non_ascii, scores, random.random(size) < 0.95)


def true_totals(tender: Tender) -> Array:
    """Basis points, by subject and run."""
    shape = tender.shape
    valid = tender.scores <= 5
    used = np.where(valid & ~tender.supported, np.minimum(tender.scores, 1), tender.scores)
    counts = valid.sum(axis=2, keepdims=True)
    medians = np.take_along_axis(np.sort(used, axis=2), np.maximum(counts - 1, 0) // 2, axis=2)
    score_bp = np.where(counts >= min(2, shape.judges), medians.astype(np.int64) * 2000, 0)[:, :, 0]
    # An ineligible price is above every eligible one, so it is never a group's lowest.
    lowest = np.minimum.reduceat(tender.prices, np.arange(0, len(tender.prices), shape.group_size))
    price_bp = lowest[tender.groups] * 10_000 // tender.prices
    totals: Array = (score_bp @ np.array([*weights_of(shape).values()]) + PRICE_WEIGHT * price_bp[:, None]) // 10_000
    return totals * tender.eligible[:, None]


def claims(tender: Tender, random: np.random.Generator) -> tuple[Array, Array]:
    """Reported totals and ranks, by subject and run."""
    totals = true_totals(tender)
    errors = random.integers(20, 400, totals.shape) * np.where(totals > 5000, -1, 1)
    totals = totals + errors * (random.random(totals.shape) < tender.shape.wrong) * tender.eligible[:, None]
    ranks = np.empty_like(totals)
    places = np.arange(len(totals)) % tender.shape.group_size + 1
    for run in range(tender.shape.runs):
        ranks[np.lexsort((tender.prices, -totals[:, run], tender.groups)), run] = places
    return totals, ranks


def pick(options: list[str], foreign: Array, random: np.random.Generator) -> pl.Series:
    half = len(options) // 2
    return pl.Series(options).gather(random.integers(0, half, len(foreign)) + half * foreign)


def sentences_for(foreign: Array, random: np.random.Generator) -> pl.DataFrame:
    foreign = foreign.repeat(SENTENCES)
    return pl.DataFrame(
        {
            "who": pick(phrases.WHO, foreign, random),
            "does": pick(phrases.DOES, foreign, random),
            "number": random.integers(10, 9999, len(foreign)),
            "close": pick(phrases.CLOSE, foreign, random),
        }
    )


def names(tender: Tender, subjects: Array) -> dict[str, pl.Expr]:
    return {
        "group": pl.format("Tender {}", pl.lit(pl.Series(subjects // tender.shape.group_size + 1))),
        "subject": pl.format("Bidder {}", pl.lit(pl.Series(subjects + 1))),
    }


def subject_rows(tender: Tender, subjects: Array, sentences: pl.DataFrame) -> pl.DataFrame:
    fields = fields_of(tender.shape)
    whole = sentences.select(pl.concat_str(pl.all(), separator=" ")).to_series()
    texts = whole.reshape((-1, SENTENCES // len(fields))).arr.join(" ")
    return pl.DataFrame().select(
        **names(tender, subjects),
        price=pl.Series(tender.prices[subjects]),
        submission_index=pl.Series(subjects % tender.shape.group_size),
        **{field: texts.gather_every(len(fields), index) for index, field in enumerate(fields)},
    )


def quotes(sentences: pl.DataFrame, supported: Array, random: np.random.Generator) -> pl.Series:
    """JSON lists. Most quotes are exact; some differ in case, spacing or composition; some are invented or absent."""
    style = pl.lit(pl.Series(random.integers(0, 100, len(supported))))
    real = pl.concat_str(
        pl.when(style % 2 == 0).then("who"), "does", "number", "close", separator=" ", ignore_nulls=True
    )
    invented = pl.concat_str("who", "does", "number", pl.lit(phrases.INVENTED_CLOSE), separator=" ")
    inner = (
        pl.when(~pl.lit(pl.Series(supported)))
        .then(pl.when(style < 80).then(invented))
        .when(style < 8)
        .then(real.str.to_uppercase())
        .when(style < 16)
        .then(real.str.replace(" ", "  ", literal=True, n=2))
        .when(style < 18)
        .then(real.str.normalize("NFD"))
        .when(style < 28)
        .then(pl.concat_str(invented, real, separator='", "'))
        .otherwise(real)
    )
    return sentences.select(pl.format('["{}"]', inner).fill_null("[]")).to_series()


def judgement_rows(
    tender: Tender, subjects: Array, sentences: pl.DataFrame, reported: tuple[Array, Array], random: np.random.Generator
) -> pl.DataFrame:
    shape = tender.shape
    grid = np.indices((len(subjects), shape.runs, shape.judges, shape.criteria)).reshape(4, -1)
    local, run, judge, criterion = grid[:, tender.eligible[subjects[grid[0]]]]
    subject = subjects[local]
    fields = len(fields_of(shape))
    each = SENTENCES // fields
    quoted = local * SENTENCES + criterion % fields * each + random.integers(0, each, len(local))
    total = pl.lit(pl.Series(reported[0][subject, run]))
    verdicts = [pick(phrases.VERDICTS, tender.foreign[subject], random) for _ in range(2)]
    return pl.DataFrame().select(
        **names(tender, subject),
        run=pl.Series(run + 1),
        judge=pl.format("model-{}", pl.lit(pl.Series(judge + 1))),
        criterion=pl.Series([*weights_of(shape)]).gather(criterion),
        score=SCORE_TEXTS.gather(tender.scores[subject, run, judge, criterion]),
        reason=pl.format(
            "{} (section {}). {}.", pl.lit(verdicts[0]), pl.lit(pl.Series(quoted % 97)), pl.lit(verdicts[1])
        ),
        quote=quotes(sentences[quoted], tender.supported[subject, run, judge, criterion], random),
        reported_total=pl.format("{}.{}", total // 100, (total % 100).cast(pl.String).str.zfill(2)),
        reported_rank=pl.Series(reported[1][subject, run]),
    )


def write(shape: Shape, files: Dataset) -> None:
    random = np.random.default_rng(shape.seed)
    tender = draw(shape, random)
    reported = claims(tender, random)
    files.rubric.write_text(tomli_w.dumps(rubric(shape)), encoding="utf-8")
    step = max(1, SLICE_ROWS // max(SENTENCES, tender.scores[0].size))
    with files.subjects.open("wb") as subjects_file, files.judgements.open("wb") as judgements_file:
        for start in range(0, len(tender.prices), step):
            subjects = np.arange(start, min(start + step, len(tender.prices)))
            sentences = sentences_for(tender.foreign[subjects], random)
            subject_rows(tender, subjects, sentences).write_csv(subjects_file, include_header=not start)
            rows = judgement_rows(tender, subjects, sentences, reported, random)
            rows.write_csv(judgements_file, include_header=not start)


def main(settings: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The folder appears only when it is whole, so an interrupted run leaves nothing to be mistaken for a cache.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        write(Shape(**json.loads(settings)), Dataset(draft))
        draft.rename(folder)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
