"""From a table to judgements in long form.

subject,plan,record,reported_total          subject,criterion,score,reported_total
Acme,4,3,70                          ->     Acme,plan,4,70
                                            Acme,record,3,70
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import polars as pl

from scoring import limits
from scoring.errors import InputError
from scoring.names import fold
from scoring.presets import PRESETS
from scoring.records import CLAIM_ROLES, JUDGEMENT_ROLES, KEY_ROLES, RETRIEVAL_ROLES, ROW_ROLES
from scoring.rubric import Rubric
from store.inert import restored
from store.readers import langfuse
from store.readers.columns import USUAL_NAMES, Columns, mapped_names, tidy_names
from store.readers.grid import Grid, Wanted, listed, name_key, too_many
from store.readers.implied_rubrics import with_equal_weights
from store.readers.numbers import with_points, without_percents
from store.readers.options import ReadOptions
from store.readers.totals import likely_total, total_from_rows, with_whole_totals

WORD_ROLES = ("reason", "missing_evidence")
NUMBER_ROLES = (
    *("score", "shown_score", "reported_total", "reported_rank", "pass_threshold"),
    *("price", "delivery_days", "submission_index", "position", "similarity"),
)

#: The column that marks one of our own exports, and the others that only they have.
EXPORT_MARK = "audited_with"
_EXPORT_COLUMNS = ("load", "state", "used_score", "quote_found", "eligible")
#: --map may name a column for any other role that only the subjects file has.
_OWN_ROLES = [role for role in JUDGEMENT_ROLES if role not in ("group", *RETRIEVAL_ROLES)]
_SUMMARIES = ("total", "totals", "grand_total", "sum", "average", "mean")
_COUNT_RUNS = ("Inspect", "promptfoo")


@dataclass(frozen=True)
class Part:
    """One file's judgements. `group`, `run` and `judge` are there only if the file has them."""

    name: str
    frame: pl.DataFrame
    notes: tuple[str, ...] = ()
    #: The rubric of each group, from a file that brings its own.
    rubrics: Mapping[str, Rubric] | None = None
    #: Whether the runs are only counted from 1, so that another file's run 1 is another run.
    counts_runs: bool = False


def wanted_for(rubric: Rubric | None, options: ReadOptions, words: bool) -> Wanted:
    names = [name for each in (rubric.judged if rubric else ()) for name in (each.id, each.label) if name]
    roles = [role for role in JUDGEMENT_ROLES if words or role not in WORD_ROLES]
    wide = [f"{name} {role}" for name in names for role in ROW_ROLES if role in roles]
    kept = [*roles, *names, *wide, *mapped_names(options.mapping), *langfuse.HEADERS, EXPORT_MARK]
    usual = [name for each in USUAL_NAMES.values() for name in each]
    return replace(Wanted.of([*kept, *WORD_ROLES, *usual], kept), criteria=frozenset(map(name_key, names)))


def unguarded(grid: Grid, rubric: Rubric | None = None, further: Collection[str] = _EXPORT_COLUMNS) -> Grid:
    """One of our own exports as it was before: without its `further` columns, and with its formulas restored.

    In anyone else's file, an apostrophe is part of the text.
    """
    if EXPORT_MARK not in grid.frame.columns:
        return grid
    marks = grid.frame[EXPORT_MARK].unique()
    if rubric and marks.len() > 1 and rubric.sha256 in marks:
        note = f"{grid.name} is an export with several rubrics. Only the rows of {rubric.name!r} were read."
        grid = replace(grid.without(pl.col(EXPORT_MARK).ne_missing(rubric.sha256)), notes=(*grid.notes, note))
    headers = {name: typed for name, typed in grid.headers.items() if name not in (EXPORT_MARK, *further)}
    frame = grid.frame.select(name for name in grid.frame.columns if name in headers)
    guarded = [] if grid.typed else [column.name for column in frame if column.str.starts_with("'").any()]
    frame = frame.with_columns(restored(pl.col(name)).alias(name) for name in guarded)
    return replace(grid, frame=frame, headers=headers)


