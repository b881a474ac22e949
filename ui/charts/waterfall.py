"""A drawer's steps, from the shown rows to the reported total."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from scoring.drawer import Step
from scoring.values import points
from ui.charts import colours

_LEVELS = {"subtotal": colours.NEUTRAL, "total": colours.COMPUTED, "reported": colours.REPORTED}
_MOVES = {"row": colours.NEUTRAL, "hidden": colours.CAUTION, "clamp": colours.CAUTION, "gap": colours.BAD}


def waterfall(steps: Sequence[Step]) -> alt.LayerChart:
    rows = pl.DataFrame([_bar(place, step) for place, step in enumerate(steps)])
    rows = rows.with_columns(next=pl.col("step").shift(-1))
    top = max(10, *rows["right"])
    scale = alt.Scale(domain=[min(0, *rows["left"]), top * 1.08], nice=False)
    # The place in front of each label keeps two criteria of one name apart.
    names = alt.Axis(
        labelExpr="slice(datum.value, 3)", labelLimit=220, labelFontSize=13, ticks=False, labelFlush=False, domain=False
    )
    base = alt.Chart().encode(y=alt.Y("step:N", title=None, axis=names))
    bars = base.mark_bar(height=18, cornerRadius=2, strokeWidth=1).encode(
        x=alt.X("left:Q", scale=scale, title="Points of 100", axis=alt.Axis(tickCount=5, grid=True)),
        x2=alt.X2("right:Q"),
        color=alt.Color("colour:N", scale=None),
        stroke=alt.Stroke("colour:N", scale=None),
        fillOpacity=alt.FillOpacity("fill:Q", scale=None),
        tooltip=[alt.Tooltip("label:N", title="Step"), alt.Tooltip("figure:N", title="Points")],
    )
    figures = base.mark_text(align="left", dx=6, fontSize=13, fontWeight=600, color=colours.TEXT).encode(
        x=alt.X("right:Q"), text=alt.Text("figure:N")
    )
    joints = base.transform_filter("datum.next").mark_rule(color=colours.NEUTRAL, yOffset=9, y2Offset=-9)
    layers = [joints.encode(x=alt.X("end:Q"), y2=alt.Y2("next:N")), bars, figures]
    return alt.LayerChart(
        data=rows, layer=layers, height=28 * len(steps) + 55, description="The steps from the rows to the total"
    )


def _bar(place: int, step: Step) -> dict[str, object]:
    change = step.end_bp - step.start_bp
    colour = (_LEVELS | _MOVES)[step.kind]
    if step.order is not None:
        colour = colours.criterion_colour(step.order)
    return {
        "step": f"{place:02} {step.label}",
        "label": step.label,
        "left": min(step.start_bp, step.end_bp) / 100,
        "right": max(step.start_bp, step.end_bp) / 100,
        "end": step.end_bp / 100,
        "fill": 0.35 if step.kind in ("hidden", "clamp") else 1.0,
        "figure": points(change) if step.kind in _LEVELS else ("−" if change < 0 else "+") + points(abs(change)),
        "colour": colours.NEUTRAL if step.label == "Rounding" else colour,
    }
