"""What an audit gives: one load's, or the whole store's.

`card` numbers a scorecard within one `Audit` and joins its frames. It means nothing outside it, and follows the order
of the input, so sort by `KEY` before showing or writing anything. Names that end in `_bp` are basis points, those in
`_micro` millionths of one, and scores, thresholds and similarities are in nanos (see `scoring.values`).

scorecards
    `card`, `load` and the `KEY`; `judge` is null unless judges are kept separate.
    Computed: `total_bp`, `unclamped_bp` (before the band clamp), `rank`, `tier`, `flags`, `hidden_weight_bp`,
    `missing_weight_bp`. `contest` is one number for those who are ranked together.
    Of the subject: `eligible`, `why_ineligible`, `price` (128 bits, which Arrow and Streamlit refuse), `price_bp`,
    `submission_index`, `position`, `last_position` (differs if listed twice), `source`, `similarity`.
    Reported: `reported_nanos`, `reported_decimals`, `reported_bp`, `reported_rank_nanos`, `reported_tier`,
    `reported_flags`.
    The verdict: `status`, `gap_bp` (reported less computed), `cause`, `rank_holds`, `tier_holds`.
cells
    A row for each criterion of each scorecard: `card`, `order` (in its rubric), `criterion`, `is_price`, `weight` (in
    lowest whole terms), `valid` (how many scores), their `lowest` and `highest`, `raw_micro`, `score_micro` (after
    the band clamp), `counted` (its weight is in the divisor), `missing`, `disagrees`, `unquoted`, `shown`.
judgements
    A row for each recorded row: `card`, `judge`, `criterion`, `order` (null if unknown), `state`, `value`, `used`
    (after the evidence clamp; null unless it counts), `quote_found` (null where none is needed), and as typed, `score`
    and whichever other roles of `scoring.records` the file had.
findings
    Worst first: `card` (null for a subject that was never scored), `load`, the `KEY`, `criterion`, `about`, `kind`,
    `severity`, `size_bp`, `message`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from scoring import across_runs, core
from scoring.findings import ACROSS_RUNS, ERRORS, KIND, SEVERITY
from scoring.names import natural
from scoring.records import JUDGEMENT_ROLES, Records
from scoring.rubric import Rubric
from scoring.rules import criteria_frame

KEY = ["group", "run", "subject", "judge", "rubric_sha256"]

#: Runs are compared within one of these, whichever loads they came in.
SERIES = ["group", "rubric_sha256"]


@dataclass(frozen=True, eq=False)
class Audit:
    rubrics: Mapping[str, Rubric]
    scorecards: pl.DataFrame
    cells: pl.DataFrame
    judgements: pl.DataFrame
    #: By load, the subjects file's rows as typed, once for each `group` that they serve.
    subjects: Mapping[int, pl.DataFrame]
    #: `load`, `group`, `subject` and `rubric_sha256` of the eligible subjects that no run scored.
    absent: pl.DataFrame
    #: What the checks found, as `scoring.findings.finding` gives it.
    found: Sequence[pl.LazyFrame]

    @cached_property
    def criteria(self) -> pl.DataFrame:
        """A row for each criterion of each rubric, as in `scoring.rules.Rules`."""
        return criteria_frame(self.rubrics.values())

    @cached_property
    def contributions(self) -> pl.DataFrame:
        """The cells, with `contribution_bp`."""
        return core.contributions(self.cells)

    @cached_property
    def status_counts(self) -> dict[str, int]:
        counts = dict(self.scorecards["status"].value_counts().iter_rows())
        return {status: counts.get(status, 0) for status in ("reconciled", "mismatch", "unchecked")}

    @cached_property
    def finding_counts(self) -> dict[str, int]:
        """How many there are of each kind that occurs, gravest first."""
        kinds = pl.concat(pl.collect_all([found.select("kind") for found in self.found], engine="in-memory"))
        counts = dict(kinds["kind"].value_counts().iter_rows()) | {"subject_absent": self.absent.height}
        return {kind: counts[kind] for kind in KIND.categories if counts.get(kind)}

    @cached_property
    def findings(self) -> pl.DataFrame:
        return self._worded(self.found)

    def worst(self, number: int) -> pl.DataFrame:
        """The first few findings, without wording the kinds that come after them."""
        kinds, enough = [], 0
        for kind, count in self.finding_counts.items():
            if enough < number:
                kinds.append(kind)
                enough += count
        return self._worded([found.filter(pl.col("kind").is_in(kinds)) for found in self.found]).head(number)

    def _worded(self, checks: Sequence[pl.LazyFrame]) -> pl.DataFrame:
        found = pl.concat(pl.collect_all(checks, engine="in-memory"))
        absent = self.absent.with_columns(
            kind=pl.lit("subject_absent", KIND),
            size_bp=pl.lit(0, pl.Int64),
            message=pl.lit("It is in the subjects file and eligible, but no run scored it."),
        )
        # Sorting the cards once, and then the findings by number, spares comparing names for every finding.
        cards = self.scorecards.select("card", "load", *KEY).sort(*KEY, "load").with_row_index("turn")
        found = pl.concat([found.join(cards, on="card"), absent.sort(pl.all())], how="diagonal")
        severity = pl.when(pl.col("kind").is_in(list(ERRORS))).then(pl.lit("error")).otherwise(pl.lit("warning"))
        return (
            found.with_columns(severity=severity.cast(SEVERITY))
            .sort("kind", -pl.col("size_bp"), "turn", "criterion", "message", maintain_order=True)
            .select("card", "load", *KEY, "criterion", "about", "kind", "severity", "size_bp", "message")
        )

    @cached_property
    def runs(self) -> pl.DataFrame:
        """`group`, `rubric_sha256`, `run` and `load`, in the order of loading and then of the runs' names."""
        return in_run_order(self.scorecards.select(*SERIES, "run", "load").unique())

    def only(self, *conditions: pl.Expr, **equals: object) -> "Audit":
        """The scorecards that match, as in `audit.only(group="Depot roof")`, with all that belongs to them.

        Nothing is computed again: ranks and findings stay as they were among the whole.
        """
        wanted = pl.all_horizontal(
            True, *conditions, *(pl.col(name).eq_missing(value) for name, value in equals.items())
        )
        cards = self.scorecards.filter(wanted)
        if cards.height == self.scorecards.height:
            return self
        theirs = _among(cards["card"])
        groups = cards.select("load", "group").unique()
        whole_groups = set(wanted.meta.root_names()) <= set(self.absent.columns)
        absent = self.absent.filter(wanted if whole_groups else False)
        return Audit(
            rubrics={sha256: self.rubrics[sha256] for sha256 in cards["rubric_sha256"].unique().sort()},
            scorecards=cards,
            cells=self.cells.filter(theirs),
            judgements=self.judgements.filter(theirs),
            subjects={
                load: self.subjects[load].filter(pl.col("group").is_in(names["group"].implode()))
                for (load,), names in groups.partition_by("load", as_dict=True).items()
                if load in self.subjects
            },
            absent=absent,
            found=[self.findings.lazy().filter(theirs).select(self.found[0].collect_schema().names())],
        )

    def recorded_rows(self) -> pl.DataFrame:
        """The judgements with their scorecard's `load`, `group`, `run` and `subject`, and rubric: `audited_with`."""
        cards = self.scorecards.select("load", "group", "run", "subject", audited_with="rubric_sha256")
        place = self.scorecards["card"].search_sorted(self.judgements["card"])
        return cards[place].hstack(self.judgements)

    def records(self, load: int) -> Records:
        """One load's records, as an audit takes them."""
        rows = self.recorded_rows().filter(load=load)
        used = dict(self.scorecards.filter(load=load).select(SERIES).unique().iter_rows())
        rubrics = {group: self.rubrics[sha256] for group, sha256 in used.items()}
        return Records(
            judgements=rows.select(
                role for role in JUDGEMENT_ROLES if (role in rows and rows[role].count()) or role == "score"
            ),
            rubric=rubrics if len(set(used.values())) > 1 else next(iter(rubrics.values())),
            subjects=self.subjects.get(load),
        )

    def as_load(self, load: int, runs: pl.Expr | None = None) -> "Audit":
        """The same results under a load's number, and with other names for the runs if `runs` is given."""
        number = pl.lit(load, pl.Int64)
        return replace(
            self,
            scorecards=self.scorecards.with_columns(load=number, run=pl.col("run") if runs is None else runs),
            subjects=dict(zip([load], self.subjects.values(), strict=False)),
            absent=self.absent.with_columns(load=number),
        )


