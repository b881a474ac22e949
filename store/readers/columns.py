"""Which column plays which role: the one that `--map` names, or else the one that is named after it."""

from collections.abc import Iterable, Mapping

import polars as pl

from scoring.alphabets import unsettled
from scoring.errors import InputError
from store.readers.grid import Grid, listed, name_key

#: What people often call a role. These are only ever offered, in a message or a preview, and never assumed.
USUAL_NAMES = {
    "subject": (
        *("supplier", "vendor", "bidder", "bid", "candidate", "applicant", "company", "firm", "proposal"),
        *("supplier name", "vendor name", "item", "name", "id"),
    ),
    "criterion": ("criteria", "dimension", "metric", "aspect", "category", "factor"),
    "score": ("value", "rating", "points", "mark", "grade"),
    "group": ("project", "tender", "lot"),
    "run": ("repeat", "round", "trial", "epoch"),
    "judge": ("rater", "reviewer", "evaluator", "grader", "assessor"),
    "reason": ("rationale", "reasoning", "explanation", "justification", "comment"),
    "quote": ("evidence", "quotes"),
    "reported_total": ("total", "overall", "total score", "overall score", "final score", "weighted score", "average"),
    "reported_rank": ("rank", "ranking"),
    "reported_tier": ("tier",),
}

#: Between the cells of `subject=a+b`.
JOINER = " / "


def mapped_names(mapping: Mapping[str, str]) -> list[str]:
    """Every header that a mapping might mean."""
    return [name for column in mapping.values() for name in (column, *column.split("+")) if name]


class Columns:
    """The columns of one table, found by role, and a record of which were used."""

    def __init__(self, grid: Grid, mapping: Mapping[str, str]) -> None:
        self.grid = grid
        self.used: set[str] = set()
        self._mapping = {name_key(role): column.strip() for role, column in mapping.items()}
        self._by_key: dict[str, list[str]] = {}
        for column, typed in grid.headers.items():
            self._by_key.setdefault(name_key(typed or column), []).append(column)
        # A column that --map gives to one role is not also the column for the role that it is named after.
        self._taken = {
            column for named in self._mapping.values() if "+" not in named for column in self._matches(named)[:1]
        }

    def find(self, role: str, *other_names: str) -> list[str]:
        """The column for a role, several to be joined, or none."""
        named = self._mapping.get(name_key(role))
        if named == "":
            return []
        found = self._mapped(role, named) if named else []
        keys = dict.fromkeys(map(name_key, (role, *other_names)))
        same = [column for key in keys for column in self._by_key.get(key, []) if column not in self._taken]
        found = found or self._only(role, same)
        self.used.update(found)
        return found

    def cells(self, role: str, *other_names: str) -> pl.Expr | None:
        found = self.find(role, *other_names)
        if not found or not set(found) <= set(self.grid.frame.columns):
            return None
        if len(found) == 1:
            return pl.col(found[0])
        joined = pl.concat_str(pl.col(found).str.strip_chars().fill_null(""), separator=JOINER)
        return pl.when(pl.any_horizontal(pl.col(found).is_not_null())).then(joined)

    def select(self, roles: Iterable[str]) -> dict[str, pl.Expr]:
        return {role: cells for role in roles if (cells := self.cells(role)) is not None}

    def unmet(self, role: str) -> str | None:
        """The name that --map gives for this role, if the table has no such column."""
        named = self._mapping.get(name_key(role))
        return named if named and not self._mapped(role, named) else None

    def require_mapped(self, roles: Iterable[str]) -> None:
        for role in roles:
            if (named := self.unmet(role)) and not self.find(role):
                raise self.has_no(named, role)

    def has_no(self, named: str, role: str) -> InputError:
        return InputError(
            f"{self.grid.name} has no column {named!r}, which --map names for {role}. "
            f"Its columns are {listed(self.grid.headers, 30)}."
        )

    def unmatched(self, roles: Iterable[str]) -> list[str]:
        """Those of these roles for which --map names no column here, nor a criterion in long form."""
        unmet = {role: named for role in roles if (named := self.unmet(role))}
        criterion = self.cells("criterion") if unmet else None
        rows: Iterable[str] = (
            [] if criterion is None else self.grid.frame.select(criterion.drop_nulls().unique()).to_series()
        )
        return [role for role, named in unmet.items() if name_key(named) not in map(name_key, rows)]

    def unused(self) -> list[str]:
        return [column for column in self.grid.headers if column not in self.used]

    def likely(self, role: str) -> str | None:
        """A column that no role has, and that is called what people call this one."""
        usual = (column for name in USUAL_NAMES.get(role, ()) for column in self._by_key.get(name_key(name), []))
        return next((column for column in usual if column not in self.used), None)

    def lacks(self, role: str) -> InputError:
        return InputError(
            f"{self.grid.name} has no {role!r} column. Its columns are {listed(self.grid.headers, 30)}. "
            f"Rename one, or name it with --map {role}={self.likely(role) or 'COLUMN'}."
        )

    def _matches(self, name: str) -> list[str]:
        return [name] if name in self.grid.headers else self._by_key.get(name_key(name), [])

    def _mapped(self, role: str, named: str) -> list[str]:
        parts = [named] if self._matches(named) else [part.strip() for part in named.split("+")]
        found = [column for part in parts for column in self._only(role, self._matches(part))]
        return found if len(found) == len(parts) else []

    def _only(self, role: str, columns: list[str]) -> list[str]:
        if len(columns) > 1:
            raise InputError(
                f"{self.grid.name} has two columns for {role}: {listed(columns)}. "
                f"Remove one, or choose with --map {f'{role}={columns[-1]}'!r}."
            )
        return columns


def tidy_names(frame: pl.DataFrame, roles: Iterable[str]) -> pl.DataFrame:
    """Trim the columns that name things, and spell each name one way. A blank name becomes null."""
    keys = [role for role in roles if role in frame.columns]
    # Names repeat, so it is far quicker to look at the distinct ones first.
    distinct = pl.collect_all(frame.lazy().select(pl.col(role).unique()) for role in keys)
    frame = frame.with_columns(
        _trimmed(role)
        for role, names in zip(keys, distinct, strict=True)
        if not names.select(_trimmed(role)).equals(names)
    )
    for role, names in zip(keys, distinct, strict=True):
        if names.select(_trimmed(role)).select(pl.col(role).n_unique() > _loosely(role).n_unique()).item():
            frame = _one_spelling(frame, role, keys)
    return frame


def _trimmed(role: str) -> pl.Expr:
    name = pl.col(role).str.strip_chars()
    name = pl.coalesce(unsettled(name).str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " "), name)
    return pl.when(name != "").then(name)


def _loosely(role: str) -> pl.Expr:
    return pl.coalesce(unsettled(pl.col(role)).str.normalize("NFKC"), role).str.to_lowercase().str.strip_suffix(".")


def _one_spelling(frame: pl.DataFrame, role: str, keys: list[str]) -> pl.DataFrame:
    """`ACME` on one of Acme's rows is a slip. If both are scored on the same thing, they are two."""
    within = ["group"] if role == "subject" and "group" in keys else []
    merged = frame.with_columns(pl.col(role).mode().min().over(_loosely(role), *within))
    return merged if merged.n_unique(keys) == frame.n_unique(keys) else frame
