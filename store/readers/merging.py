"""Several files' judgements as one table, with a group, a run and a judge on every row."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import polars as pl

from scoring.errors import InputError
from scoring.names import fold
from scoring.records import DEFAULT_NAMES, JUDGEMENT_ROLES, KEY_ROLES
from scoring.rubric import Rubric
from store.readers.grid import listed
from store.readers.judgements import Part


def merge(parts: Sequence[Part], subjects: pl.DataFrame | None) -> tuple[pl.DataFrame, list[str]]:
    """The judgements, and a note of what was assumed."""
    frames = [_filled(_grouped(part, subjects)) for part in parts]
    notes = []
    unnamed = [index for index, part in enumerate(parts) if part.counts_runs or "run" not in part.frame.columns]
    named = [frame.select(KEY_ROLES) for index, frame in enumerate(frames) if index not in unnamed]
    rivals = [*(frames[index] for index in unnamed), *([pl.concat(named)] if named else [])]
    if len(rivals) > 1 and _overlap(rivals):
        for index, name in zip(unnamed, _run_names([parts[index].name for index in unnamed]), strict=True):
            several = frames[index]["run"].n_unique() > 1
            frames[index] = frames[index].with_columns(run=f"{name} " + pl.col("run") if several else pl.lit(name))
        notes.append("The files score the same subjects, so each is taken as a run and named after its file.")
    frame = pl.concat(_with_decimals(frames), how="diagonal")
    return frame.select(role for role in JUDGEMENT_ROLES if role in frame.columns), notes


def own_rubrics(parts: Sequence[Part]) -> tuple[list[Part], Rubric | dict[str, Rubric]]:
    """The rubrics that the files bring. Where two give one group different rubrics, each keeps a group of its own."""
    rubrics: dict[str, Rubric] = {}
    renamed = []
    for part, file in zip(parts, _run_names([part.name for part in parts]), strict=True):
        names = {}
        for group, rubric in (part.rubrics or {}).items():
            if rubrics.setdefault(group, rubric) != rubric:
                names[group] = f"{group} ({file})"
                rubrics[names[group]] = rubric
        renamed.append(replace(part, frame=part.frame.with_columns(pl.col("group").replace(names))))
    return renamed, rubrics if len(rubrics) > 1 else next(iter(rubrics.values()))


def _grouped(part: Part, subjects: pl.DataFrame | None) -> pl.DataFrame:
    """Judgements that name no group take their subject's."""
    if "group" in part.frame.columns or subjects is None or "group" not in subjects.columns:
        return part.frame
    groups = subjects.select("subject", "group").drop_nulls().unique(maintain_order=True)
    groups = groups.join(part.frame.select("subject"), on="subject", how="semi", maintain_order="left")
    twice = groups.filter(pl.col("subject").is_duplicated())
    if not twice.is_empty():
        subject = twice["subject"][0]
        raise InputError(
            f"{part.name} has no 'group' column, and the subjects file has {subject!r} in the groups "
            f"{listed(twice.filter(subject=subject)['group'].to_list())}. Add the column, or give --map group=COLUMN."
        )
    return part.frame.join(groups, on="subject", how="left", maintain_order="left")


def _filled(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(
        (pl.col(role).fill_null(name) if role in frame.columns else pl.lit(name)).alias(role)
        for role, name in DEFAULT_NAMES.items()
    )


def _overlap(frames: Sequence[pl.DataFrame]) -> bool:
    """Whether two of these hold the same judgement."""
    keys = pl.concat(frame.select(*KEY_ROLES, file=pl.lit(index)) for index, frame in enumerate(frames))
    folded = {name: fold(name) for name in keys["criterion"].unique()}
    files = keys.lazy().with_columns(pl.col("criterion").replace(folded)).group_by(KEY_ROLES)
    return bool(files.agg(two=pl.col("file").min() != pl.col("file").max()).select(pl.any("two")).collect().item())


def _run_names(files: Sequence[str]) -> list[str]:
    """`monday` for `runs/monday.csv.gz`, with as much more of the path as it takes to tell the files apart."""
    paths = [PurePath(name.removesuffix(".gz")) for name in files]
    for names in ([path.stem for path in paths], [path.name for path in paths], [path.parent.name for path in paths]):
        if len({name.strip() for name in names} - {""}) == len(files):
            return [name.strip() for name in names]
    copies = Counter(files)
    return [f"{name} ({place})" if copies[name] > 1 else name for place, name in enumerate(files, 1)]


def _with_decimals(frames: list[pl.DataFrame]) -> list[pl.DataFrame]:
    """Each file's totals are held to the decimals that they were printed with, not to another file's."""
    if len(frames) == 1:
        return frames
    printed = pl.col("reported_total").str.extract(r"\.([0-9]+)").str.len_bytes().max().fill_null(0)
    decimals = {
        index: frame.select(pl.col("reported_total").unique()).select(printed).item()
        for index, frame in enumerate(frames)
        if "reported_total" in frame.columns and "reported_decimals" not in frame.columns
    }
    if len(set(decimals.values())) < 2:
        return frames
    return [
        frame.with_columns(reported_decimals=pl.lit(str(min(decimals[index], 9)))) if index in decimals else frame
        for index, frame in enumerate(frames)
    ]
