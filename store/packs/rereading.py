"""A load's records again: from its source files, or from a pack's tables where those files are withheld."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from scoring.audit import audit
from scoring.errors import InputError
from scoring.records import DEFAULT_NAMES, JUDGEMENT_ROLES, Records
from scoring.results import Audit
from scoring.rubric import Rubric
from store.exports import SUBJECTS_LOAD
from store.inputs import SourceFile
from store.packs.manifest import RenamedRun
from store.readers.options import ReadOptions
from store.reading import read_inputs


def from_sources(files: Sequence[SourceFile], rubrics: Sequence[Rubric], words: Sequence[str]) -> Records:
    """Read as at first. `rubrics` are the load's, and `words` its options."""
    scores = [file for file in files if file.role == "judgements"]
    subjects = next((file for file in files if file.role == "subjects"), None)
    options = read_options(words)
    if len(rubrics) != 1:
        return read_inputs(scores, None, subjects, options).records
    (rubric,) = rubrics
    if (rubric.scale, rubric.total_max) == ((0, 1), 1):
        # Only a rubric of this form can have come with the files, which are then read without one.
        with suppress(InputError):
            records = read_inputs(scores, None, subjects, options).records
            found = [records.rubric] if isinstance(records.rubric, Rubric) else records.rubric.values()
            if {each.sha256 for each in found} == {rubric.sha256}:
                return records
    return read_inputs(scores, rubric, subjects, options).records


def read_options(words: Sequence[str]) -> ReadOptions:
    """The reverse of `ReadOptions.words`."""
    pairs = list(zip(words[::2], words[1::2], strict=False))
    mapping = dict(value.partition("=")[::2] for option, value in pairs if option == "--map")
    others = {option.removeprefix("--").replace("-", "_"): value for option, value in pairs if option != "--map"}
    try:
        return ReadOptions(mapping, **others)  # type: ignore[arg-type]
    except TypeError:
        raise InputError(f"{' '.join(words)!r} are not options that files are read with.") from None


def from_tables(
    load: int, judgements: pl.DataFrame, subjects: pl.DataFrame | None, rubrics: Mapping[str, Rubric]
) -> Records:
    """From the `judgements` and `subjects` of an export, which may hold other loads too."""
    rows = judgements.filter(pl.col("load").cast(pl.String) == str(load))
    used = dict(rows.select("group", "audited_with").unique().sort(pl.all()).iter_rows())
    if not used or not set(used.values()) <= set(rubrics):
        raise InputError(f"The judgements of load {load} are not there, or name a rubric that is not in the pack.")
    by_group = {group: rubrics[sha256] for group, sha256 in used.items()}
    roles = [role for role in JUDGEMENT_ROLES if role == "score" or (role in rows and rows[role].count())]
    records = Records(
        rows.select(roles).cast(pl.String),
        by_group if len(set(used.values())) > 1 else next(iter(by_group.values())),
        judgements_name="the pack's judgements",
    )
    return with_subjects(records, load, subjects)


def with_subjects(records: Records, load: int, subjects: pl.DataFrame | None) -> Records:
    """With the subjects of an export, in place of a subjects file."""
    if subjects is None or (rows := subjects.filter(pl.col(SUBJECTS_LOAD).cast(pl.String) == str(load))).is_empty():
        return records
    rubrics = [records.rubric] if isinstance(records.rubric, Rubric) else records.rubric.values()
    needed = {name for rubric in rubrics for name in rubric.subject_columns}
    rows = rows.drop(SUBJECTS_LOAD, "audited_with")
    rows = rows.select(column for column in rows if column.count() or column.name in needed)
    judgements = records.judgements
    if (judgements["group"] == DEFAULT_NAMES["group"]).all():
        # As in the readers, scores that name no group take their subject's.
        groups = dict(rows.select("subject", "group").iter_rows())
        judgements = judgements.with_columns(group=pl.col("subject").replace_strict(groups, default=pl.col("group")))
    return replace(records, judgements=judgements, subjects=rows, subjects_name="the pack's subjects")


def audit_again(records: Records, load: int, renamed: Sequence[RenamedRun] = ()) -> Audit:
    result = audit(records, check_total_max=False)
    if not renamed:
        return result.as_load(load)
    names = pl.DataFrame(
        [(each.group, each.recorded_as, each.run) for each in renamed], ["group", "run", "new"], orient="row"
    )
    cards = result.scorecards.select("group", "run")
    cards = cards.join(names.unique(cards.columns, keep="first"), on=cards.columns, how="left", maintain_order="left")
    return result.as_load(load, pl.lit(cards.select(pl.coalesce("new", "run")).to_series()))
