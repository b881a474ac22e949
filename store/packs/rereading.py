"""A load's records again: from its source files, or from a pack's tables where those files are withheld."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from scoring.audit import audit
from scoring.errors import InputError
from scoring.records import DEFAULT_NAMES, JUDGEMENT_ROLES, KEY_ROLES, Records
from scoring.results import Audit
from scoring.rubric import Rubric
from store.exports import SUBJECTS_LOAD
from store.inputs import SourceFile
from store.packs.manifest import Load, RenamedRun
from store.readers.options import ReadOptions
from store.reading import read_inputs, read_subjects

#: Gives an export's `judgements` or `subjects`, which may hold other loads too.
Tables = Callable[[str], pl.DataFrame | None]


def audit_again(load: Load, files: Sequence[SourceFile], rubrics: Sequence[Rubric], tables: Tables) -> Audit:
    if load.withholds("judgements"):
        records = _from_table(load.id, tables("judgements"), rubrics)
        options = read_options(load.options)
        for file in (file for file in files if file.role == "subjects"):
            given = rubrics[0] if len(rubrics) == 1 else None
            subjects = read_subjects(file, given, replace(options, sheet=options.subjects_sheet), alone=False)
            records = replace(records, subjects=subjects.frame)
    else:
        records = from_sources(files, rubrics, load.options)
    if load.withholds("subjects"):
        records = _with_subjects(records, load.id, tables("subjects"))
    if not load.withholds("judgements"):
        records = renamed(records, load.renamed_runs)
    return audit(replace(records, score_decimals=load.score_decimals), check_total_max=False).as_load(load.id)


def from_sources(files: Sequence[SourceFile], rubrics: Sequence[Rubric], words: Sequence[str]) -> Records:
    """Read as at first. `rubrics` are the load's, and `words` its options."""
    scores = [file for file in files if file.role == "judgements"]
    subjects = next((file for file in files if file.role == "subjects"), None)
    options = read_options(words)
    if len(rubrics) != 1:
        return read_inputs(scores, None, subjects, options).records
    (rubric,) = rubrics
    if rubric.scale[1] == rubric.total_max == 1:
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


def _of_load(table: pl.DataFrame | None, column: str, load: int) -> pl.DataFrame:
    if table is None or not {"group", "subject", column, "audited_with"} <= set(table.columns):
        raise InputError(f"A source of load {load} is withheld, and the table that stands for it is not whole.")
    return table.cast(pl.String).filter(pl.col(column) == str(load))


def _from_table(load: int, judgements: pl.DataFrame | None, rubrics: Sequence[Rubric]) -> Records:
    rows, known = _of_load(judgements, "load", load), {rubric.sha256: rubric for rubric in rubrics}
    used = dict(rows.select("group", "audited_with").unique().sort(pl.all()).iter_rows())
    keyed = all(role in rows and not rows[role].has_nulls() for role in KEY_ROLES) and "score" in rows
    if not (used and keyed and set(used.values()) <= set(known)):
        raise InputError(f"The judgements of load {load} lack a key, or name a rubric that is not the load's.")
    by_group = {group: known[sha256] for group, sha256 in used.items()}
    roles = [role for role in JUDGEMENT_ROLES if role == "score" or (role in rows and rows[role].count())]
    return Records(
        rows.select(roles),
        by_group if len(set(used.values())) > 1 else next(iter(by_group.values())),
        judgements_name="the pack's judgements",
    )


def _with_subjects(records: Records, load: int, subjects: pl.DataFrame | None) -> Records:
    if subjects is None or (rows := _of_load(subjects, SUBJECTS_LOAD, load)).is_empty():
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


def renamed(records: Records, runs: Sequence[RenamedRun]) -> Records:
    if not runs:
        return records
    for each in runs:
        if not re.fullmatch(rf"{re.escape(each.recorded_as)} \([0-9]+\)", each.run):
            raise InputError(f"The run {each.run!r} of {each.group!r} was recorded as {each.recorded_as!r}.")
    key = ["group", "run"]
    names = pl.DataFrame([(each.group, each.recorded_as, each.run) for each in runs], [*key, "new"], orient="row")
    rows = records.judgements.join(names.unique(key, keep="first"), on=key, how="left", maintain_order="left")
    return replace(records, judgements=rows.with_columns(run=pl.coalesce("new", "run")).drop("new"))