def read_judgements(grid: Grid, rubric: Rubric | None, options: ReadOptions) -> Part:
    if rubric is None and grid.tool == "Inspect":
        grid = with_equal_weights(grid, options.mapping.get("reported_total"))
    if grid.rubrics:
        return Part(grid.name, grid.frame, grid.notes, grid.rubrics, counts_runs=True)
    if rubric is None:
        raise InputError(
            f"{grid.name} states no weights. Give a rubric with --rubric: a TOML or JSON file, or one of the presets "
            f"{listed(PRESETS)}."
        )
    grid = unguarded(grid, rubric)
    columns = Columns(grid, options.mapping)
    is_long = bool(columns.find("criterion"))
    columns.require_mapped(role for role in KEY_ROLES if role in _OWN_ROLES)
    if not columns.find("subject"):
        raise columns.lacks("subject")
    frame, notes = _long(columns, rubric, options) if is_long else _wide(columns, rubric, options)
    if (unused := columns.unused()) and not grid.tool:
        notes.append(f"{grid.name}: ignored {'columns' if unused[1:] else 'the column'} {listed(unused)}.")
    if "reported_total" not in frame.columns and (likely := likely_total(columns, frame, rubric)):
        notes.append(f"To check {likely!r} as the total, add --map {f'reported_total={likely}'!r}.")
    return Part(
        grid.name,
        with_whole_totals(without_percents(frame, rubric)),
        (*grid.notes, *notes),
        counts_runs=grid.tool in _COUNT_RUNS,
    )


def _long(columns: Columns, rubric: Rubric, options: ReadOptions) -> tuple[pl.DataFrame, list[str]]:
    total_row = columns.unmet("reported_total")
    columns.require_mapped(role for role in _OWN_ROLES if role != "reported_total")
    if not columns.find("score"):
        raise columns.lacks("score")
    grid = _named(columns, columns.select(JUDGEMENT_ROLES), ["score"])
    grid = with_points(grid, [role for role in NUMBER_ROLES if role in grid.frame.columns], options.decimal)
    frame = _with_criterion_ids(grid.frame, rubric, options.mapping)
    if total_row and "reported_total" not in frame.columns:
        frame = total_from_rows(frame, total_row, grid.name)
    return frame, list(grid.notes)


def _wide(columns: Columns, rubric: Rubric, options: ReadOptions) -> tuple[pl.DataFrame, list[str]]:
    columns.require_mapped([*_OWN_ROLES, *(criterion.id for criterion in rubric.judged)])
    # Each criterion's cells get a name that no role has.
    own: dict[str, dict[str, str]] = {}
    cells: dict[str, pl.Expr] = {}
    for criterion in rubric.judged:
        names = [name for name in (criterion.id, criterion.label) if name]
        for role in ROW_ROLES:
            spellings = [*(names if role == "score" else []), *(f"{name} {role}" for name in names)]
            if (found := columns.cells(*spellings)) is not None:
                own.setdefault(criterion.id, {})[role] = f"{role} of {criterion.id}"
                cells[f"{role} of {criterion.id}"] = found
    own = {criterion: roles for criterion, roles in own.items() if "score" in roles}
    if not own:
        raise _no_criteria(columns, rubric)
    if columns.grid.frame.height * len(own) > limits.JUDGEMENTS:
        raise too_many(columns.grid.name)
    criteria = {name_key(criterion) for criterion in own}
    shared = columns.select(
        role
        for role in (*KEY_ROLES, *CLAIM_ROLES, *WORD_ROLES, "quote", "invalid")
        if role == "subject" or name_key(role) not in criteria
    )
    grid = _named(columns, shared | cells, [roles["score"] for roles in own.values()])
    numbers = [name for name in grid.frame.columns if name.partition(" of ")[0] in NUMBER_ROLES]
    grid = _without_summary(with_points(grid, numbers, options.decimal), [roles["score"] for roles in own.values()])
    frame = pl.concat(
        (
            grid.frame.select(*(role for role in shared if role not in roles), criterion=pl.lit(criterion), **roles)
            for criterion, roles in own.items()
        ),
        how="diagonal",
    )
    absent = [criterion.id for criterion in rubric.judged if criterion.id not in own]
    note = f"{grid.name} has no column for {listed(absent)}. If it has another name, give --map CRITERION=COLUMN."
    return frame, [*grid.notes, *([note] if absent else [])]


