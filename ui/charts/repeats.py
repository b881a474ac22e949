"""The Repeats page's charts."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from ui.charts import colours
from ui.charts.names import name_axis
from ui.charts.picking import pick

_ROW = 32
_SHAPES = ["circle", "square", "diamond", "triangle-up", "cross", "triangle-down"]


def _marks(cards: pl.DataFrame) -> pl.DataFrame:
    return cards.drop_nulls("total_bp").select(
        "card", "subject", "rank", "turn", run="title", total=pl.col("total_bp") / 100
    )


def _tooltip() -> list[alt.Tooltip]:
    return [
        alt.Tooltip("subject:N", title="Subject"),
        alt.Tooltip("run:N", title="Run"),
        alt.Tooltip("total:Q", title="Computed total", format=".2f"),
        alt.Tooltip("rank:Q", title="Rank"),
    ]


def totals_by_run(cards: pl.DataFrame, subjects: Sequence[str], runs: Sequence[str]) -> alt.LayerChart:
    """A line for each subject from its lowest total to its highest, with a mark for each run."""
    y = alt.Y("subject:N", title=None, scale=alt.Scale(domain=list(subjects)), axis=name_axis())
    chart = alt.Chart(_marks(cards)).encode(y=y)
    x = alt.X(
        "total:Q",
        title="Computed total",
        scale=alt.Scale(zero=False, padding=12),
        axis=alt.Axis(tickCount=6, grid=True),
    )
    spans = chart.mark_rule(color=colours.NEUTRAL, strokeWidth=2, opacity=0.6).encode(
        x=alt.X("min(total):Q", title="Computed total"), x2=alt.X2("max(total):Q")
    )
    dots = chart.mark_point(
        size=130, strokeWidth=2, opacity=0.9, color=colours.COMPUTED, cursor="pointer", fill="transparent"
    )
    dots = dots.encode(x=x, tooltip=_tooltip()).add_params(pick())
    if len(runs) <= len(_SHAPES):
        legend = alt.Legend(title=None, orient="top", symbolStrokeColor=colours.COMPUTED, symbolFillColor="transparent")
        dots = dots.encode(shape=alt.Shape("run:N", scale=alt.Scale(domain=list(runs), range=_SHAPES), legend=legend))
    return alt.LayerChart(layer=[spans, dots], height=_height(subjects), description="Each subject's total in each run")


def rank_lines(cards: pl.DataFrame, subjects: Sequence[str], runs: Sequence[str]) -> alt.LayerChart:
    """Each subject's rank from run to run, named at its last. Those that move are drawn heavier."""
    rank = pl.col("rank")
    marks = _marks(cards).with_columns(moves=rank.n_unique().over("subject") > 1)
    ends = marks.filter(pl.col("turn") == pl.max("turn").over("subject")).sort("subject")
    ends = ends.group_by("run", "rank", maintain_order=True).agg(pl.col("subject").str.join(", "))
    ranks = marks["rank"].unique().sort().to_list()
    x = alt.X(
        "run:N",
        title=None,
        scale=alt.Scale(domain=list(runs), type="point", padding=0.15),
        axis=alt.Axis(labelAngle=0, labelOverlap=True, labelLimit=110),
    )
    y = alt.Y(
        "rank:O",
        title="Rank",
        scale=alt.Scale(domain=ranks),
        axis=alt.Axis(ticks=False, labelOverlap=False, labelFlush=False),
    )
    movers = [name for name in subjects if name in marks.filter("moves")["subject"]]
    scale = alt.Scale(domain=movers, range=colours.criterion_colours(len(movers) + 10)[10:])
    colour = (
        alt.when(alt.datum.moves)
        .then(alt.Color("subject:N", scale=scale, legend=None))
        .otherwise(alt.value(colours.NEUTRAL))
    )
    chart = alt.Chart(marks).encode(x=x, y=y, color=colour)
    lines = chart.mark_line().encode(
        detail=alt.Detail("subject:N"),
        order=alt.Order("turn:Q"),
        strokeWidth=alt.StrokeWidthValue(1.5, condition={"test": "datum.moves", "value": 3}),
    )
    dots = chart.mark_circle(size=90, opacity=1, cursor="pointer").encode(tooltip=_tooltip()).add_params(pick())
    names = alt.Chart(ends).mark_text(align="left", dx=10, fontSize=13, limit=170, color=colours.TEXT)
    layers = [lines, dots, names.encode(x=x, y=y, text=alt.Text("subject:N"))]
    return alt.LayerChart(layer=layers, height=_height(subjects), description="Each subject's rank in each run")


