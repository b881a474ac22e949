"""The arithmetic again, one scorecard at a time in `int` and `Fraction`, to hold the core to.

It reads a rubric's settings and shares no other code with the core. Rows are dicts of text, with None for an empty
cell. Injection is left out, since it changes no figure.
"""

import json
import math
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction

NO_SCORE = ("", "-", "n/a", "null", "none", "nan")
OPENING_FLAGS = {"decrypt_failed": 1 | 2, "account_mismatch": 1 | 4, "wrong_rubric": 1}
DISAGREEMENT, EVIDENCE_MISSING, EVAL_INCOMPLETE = 16, 32, 64


@dataclass
class Card:
    bid: dict
    flags: int = 0
    total: int | None = 0
    before_band: int | None = 0
    #: Basis points after every clamp, for the criteria that have a value.
    scores: dict = field(default_factory=dict)
    contributions: dict = field(default_factory=dict)
    tier: str | None = None
    rank: int | None = None

    @property
    def eligible(self):
        return not self.flags & 1


def number(text):
    if re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", text):
        return Fraction(math.floor(Fraction(text) * 10**9 + Fraction(1, 2)), 10**9)
    return None


def whole(text):
    return int(text) if re.fullmatch(r"[0-9]{1,30}", (text or "").strip()) else None


def scale(rubric, criterion):
    return tuple(map(Fraction, criterion.scale or rubric.scale))


def weight(criterion):
    return Fraction(criterion.weight_bp if criterion.weight is None else criterion.weight)


def read_score(rubric, criterion, cell):
    """A Fraction if it is valid, None if it is missing, and the text if it is invalid."""
    text = (cell or "").strip().lower()
    if text in (*NO_SCORE, *(spelling.lower() for spelling in rubric.no_score)):
        return None
    levels = {name.lower(): Fraction(value) for name, value in rubric.levels.items()}
    score = levels.get(text, number(text))
    low, high = scale(rubric, criterion)
    if score is None or not low <= score <= high or (rubric.whole_scores and score.denominator != 1):
        return text
    return score


def ineligibility(rubric, bid):
    """Step 1. The flags of an ineligible bid, or 0."""
    if bid.get("opening"):
        return OPENING_FLAGS[bid["opening"]]
    bounds = rubric.eligibility
    price, days = whole(bid.get("price")), whole(bid.get("delivery_days"))
    needs_price = bounds.max_price is not None or any(criterion.kind == "price" for criterion in rubric.criteria)
    faults = [
        needs_price and not price,
        bounds.max_price is not None and (price or 0) > int(bounds.max_price),
        bounds.max_delivery_days is not None and (days is None or days > bounds.max_delivery_days),
        *(not (bid.get(name) or "").strip() for name in bounds.required_fields),
    ]
    return int(any(faults))


def normalise(text):
    return " ".join(unicodedata.normalize("NFC", text or "").lower().split())


def quotes_in(cell):
    try:
        quotes = json.loads(cell or "[]")
    except ValueError:
        return [cell]
    return quotes if isinstance(quotes, list) else [cell]


def has_evidence(rubric, criterion, bid, rows):
    quotes = [normalise(quote) for row in rows for quote in quotes_in(row.get("quote"))]
    sources = [normalise(bid.get(name)) for name in criterion.source_fields]
    return any(quote in source for quote in quotes if len(quote) >= rubric.evidence.min_chars for source in sources)


