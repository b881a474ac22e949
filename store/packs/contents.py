"""What a pack holds, file by file. Writing and verifying both draw on this, so they cannot drift apart."""

import hashlib
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import PackageNotFoundError, version

import polars as pl

from scoring.results import Audit
from scoring.rubric import Rubric
from store import exports
from store.packs.manifest import Format, Load, Manifest, Scope
from store.packs.report import report

REPORT = "report.html"
DECISIONS = ("reviews", "awards")
#: The tables that not every pack has.
OPTIONAL = ("subjects", *DECISIONS)

#: A file's bytes, a piece at a time.
Pieces = Callable[[], Iterable[bytes]]

_DECIMALS = {"weight": pl.Decimal(27, 9), "used_score": pl.Decimal(19, 9)}
_DECIMALS |= dict.fromkeys(["score_bp", "unclamped_score_bp"], pl.Decimal(18, 6))


def release() -> str:
    try:
        return f"Crossfoot {version('crossfoot')}"
    except PackageNotFoundError:  # run from a clone
        return "Crossfoot"


@dataclass(frozen=True)
class Pack:
    audit: Audit
    loads: list[Load]
    #: By path.
    sources: Mapping[str, Pieces]
    scope: Scope = field(default_factory=Scope)
    #: What people decided, which no calculation gives again: `reviews` and `awards`, where there are any.
    decisions: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    made_by: str = field(default_factory=release)


def tables(pack: Pack, format: Format) -> dict[str, Callable[[], pl.DataFrame]]:
    """By path, with what was recorded before what follows from it."""
    makers: dict[str, Callable[[Audit], pl.DataFrame]] = {"judgements": exports.judgements}
    if any(rows.height for rows in pack.audit.subjects.values()):
        makers["subjects"] = exports.subjects
    made: dict[str, Callable[[], pl.DataFrame]] = {
        name: partial(_table, make, pack.audit, format) for name, make in (makers | exports.TABLES).items()
    }
    made.update((name, frame.clone) for name, frame in pack.decisions.items())
    return {f"{name}.{format}": table for name, table in made.items()}


def _table(make: Callable[[Audit], pl.DataFrame], audit: Audit, format: Format) -> pl.DataFrame:
    frame = make(audit)
    if format == "csv" or make is exports.subjects:
        return frame
    decimals = {name: dtype for name, dtype in _DECIMALS.items() if name in frame}
    return frame.cast({pl.Enum: pl.String, pl.Null: pl.String, pl.UInt32: pl.Int64}).cast(decimals)  # type: ignore[arg-type]


def _table_pieces(table: Callable[[], pl.DataFrame], format: Format) -> Iterator[bytes]:
    if format == "csv":
        yield from exports.csv_pieces(table())
    else:
        buffer = io.BytesIO()
        table().rechunk().write_parquet(buffer, row_group_size=2**17)
        yield buffer.getvalue()


def rubric_path(rubric: Rubric) -> str:
    words = re.findall("[a-z0-9]+", rubric.name[:40].lower())
    return f"rubrics/{'-'.join([*words, rubric.sha256[:12]])}.json"


def files(pack: Pack, format: Format) -> dict[str, Pieces]:
    """Every file but the manifest. A rubric is in canonical form, so its file's SHA-256 is the rubric's hash."""
    rubrics = [rubric for _, rubric in sorted(pack.audit.rubrics.items())]
    return {
        **{rubric_path(rubric): partial(tuple[bytes], [rubric.canonical_json]) for rubric in rubrics},
        **pack.sources,
        **{path: partial(_table_pieces, table, format) for path, table in tables(pack, format).items()},
        REPORT: lambda: [report(pack.audit, pack.loads, pack.scope, pack.decisions, pack.made_by).encode()],
    }


def sha256_of(pieces: Iterable[bytes], write: Callable[[bytes], object] | None = None) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
        if write:
            write(piece)
    return digest.hexdigest()


def manifest_of(pack: Pack, format: Format, hashes: Mapping[str, str]) -> Manifest:
    return Manifest(
        crossfoot_pack=1,
        made_by=pack.made_by,
        format=format,
        limited_to=pack.scope,
        loads=pack.loads,
        files=dict(sorted(hashes.items())),
    )
