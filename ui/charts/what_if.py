"""The What if page's chart."""

import altair as alt
import polars as pl

from ui.charts import colours
from ui.charts.names import name_axis
from ui.charts.picking import pick

_SIDES = ["As recorded", "In this scenario"]


def moved_totals(cards: pl.DataFrame) -> alt.LayerChart:
    """For each scorecard in the order given, a ring at its recorded total and a dot at its total in the scenario."""
    names = cards.select("card", "subject", recorded=pl.col("recorded_bp") / 100, total=pl.col("total_bp") / 100)
    marks = names.rename(dict(zip(["recorded", "total"], _SIDES, strict=True))).unpivot(
        _SIDES, index=["card", "subject"]
    )
    y = alt.Y("subject:N", title=None, scale=alt.Scale(domain=names["subject"].to_list()), axis=name_axis())
    scale = alt.Scale(domain=[0, 100])
    moves = alt.Chart(names).mark_rule(color=colours.COMPUTED, strokeWidth=2, opacity=0.5)
    legend = alt.Legend(title=None, orient="top")

    def by_side(*values: str | int) -> alt.Scale:
        return alt.Scale(domain=_SIDES, range=list(values))

    dots = (
        alt.Chart(marks)
        .mark_point(strokeWidth=2, opacity=1, cursor="pointer")
        .encode(
            x=alt.X("value:Q", title="Computed total", scale=scale, axis=alt.Axis(tickCount=5, grid=True)),
            y=y,
            fill=alt.Fill("variable:N", scale=by_side("transparent", colours.COMPUTED), legend=legend),
            stroke=alt.Stroke("variable:N", scale=by_side(colours.NEUTRAL, colours.COMPUTED), legend=legend),
            size=alt.Size("variable:N", scale=by_side(220, 70), legend=legend),
            tooltip=[
                alt.Tooltip("subject:N", title="Subject"),
                alt.Tooltip("variable:N", title="Total"),
                alt.Tooltip("value:Q", title="Computed", format=".2f"),
            ],
        )
        .add_params(pick())
    )
    layers = [moves.encode(x=alt.X("recorded:Q", title="Computed total"), x2=alt.X2("total:Q"), y=y), dots]
    return alt.LayerChart(
        layer=layers, height=28 * names.height + 130, description="Totals as recorded and in the scenario"
    )
