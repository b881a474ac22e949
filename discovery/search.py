"""From a charter to suppliers, ordered by the cosine between the charter and their descriptions.

    found = search(charter, [history, network], MINILM)
    found.candidates(threshold=0.3, top=20)

The search keeps the nearest suppliers whatever their similarity, so that a threshold can be moved, and what it cuts
shown, without searching again.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from discovery.embedders import Embedder, TooLong
from discovery.index import open_index
from discovery.lookalikes import lookalikes
from discovery.suppliers import Suppliers
from discovery.vectors import Progress, VectorStore, key_of, open_vectors
from scoring import limits
from scoring.errors import InputError
from scoring.retrieval import identity

if TYPE_CHECKING:
    from discovery.embedders import Vectors

#: How many of the nearest suppliers are kept, unless more candidates than this are wanted.
NEAREST = 1000
SUBJECT_COLUMNS = ("subject", "description", "source", "position", "similarity")


@dataclass(frozen=True)
class Search:
    embedder: Embedder
    charter: str
    #: A row a supplier, nearest first: `SUBJECT_COLUMNS`, and the lists `citations` and `similar_names`.
    nearest: pl.DataFrame
    #: How many suppliers were searched, and how many texts had to be embedded for it.
    searched: int
    embedded: int
    notes: tuple[str, ...]

    def above(self, threshold: float) -> pl.DataFrame:
        return self.nearest.filter(pl.col("similarity") >= threshold)

    def candidates(self, threshold: float, top: int) -> pl.DataFrame:
        return self.above(threshold).head(top)

    def summary(self, threshold: float, top: int) -> str:
        """The result in a sentence, which holds none of the user's text."""
        reached = self.above(threshold).height
        if not reached:
            return (
                f"No supplier reaches the threshold of {threshold:g}. The nearest of {self.searched:,} has a "
                f"similarity of {self.nearest['similarity'][0]:.3f}. Lower the threshold, or add more suppliers."
            )
        count = f"At least {reached:,}" if reached == self.nearest.height < self.searched else f"{reached:,}"
        listed = f"; the nearest {top:,} are listed" if reached > top else ""
        verb = "reaches" if reached == 1 else "reach"
        return f"{count} of {self.searched:,} suppliers {verb} the threshold of {threshold:g}{listed}."


def search(
    charter: str,
    files: Sequence[Suppliers],
    embedder: Embedder,
    web: bool = False,
    top: int = 0,
    progress: Progress = lambda step: None,
) -> Search:
    charter = unicodedata.normalize("NFC", charter.replace("\r\n", "\n")).strip()
    if not any(map(str.isalpha, charter)):
        raise InputError("The charter is empty. Say in a few sentences what the project needs to buy.")
    if len(charter) > limits.CELL_BYTES:
        raise InputError("The charter is longer than the limit of 1 MB. Keep only what the project needs.")
    if not files and not web:
        raise InputError("There is nowhere to search. Give a supplier history or a reference network, or add the web.")
    keep, notes = max(top, NEAREST), [note for file in files for note in file.notes]
    tables = [_keyed(file.rows) for file in files]
    with open_vectors(embedder) as store:
        embedded = _embed(store, {key_of(charter): charter}, None, progress)
        query = store.get([key_of(charter)])[0]
        near = []
        for rows in tables:
            embedded += _embed(store, dict(rows.select("key", "description").drop_nulls().iter_rows()), rows, progress)
            progress("Indexing and searching")
            near.append(_nearest_suppliers(store, rows, query, keep))
        # The web comes last because its answer is not kept: an outage before this point wastes no search.
        if web:
            from discovery.web import search_web

            progress("Searching the web")
            found = search_web(charter)
            tables.append(rows := _keyed(found.rows))
            notes += found.notes
            embedded += _embed(store, dict(rows.select("key", "description").iter_rows()), rows, progress)
            near.append(rows["identity"])
        rows = pl.concat(tables)
        if rows.is_empty():
            raise InputError(" ".join([*notes, "Try again, or give a supplier history or a reference network."]))
        compared = _with_similarity(rows.filter(pl.col("identity").is_in(pl.concat(near).implode())), store, query)
        notes += _remarks(rows, charter, store)
    searched = rows.drop_nulls("key")["identity"].n_unique()
    return Search(embedder, charter, _one_row_each(compared, keep), searched, embedded, tuple(notes))