def combine(how, scores):
    ordered = sorted(scores)
    count = len(ordered)
    if how == "median":
        return (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
    if how == "trimmed_mean" and count >= 3:
        return sum(ordered[1:-1]) / (count - 2)
    if how in ("mean", "trimmed_mean"):
        return sum(ordered) / count
    return ordered[(count - 1) // 2]


def judge(rubric, criterion, bid, rows):
    """Steps 3 and 4. One criterion's basis points, or None, and its flags."""
    flags, used = 0, []
    for same_key in grouped(rows, lambda row: row["judge"]).values():
        score, *others = {read_score(rubric, criterion, row["score"]) for row in same_key}
        if others or not isinstance(score, Fraction):
            continue
        evidence = rubric.evidence
        if evidence and score >= Fraction(evidence.from_score) and not has_evidence(rubric, criterion, bid, same_key):
            score = min(score, Fraction(evidence.clamp_to))
            flags |= EVIDENCE_MISSING
        used.append(score)
    if len(used) < rubric.min_valid:
        return None, flags | EVAL_INCOMPLETE
    low, high = scale(rubric, criterion)
    if max(used) - min(used) >= Fraction(rubric.disagreement or (high - low) * Fraction(3, 5)):
        flags |= DISAGREEMENT
    return Fraction(math.ceil(combine(rubric.combine, used) * 10_000 / high * 10**6), 10**6), flags


def shares(rubric, scores):
    """Step 5 before its one rounding: each criterion's exact part of the total, or None with no weight left."""
    counted = [criterion for criterion in rubric.criteria if criterion.id in scores or rubric.missing == "zero"]
    divisor = sum(map(weight, counted))
    return {each.id: weight(each) * scores.get(each.id, 0) / divisor for each in counted} if divisor else None


def total(rubric, scores):
    parts = shares(rubric, scores)
    return None if parts is None else math.floor(sum(parts.values()))


def band_clamp(rubric, scores):
    """Step 6."""
    before = total(rubric, scores)
    ceiling = next((band.ceiling_bp for band in rubric.bands if before is not None and band.below_bp > before), 10_000)
    judged = {criterion.id for criterion in rubric.criteria if criterion.kind == "judged"}
    return {name: min(score, ceiling) if name in judged else score for name, score in scores.items()}


def contributions(parts):
    """Step 9. The sort is stable, so of equal remainders the earlier criterion gains the point."""
    points = {name: math.floor(part) for name, part in parts.items()}
    spare = math.floor(sum(parts.values())) - sum(points.values())
    for name in sorted(parts, key=lambda name: points[name] - parts[name])[:spare]:
        points[name] += 1
    return points


def score_card(rubric, bid, rows, lowest_price):
    if flags := ineligibility(rubric, bid):
        return Card(bid, flags)
    scores = {}
    for criterion in rubric.criteria:
        if criterion.kind == "price":
            scores[criterion.id] = lowest_price * 10_000 // whole(bid["price"])
            continue
        score, raised = judge(rubric, criterion, bid, [row for row in rows if row["criterion"] == criterion.id])
        flags |= raised
        if score is not None:
            scores[criterion.id] = score
    capped = band_clamp(rubric, scores)
    points = contributions(shares(rubric, capped) or {})
    return Card(bid, flags, total(rubric, capped), total(rubric, scores), capped, points)


def standing(card):
    """Step 7. Lower is better, and what is not given comes after what is."""
    index = whole(card.bid.get("submission_index"))
    submitted = math.inf if index is None else index
    if not card.eligible:
        return (2, submitted)
    if card.total is None:
        return (1,)
    return (0, -card.total, whole(card.bid.get("price")) or math.inf, submitted)


def place(rubric, cards):
    for card in cards:
        if card.total is not None:
            card.rank = 1 + sum(standing(other) < standing(card) for other in cards)
            reached = [(tier.from_bp, tier.name) for tier in rubric.tiers if tier.from_bp <= card.total]
            card.tier = max(reached)[1] if reached else None


def contest_of(rubric, row):
    """What is ranked together."""
    return row["group"], row["run"], row["judge"] if rubric.combine == "separate" else ""


def scorecards(rubric, judgements, subjects=()):
    """Every scorecard, by (group, run, judge, subject). The judge is empty unless judges are kept separate."""
    found = {}
    for contest, rows in grouped(judgements, lambda row: contest_of(rubric, row)).items():
        group = contest[0]
        judged = {row["subject"] for row in judgements if row["group"] == group}
        bids = {
            bid["subject"]: bid
            for bid in subjects
            if (bid["group"] == group if "group" in bid else bid["subject"] in judged)
        }
        excluded = [name for name, bid in bids.items() if ineligibility(rubric, bid)]
        prices = [whole(bid.get("price")) for name, bid in bids.items() if name not in excluded]
        lowest = min(filter(None, prices), default=None)
        by_subject = {name: [] for name in excluded} | grouped(rows, lambda row: row["subject"])
        cards = {name: score_card(rubric, bids.get(name, {}), own, lowest) for name, own in by_subject.items()}
        place(rubric, cards.values())
        found |= {(*contest, name): card for name, card in cards.items()}
    return found


def status(rubric, card, reported, decimals, score_decimals=0):
    """`decimals` is the most that the column of totals uses, and `score_decimals` the most that the scores use."""
    if reported is None:
        return "unchecked"
    if card.total is None:
        return "mismatch"
    bp = 10_000 / Fraction(rubric.total_max)
    allowance, totals = 0, [card.total]
    if rubric.rounding == "displayed":
        allowance, totals = 1 + bp / 10**decimals / 2, [card.total, card.before_band]
    if rubric.parts_rounded:
        counted = [each for each in rubric.criteria if each.kind == "judged" and each.id in card.contributions]
        half_units = [weight(each) * 10_000 / scale(rubric, each)[1] / 10**score_decimals / 2 for each in counted]
        allowance += Fraction(sum(half_units), sum(map(weight, counted)) or 1)
    return "reconciled" if any(abs(number(reported) * bp - each) <= allowance for each in totals) else "mismatch"


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)