def _height(rows: Sequence[str]) -> int:
    return _ROW * len(rows) + 130


def heat_map(distances: pl.DataFrame, most: float) -> alt.LayerChart:
    """Criteria by judges. Each cell prints its distance, and is darker the nearer that is to `most`."""
    titles = distances["title"].unique(maintain_order=True).to_list()
    judges = alt.Axis(
        orient="top",
        labelAngle=0 if distances["judge"].n_unique() <= 4 else -30,
        labelLimit=120,
        labelFontSize=13,
        labelFlush=False,
        labelOverlap=False,
        ticks=False,
    )
    chart = alt.Chart(distances).encode(
        x=alt.X("judge:N", title=None, axis=judges),
        y=alt.Y("title:N", title=None, scale=alt.Scale(domain=titles), axis=name_axis()),
        tooltip=[
            alt.Tooltip("title:N", title="Criterion"),
            alt.Tooltip("judge:N", title="Judge"),
            alt.Tooltip("distance:Q", title="Mean distance", format=".2f"),
            alt.Tooltip("scores:Q", title="Scores", format=","),
        ],
    )
    shade = alt.Opacity("distance:Q", scale=alt.Scale(domain=[0, max(most, 1)], range=[0.07, 0.8]), legend=None)
    cells = chart.mark_rect(color=colours.CAUTION).encode(opacity=shade)
    figures = chart.mark_text(fontSize=13, color=colours.TEXT).encode(text=alt.Text("distance:Q", format=".2f"))
    return alt.LayerChart(
        layer=[cells, figures], height=36 * len(titles) + 60, description="Disagreement by criterion and judge"
    )


def change_bars(parts: pl.DataFrame, names: Sequence[str], titles: Sequence[str], rest: str) -> alt.LayerChart:
    """Each change of total as a stack of its criteria's parts, with losses to the left. `rest` is a grey part."""
    palette = dict(zip(titles, colours.criterion_colours(len(titles)), strict=True)) | {rest: colours.NEUTRAL}
    shown = {title: colour for title, colour in palette.items() if title in parts["title"]}
    legend = alt.Legend(title=None, orient="top", columns=5) if len(shown) <= 20 else None
    bars = (
        alt.Chart(parts.select("card", "name", "title", "order", change=pl.col("change_bp") / 100))
        .mark_bar(height=16, cursor="pointer")
        .encode(
            x=alt.X("change:Q", title="Change, in points of 100", axis=alt.Axis(tickCount=8, format="+~f")),
            y=alt.Y("name:N", title=None, scale=alt.Scale(domain=list(names)), axis=name_axis()),
            color=alt.Color("title:N", scale=alt.Scale(domain=[*shown], range=[*shown.values()]), legend=legend),
            order=alt.Order("order:Q"),
            tooltip=[
                alt.Tooltip("name:N", title="Subject"),
                alt.Tooltip("title:N", title="Part"),
                alt.Tooltip("change:Q", title="Change", format="+.2f"),
            ],
        )
        .add_params(pick())
    )
    zero = alt.Chart(pl.DataFrame({"change": [0]})).mark_rule(color=colours.INK).encode(x=alt.X("change:Q"))
    return alt.LayerChart(
        layer=[bars, zero], height=24 * len(names) + 120, description="Changes of total, by criterion"
    )
