"""Seeded rubrics and records that reach every setting, with the mess that real files have."""

import json
import random
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import product
from operator import itemgetter

from scoring.records import KEY_ROLES
from scoring.rubric import Rubric, parse_rubric
from tests import oracle

SCALES = [(0, 5), (1, 5), (0, 3), (0, 100), (0, 1), (1, 7), ("0.5", "9.5"), (0, 10**9)]
FIELDS = ["plan", "record"]
SENTENCES = [
    "The survey ends in week two.",
    "Étanchéité vérifiée à Besançon.",
    "Бригада завершит ремонт в мае.",
    "防水工事を五月までに完了します。",
    'Our "dry-deck" method\nkeeps bays open.',
    "Große Dächer in İzmir, ΟΔΟΣ Αθηνάς.",
    "[Annex 2] lists costs (net) at 5*3.",
    "Ten\u00a0bays\u3000re-roofed 🏗 on time.",
]
NOT_SCORES = [None, "-", "n/a", "N/A", "null", "None", "NaN", "good", "4/5", "-2", "inf", "1" + "0" * 40]


@dataclass
class Case:
    rubric: Rubric
    judgements: list
    subjects: list

    @property
    def score_decimals(self):
        """The most that a score which counts is printed with, up to the nine that are read."""
        criteria = {criterion.id: criterion for criterion in self.rubric.criteria}
        valid = []
        for (*_, name), rows in oracle.grouped(self.judgements, itemgetter(*KEY_ROLES)).items():
            score, *others = {oracle.read_score(self.rubric, criteria[name], row["score"]) for row in rows}
            if isinstance(score, Fraction) and not others:
                valid.append(min((row["score"] for row in rows), key=len))
        return min(9, max((len(score.partition(".")[2]) for score in valid), default=0))

    def expected(self):
        return oracle.scorecards(self.rubric, self.judgements, self.subjects)


def random_case(seed):
    rng = random.Random(seed)
    rubric = random_rubric(rng)
    groups, names = ["north", "süd"], [f"bid {number}" for number in range(rng.randint(2, 6))]
    has_subjects = bool(rubric.subject_columns) or rng.random() < 0.5
    shared = rng.random() < 0.25
    digits = rng.choice([1, 8, 19, 30, 30])
    bids = {key: random_bid(rng, rubric, digits) for key in product(groups, names)}
    if shared:
        bids = {(group, name): bids[groups[0], name] for group, name in bids}
        subjects = [{"subject": name, **bids[groups[0], name]} for name in names]
    else:
        subjects = [{"group": group, "subject": name, **bid} for (group, name), bid in bids.items()]

    judges = [f"judge {number}" for number in range(rng.randint(rubric.min_valid, 5))]
    rows = []
    for group, run, name in product(groups, ["1", "2"], names):
        if name != names[0] and rng.random() < 0.15:
            continue
        mess = rng.choice([0, 0.1, 0.1, 0.3, 1])
        # Subjects that draw their scores from one seed are level, which tries the tie-breaks.
        scores = random.Random(rng.choice([seed, rng.random()]))
        for judge, criterion in product(judges, rubric.judged):
            key = {"group": group, "run": run, "subject": name, "judge": judge, "criterion": criterion.id}
            score = rng.choice(NOT_SCORES) if rng.random() < mess else random_score(scores, rubric, criterion)
            row = {**key, "score": score, "quote": random_quote(rng, bids[group, name])}
            again = [
                dict(row),
                {**row, "quote": random_quote(rng, bids[group, name])},
                {**row, "score": random_score(rng, rubric, criterion)},
                {**row, "score": rng.choice(NOT_SCORES)},
            ]
            rows += rng.choices([[row], [], [row, rng.choice(again)]], [20, mess * 10 * bool(rows), mess * 20])[0]
    rng.shuffle(rows)
    rng.shuffle(subjects)
    return Case(rubric, rows, subjects if has_subjects else [])