def _among(cards: pl.Series) -> pl.Expr:
    """Whether a row belongs to one of these sorted cards. A group or a load is mostly one unbroken stretch."""
    if cards.len() and cards[-1] - cards[0] + 1 == cards.len():
        return pl.col("card").is_between(cards[0], cards[-1])
    return pl.col("card").is_in(cards.implode())


def in_run_order(frame: pl.DataFrame) -> pl.DataFrame:
    """Sorted by `load`, and then by `run` with `2` before `10`."""
    names = sorted(frame["run"].unique(), key=natural)
    return frame.sort("load", pl.col("run").cast(pl.Enum(names)), maintain_order=True)


def merge(audits: Sequence[Audit]) -> Audit:
    """Several loads as one. Where they hold runs of one group under one rubric, those runs are compared afresh."""
    if len(audits) == 1:
        return audits[0]
    rubrics = {sha256: rubric for audit in audits for sha256, rubric in audit.rubrics.items()}
    parts = [audits[0]]
    for audit in audits[1:]:
        parts.append(_numbered_after(audit, parts[-1]))
    scorecards = pl.concat([part.scorecards for part in parts], how="diagonal", rechunk=True)
    cells = pl.concat(part.cells for part in parts)
    found = [each for part in parts for each in part.found]

    shared = scorecards.select(*SERIES, "load").unique().filter(pl.len().over(SERIES) > 1)
    if shared.height:
        joined = scorecards.join(shared, on=SERIES, how="semi", maintain_order="left")
        theirs = _among(joined["card"])
        found = [each.filter(~(theirs & pl.col("kind").is_in(ACROSS_RUNS))) for each in found]
        found.append(across_runs.findings(joined, cells.filter(theirs), criteria_frame(rubrics.values())))
    return Audit(
        rubrics=rubrics,
        scorecards=scorecards,
        cells=cells,
        judgements=pl.concat([part.judgements for part in parts], how="diagonal"),
        subjects={load: rows for audit in audits for load, rows in audit.subjects.items()},
        absent=pl.concat(audit.absent for audit in audits).join(scorecards, on=[*SERIES, "subject"], how="anti"),
        found=found,
    )


def _numbered_after(audit: Audit, earlier: Audit) -> Audit:
    card, contest = (pl.col(name) + earlier.scorecards.select(pl.max(name) + 1).item() for name in ("card", "contest"))
    return replace(
        audit,
        scorecards=audit.scorecards.with_columns(card, contest),
        cells=audit.cells.with_columns(card),
        judgements=audit.judgements.with_columns(card),
        found=[each.with_columns(card) for each in audit.found],
    )