def _keyed(rows: pl.DataFrame) -> pl.DataFrame:
    keys = [None if text is None else key_of(text) for text in rows["description"].to_list()]
    return rows.with_columns(identity=identity(pl.col("name")), key=pl.Series(keys, dtype=pl.UInt64))


def _embed(store: VectorStore, texts: dict[int, str], rows: pl.DataFrame | None, progress: Progress) -> int:
    """The texts are the descriptions in `rows`, or else the charter."""
    try:
        return store.fill(texts, progress)
    except TooLong as error:
        whose = "The charter"
        if rows is not None:
            row = rows.filter(description=error.text).row(0, named=True)
            whose = f"The description of {row['name']} in the {row['source']}"
        raise InputError(
            f"{whose} is too long for {store.embedder.label}: it has {len(error.text):,} characters, and the model "
            f"takes up to {error}. Shorten it."
        ) from error


def _nearest_suppliers(store: VectorStore, rows: pl.DataFrame, query: "Vectors", count: int) -> pl.Series:
    keys = rows["key"].drop_nulls().unique().sort().to_numpy()
    index = open_index(store.folder / "indexes", keys, store.get)
    reach = count
    while True:
        found = rows.filter(pl.col("key").is_in(pl.Series(index.nearest(query, reach)).implode()))["identity"].unique()
        # One supplier's many descriptions must not crowd out the others.
        if len(found) >= count or reach >= len(keys):
            return found
        reach *= 4


def _with_similarity(rows: pl.DataFrame, store: VectorStore, query: "Vectors") -> pl.DataFrame:
    keys = rows["key"].drop_nulls().unique()
    cosines = np.einsum("ij,j->i", store.get(keys.to_list()), query, dtype=np.float64)
    # Rounded here, so that the threshold is applied to the very number that is written out.
    return rows.join(pl.DataFrame({"key": keys, "similarity": cosines.round(6) + 0.0}), on="key", how="left")


def _one_row_each(rows: pl.DataFrame, keep: int) -> pl.DataFrame:
    """A supplier has its commonest spelling, its highest similarity, and each source's nearest description."""
    name = pl.col("name")
    one_case = (name == name.str.to_uppercase()) | (name == name.str.to_lowercase())
    suppliers = (
        rows.with_columns(uses=pl.len().over("name"), one_case=one_case)
        .sort("similarity", "description", descending=[True, False], nulls_last=True)
        .with_columns(shown=pl.when(pl.struct("identity", "source").is_first_distinct()).then("description"))
        .group_by("identity")
        .agg(
            subject=name.sort_by("uses", "one_case", "name", descending=[True, False, False]).first(),
            description=pl.col("shown").drop_nulls().unique(maintain_order=True).str.join("\n\n"),
            source=pl.col("source").unique().sort().str.join("|"),
            similarity=pl.col("similarity").max(),
            citations=pl.col("citations").explode().drop_nulls().unique(maintain_order=True),
        )
        .sort("similarity", "identity", descending=[True, False])
        .head(keep)
        .with_columns(position=pl.int_range(pl.len()))
    )
    alike = pl.Series(lookalikes(suppliers["subject"].to_list()), dtype=pl.List(pl.String))
    return suppliers.select(*SUBJECT_COLUMNS, "citations", similar_names=alike)


def _remarks(rows: pl.DataFrame, charter: str, store: VectorStore) -> Iterable[str]:
    undescribed = rows.filter(pl.col("key").count().over("identity") == 0)
    if undescribed.height:
        yield f"Not searched, for having no description: {_some_of(undescribed)}."
    long = store.read_in_parts()
    how = f"too long for {store.embedder.label} to read at once. Nothing was cut: the parts were read and averaged"
    if key_of(charter) in long:
        yield f"The charter is {how}. A shorter charter gives a sharper search."
    if (split := rows.filter(pl.col("key").is_in(long))).height:
        yield f"The description of {_some_of(split)} is {how}."


def _some_of(rows: pl.DataFrame) -> str:
    names = rows.group_by("identity").agg(pl.col("name").min())["name"].sort()
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
