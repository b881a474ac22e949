"""Any two runs or loads: findings fixed and new, and each changed total split by criterion."""

import polars as pl
import streamlit as st

from scoring.comparison import Comparison
from scoring.results import in_run_order
from ui import frame, text, widgets
from ui.charts.repeats import change_bars
from ui.charts.specs import Spec, spec_of
from ui.repeats.runs import findings_list
from ui.repeats.series import Series

_MOST_BARS = 15
_GAP = "Reporting error"

_CHANGES: dict[str, tuple[str, str, text.Tone]] = {
    "fixed": ("Fixed", "in the first only", "success"),
    "new": ("New", "in the second only", "error"),
    "remains": ("Still there", "in both", "warning"),
    "dropped": ("Dropped", "whose scorecard is gone", "plain"),
}


def show(series: Series) -> str:
    sides = series.kept("sides", lambda: _sides(series))
    if len(sides) < 2:
        frame.link("pages/data.py", "Load another file")
        return "There is one run and one load, so there is nothing to compare."
    kinds = {"runs": "Two runs of this group", "loads": "Two whole loads"}
    offered = [kind for kind in kinds if sum(name.startswith(kind[:-1]) for name in sides) > 1]
    with st.container(horizontal=True):
        kind = widgets.choose("Compare", offered, "compare", kinds.__getitem__)
        names = [name for name in sides if name.startswith(kind[:-1])]
        first = widgets.choose("First", names, "first", lambda name: sides[name][0])
        others = [name for name in names if name != first]
        second = widgets.choose("Second", others, "second", lambda name: sides[name][0])
    whole = series.view.whole
    comparison = series.kept(
        (first, second), lambda: Comparison(*(whole.only(**sides[name][1]) for name in (first, second)))
    )
    if comparison.shared.is_empty():
        return comparison.answer
    text.tiles(
        text.Tile(
            label, f"{comparison.counts[change]:,}", f"findings {about}", tone if comparison.counts[change] else "plain"
        )
        for change, (label, about, tone) in _CHANGES.items()
    )
    if comparison.changed.height:
        chart, table = series.kept(("split", first, second), lambda: (_chart(comparison), _table(comparison)))
        text.heading(
            "Changed totals, by criterion",
            "The criteria add up to the change in the computed total. "
            f"With the change in {_GAP.lower()}, they add up to the change in the reported one.",
        )
        widgets.chart(chart, "split", cards=comparison.changed)
        widgets.table(table, "changed-totals", cards=comparison.changed)
    if comparison.findings.height:
        text.heading("Findings")
        labels = {change: text.badge(label, tone) for change, (label, _, tone) in _CHANGES.items()}
        findings_list(comparison.findings, "findings-compared", labels)
    return comparison.answer


def _sides(series: Series) -> dict[str, tuple[str, dict[str, object]]]:
    """By its name in the URL, each run's or load's label and filter. The loads that hold this group come first."""
    loads = {each.id: each.name for each in series.view.loads}
    runs = in_run_order(series.view.whole.runs.filter(group=series.group)).select("load", "run").rows()
    holding = {load for load, _ in runs}
    sides: dict[str, tuple[str, dict[str, object]]] = {}
    for load, run in runs:
        label = f"{run} · {loads[load]}" if len(holding) > 1 else run
        sides[f"run {load} {run}"] = (label, {"load": load, "group": series.group, "run": run})
    for load in sorted(loads, key=lambda load: (load not in holding, load)) if len(loads) > 1 else ():
        sides[f"load {load}"] = (f"{load} · {loads[load]}", {"load": load})
    return sides


def _chart(comparison: Comparison) -> Spec:
    subject = pl.col("subject")
    detail = pl.concat_str("group", "run", "judge", separator=", ", ignore_nulls=True)
    top = comparison.changed.head(_MOST_BARS).with_columns(
        name=pl.when(subject.is_duplicated()).then(pl.format("{} ({})", subject, detail)).otherwise(subject)
    )
    titles = comparison.criteria["title"].to_list()
    gaps = top.select("card", "name", change_bp="gap_change_bp", title=pl.lit(_GAP), order=len(titles))
    parts = [comparison.parts.join(top.select("card", "name"), on="card"), gaps.filter(pl.col("change_bp") != 0)]
    widest = pl.concat(parts, how="diagonal_relaxed").top_k(4_000, by=pl.col("change_bp").abs())
    return spec_of(change_bars(widest, top["name"].to_list(), titles, _GAP))


def _table(comparison: Comparison) -> pl.DataFrame:
    changed = comparison.changed
    names = {"Group": "group", "Run": "run", "Judge": "judge"}
    figures = {
        "Computed, first": pl.col("total_bp_before"),
        "Computed, second": pl.col("total_bp"),
        "Reported, first": pl.col("reported_bp_before"),
        "Reported, second": pl.col("reported_bp"),
        f"Change in {_GAP.lower()}": pl.col("gap_change_bp"),
    }
    if not changed["reported_change_bp"].count():
        figures = dict(list(figures.items())[:2])
    table = changed.select(
        Subject="subject",
        **{title: name for title, name in names.items() if changed[name].n_unique() > 1},
        **{title: figure / 100 for title, figure in figures.items()},
    )
    titles = comparison.parts.select("order", "title").unique().sort("order")["title"]
    if titles.is_empty():
        return table
    parts = comparison.parts.select("card", title="± " + pl.col("title"), change=pl.col("change_bp") / 100)
    split = parts.pivot("title", on_columns="± " + titles, index="card", values="change")
    return table.hstack(changed.select("card").join(split, on="card", how="left", maintain_order="left").drop("card"))
