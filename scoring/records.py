"""What an audit takes: recorded judgements and subjects as text, and the rubric that they answer to.

Every reader ends in this one form. All columns are `pl.String`, and an empty cell is null. A cell is kept as typed,
with a point for its decimal mark; the core decides what it means, so a bad cell becomes a finding.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from scoring.rubric import Rubric

#: What a file without these columns is given.
DEFAULT_NAMES = {"group": "all", "run": "1", "judge": "judge"}

#: Always present and never null, with no white space around them.
KEY_ROLES = ("group", "run", "subject", "judge", "criterion")

#: About one judgement. `score` is always present. `invalid` says why an answer cannot count, whatever its score.
ROW_ROLES = ("score", "invalid", "reason", "quote", "missing_evidence", "shown", "shown_score")

RETRIEVAL_ROLES = ("position", "source", "similarity")

#: About a whole scorecard; repeated on its rows, or given on one. `pass_threshold` is in the units of
#: `reported_total`, and `reported_decimals` is how many decimals the totals were printed to, where the cells of one
#: column were not all printed alike.
CLAIM_ROLES = (
    "reported_total",
    "reported_decimals",
    "reported_rank",
    "reported_tier",
    "reported_flags",
    "reported_pass",
    "pass_threshold",
    "cached",
    *RETRIEVAL_ROLES,
    "rubric_sha256",
)

JUDGEMENT_ROLES = (*KEY_ROLES, *ROW_ROLES, *CLAIM_ROLES)

#: `subject` is always present. Any further column is a text field, named as the rubric spells it.
SUBJECT_ROLES = ("group", "subject", "price", "delivery_days", "submission_index", "opening", *RETRIEVAL_ROLES)


@dataclass(frozen=True)
class Records:
    #: Long form, a row a judgement. Criteria are matched to the rubric's by `scoring.names.fold`.
    judgements: pl.DataFrame
    #: One rubric, or one for each group. Those of one load differ only in their names and criteria.
    rubric: Rubric | Mapping[str, Rubric]
    subjects: pl.DataFrame | None = None
    #: For `parts_rounded`, how many decimals the scores were printed to, where these rows are only part of a file.
    score_decimals: int | None = None
    #: What an error calls the two tables.
    judgements_name: str = "the judgements"
    subjects_name: str = "the subjects file"
