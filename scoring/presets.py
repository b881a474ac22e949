"""The rubrics that go by name."""

from typing import Any

from scoring.rubric import Rubric, parse_rubric

_TENDER = {
    "name": "Tender",
    "scale": [0, 5],
    "whole_scores": True,
    "missing": "zero",
    "min_valid": 2,
    "rounding": "exact",
    "evidence": {"from_score": 2, "min_chars": 12, "clamp_to": 1},
    "eligibility": {"required_fields": ["methodology", "track_record"]},
    "criteria": [
        {"id": "price", "kind": "price", "weight_bp": 4000},
        {
            "id": "methodology",
            "weight_bp": 3500,
            "source_fields": ["methodology"],
            "question": "How specific and credible is the plan of work?",
            "anchors": {
                0: "No plan",
                1: "General promises, with no steps",
                2: "Steps are named but not described",
                3: "Steps are described, with some dates or deliverables",
                4: "Most phases have dates and deliverables",
                5: "Every phase has dates, owners and deliverables",
            },
        },
        {
            "id": "track_record",
            "weight_bp": 2500,
            "source_fields": ["track_record"],
            "question": "How relevant and checkable is the bidder's past work?",
            "anchors": {
                0: "No past work",
                1: "Claims of experience, with no examples",
                2: "Examples of loosely related work",
                3: "One comparable job, with some detail",
                4: "Several comparable jobs, with dates or clients",
                5: "Several comparable jobs, with dates, results and references",
            },
        },
    ],
}

_SUPPLIER_MATCH = {
    "name": "Supplier match",
    "scale": [0, 100],
    "tiers": [{"name": "A", "from_bp": 7000}, {"name": "B", "from_bp": 5000}, {"name": "C", "from_bp": 0}],
    "bands": [{"below_bp": 2000, "ceiling_bp": 4000}],
    "criteria": [
        {"id": name, "weight_bp": weight, "question": question, "source_fields": ["description"]}
        for name, weight, question in [
            ("capability", 3000, "How well do the supplier's products and services cover what the project needs?"),
            ("regional_fit", 1500, "How well can the supplier serve the places where the project runs?"),
            ("performance", 1500, "How strong is the supplier's record on delivery and quality?"),
            ("compliance", 1000, "How well do the supplier's certifications meet the project's rules?"),
            ("financial", 1000, "How able is the supplier to carry a contract of this size?"),
            ("reputation", 1000, "How well is the supplier regarded by its customers and its trade?"),
            ("strategic_fit", 1000, "How well does the supplier serve the buyer's longer-term aims?"),
        ]
    ],
}

# Users publish these rubrics' hashes, so a preset never changes. A different rubric gets a new name.
PRESETS: dict[str, dict[str, Any]] = {"tender": _TENDER, "supplier-match": _SUPPLIER_MATCH}


def preset(name: str) -> Rubric:
    return parse_rubric(PRESETS[name], name)