def random_rubric(rng):
    low, high = map(Decimal, rng.choice(SCALES))
    combine = rng.choice(["lower_median", "median", "mean", "trimmed_mean", "separate"])
    criteria = [
        {"id": f"part_{number}", "source_fields": rng.sample(FIELDS, rng.randint(1, 2)), "shown": rng.random() < 0.8}
        | ({"scale": rng.choice(SCALES)} if rng.random() < 0.2 else {})
        for number in range(rng.randint(1, 5))
    ]
    if rng.random() < 0.5:
        criteria.insert(rng.randint(0, len(criteria)), {"id": "price", "kind": "price"})
    if rng.random() < 0.4:
        cuts = [0, *sorted(rng.randint(0, 10_000) for _ in criteria[1:]), 10_000]
        weights = [{"weight_bp": cuts[index + 1] - cuts[index]} for index in range(len(criteria))]
    else:
        choices = ["1", "1", "1", "3", "7.5", "0.000000001", "99999999.999999999"]
        weights = [{"weight": rng.choice(choices + ["0"] * bool(index))} for index in range(len(criteria))]
    optional = {
        "whole_scores": True,
        "missing": "zero",
        "min_valid": 1 if combine == "separate" else rng.randint(2, 3),
        "disagreement": (high - low) / rng.choice([1, 2, 4]),
        "total_max": rng.choice(["1", "5", "7.5", "10000"]),
        "rounding": "exact",
        "no_score": ["-1", "skipped"],
        "levels": {"Top": high, "Bottom": low},
        "tiers": [{"name": name, "from_bp": bp} for name, bp in rng.sample([("A", 7000), ("B", 5000), ("C", 0)], 2)],
        "bands": [{"below_bp": 3000, "ceiling_bp": 4000}, {"below_bp": 6000, "ceiling_bp": rng.randint(0, 10_000)}],
        "evidence": {"from_score": (low + high) / 2, "min_chars": rng.choice([1, 12]), "clamp_to": rng.choice([0, 1])},
        "eligibility": some(
            rng, {"max_price": "9" + "0" * 29, "max_delivery_days": 30, "required_fields": rng.sample(FIELDS, 1)}
        ),
    }
    settings = {
        "name": "Random",
        "scale": [low, high],
        "combine": combine,
        "parts_rounded": rng.random() < 0.2,
        "criteria": [criterion | weight for criterion, weight in zip(criteria, weights, strict=True)],
    }
    return parse_rubric(settings | some(rng, optional), "random")


def some(rng, settings):
    return {key: value for key, value in settings.items() if rng.random() < 0.5}


def random_bid(rng, rubric, digits):
    def mostly(usual, *unusual):
        return rng.choice(unusual) if rng.random() < 0.1 else usual

    # Prices one unit apart are equal as floats.
    price = rng.choice([rng.randrange(1, 10**digits), 9 * 10 ** (digits - 1) + rng.choice([-1, 0, 0, 1])])
    return {
        **({"price": mostly(str(price), None, "0", "-5", "12.5", "on request")} if rubric.has_price else {}),
        "delivery_days": mostly(rng.choice(["1", "30"]), "31", None),
        "submission_index": mostly(str(rng.choice([0, 2, 9, 10, 11])), None),
        "opening": mostly(None, *oracle.OPENING_FLAGS),
        **{name: mostly(" ".join(rng.sample(SENTENCES, 5)), None, " \t") for name in FIELDS},
    }


def random_score(rng, rubric, criterion):
    low, high = rubric.scale_of(criterion)
    if rng.random() < 0.1:
        return rng.choice([str(high + 1), f"{low + Decimal('0.4999999999999998')}", "Top", "bottom", "-1", "skipped"])
    places = rng.choice([0] * 9 + [1] if rubric.whole_scores else [0, 0, 1, 2, 9])
    score = rng.choice([low, high, (low + high) / 2, *[low + (high - low) * Decimal(rng.random())] * 3])
    return f"{score:.{places}f}"


def random_quote(rng, bid):
    def passage():
        text = rng.choice([bid["plan"], bid["record"], f"{bid['plan']} {bid['record']}"]) or "Nothing of the kind."
        start = rng.randrange(len(text))
        found = text[start : start + rng.choice([11, 12, 13, 25, 40])]
        decomposed = unicodedata.normalize("NFD", found)
        return rng.choice([found, found, found.upper(), decomposed, f"\t{found.replace(' ', '  ')} ", found + " never"])

    listed = json.dumps([passage() for _ in range(rng.randint(0, 3))], ensure_ascii=rng.random() < 0.5)
    return rng.choice([None, passage(), passage(), listed, listed, listed])