def _without_summary(grid: Grid, scores: list[str]) -> Grid:
    """Leave out a last row that adds up or averages the others. A firm that is merely called Total stays."""
    if grid.frame.height < 3 or (name := fold(grid.frame["subject"][-1])).rstrip(":") not in _SUMMARIES:
        return grid
    numbers = grid.frame.select(pl.col(scores).str.strip_chars(" %").cast(pl.Float64, strict=False))
    last, above = pl.all().last(), pl.all().head(grid.frame.height - 1)
    # On a short scale, a firm's scores are often within half a point of the others' mean.
    slack = 0.005 if name == "total" else 0.5
    fits = ((last - above.sum()).abs() <= slack) | ((last - above.mean()).abs() <= slack)
    if not numbers.select(pl.all_horizontal(fits.fill_null(True))).item():
        return grid
    note = f"{grid.name}, row {grid.rows[-1]} was ignored: it sums up the rows above it."
    shorter = replace(grid, frame=grid.frame.head(-1), rows=grid.rows.head(-1), notes=(*grid.notes, note))
    return _without_summary(shorter, scores)


def _no_criteria(columns: Columns, rubric: Rubric) -> InputError:
    if columns.find("score") or columns.likely("criterion"):
        return columns.lacks("criterion")
    return InputError(
        f"{columns.grid.name} has neither 'criterion' and 'score' columns nor a column for any of the rubric's "
        f"criteria ({listed([each.id for each in rubric.judged])}). "
        f"Its columns are {listed(columns.grid.headers, 30)}. Check the rubric, or name the columns with --map."
    )


def _named(columns: Columns, cells: Mapping[str, pl.Expr], scores: list[str]) -> Grid:
    """The columns under their roles' names, with every row's keys in place."""
    grid = replace(columns.grid, frame=tidy_names(columns.grid.frame.select(**cells), KEY_ROLES), notes=())
    keys = [role for role in KEY_ROLES if role in cells and role != "judge"]
    if not any(grid.frame[role].null_count() for role in keys):
        return grid
    says = [name for name in (*scores, "reported_total") if name in cells]
    idle = pl.all_horizontal(pl.col(says).is_null()) & pl.any_horizontal(
        pl.col(role).is_null() for role in keys if role in ("subject", "criterion")
    )
    if count := grid.frame.select(idle.sum()).item():
        more = f", and {count - 1:,} more like it" if count > 1 else ""
        grid = replace(grid.without(idle), notes=(f"{grid.place(idle)} was ignored{more}: it holds no judgement.",))
    if grid.frame.is_empty():
        raise InputError(f"{grid.name} has no row with a subject and a score. Export it again with its rows.")
    for role in keys:
        blanks = grid.frame[role].null_count()
        if blanks == grid.frame.height and role in ("group", "run"):
            grid = replace(grid, frame=grid.frame.drop(role))
        elif blanks:
            raise InputError(
                f"{grid.place(pl.col(role).is_null())}: the {role} is blank, so it is not known what was scored. "
                f"Fill in the {role} on every row, or remove the row."
            )
    return grid


def _with_criterion_ids(frame: pl.DataFrame, rubric: Rubric, mapping: Mapping[str, str]) -> pl.DataFrame:
    """In long form too, a criterion may go by its label or by the name that --map gives it."""
    ids = {fold(criterion.id): criterion.id for criterion in rubric.criteria}
    other = {fold(each.label): each.id for each in rubric.criteria if each.label and fold(each.label) not in ids}
    other |= {fold(name): ids[fold(role)] for role, name in mapping.items() if fold(role) in ids}
    if not other:
        return frame
    renamed = {name: other[fold(name)] for name in frame["criterion"].unique() if fold(name) in other}
    return frame.with_columns(pl.col("criterion").replace(renamed)) if renamed else frame
