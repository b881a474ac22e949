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
    top = max(100, *rows["right"])
    scale = alt.Scale(domain=[min(0, *rows["left"]), top * 1.08], nice=False)
    # The place in front of each label keeps two criteria of one name apart.
    names = alt.Axis(labelExpr="slice(datum.value, 3)", labelLimit=220, labelFontSize=13, ticks=False, domain=False)
    base = alt.Chart().encode(y=alt.Y("step:N", title=None, axis=names))
    bars = base.mark_bar(height=18, cornerRadius=2, strokeWidth=1).encode(
        x=alt.X("left:Q", scale=scale, title="Points of 100", axis=alt.Axis(tickCount=5, grid=True)),
        x2="right:Q",
        color=alt.Color("colour:N", scale=None),
        stroke=alt.Stroke("colour:N", scale=None),
        tooltip=[alt.Tooltip("label:N", title="Step"), alt.Tooltip("figure:N", title="Points")],
    )
    figures = base.mark_text(align="left", dx=6, fontSize=13, fontWeight=600, color=colours.INK).encode(
        x="right:Q", text="figure:N"
    )
    return alt.LayerChart(
        rows, layer=[bars, figures], height=28 * len(steps) + 55, description="The steps from the rows to the total"
    )


def _bar(place: int, step: Step) -> dict[str, object]:
    change = step.end_bp - step.start_bp
    colour = (_LEVELS | _MOVES)[step.kind]
    if step.kind == "row" and step.order is not None:
        colour = colours.criterion_colours(step.order + 1)[-1]
    return {
        "step": f"{place:02} {step.label}",
        "label": step.label,
        "left": min(step.start_bp, step.end_bp) / 100,
        "right": max(step.start_bp, step.end_bp) / 100,
        "figure": points(change) if step.kind in _LEVELS else ("−" if change < 0 else "+") + points(abs(change)),
        "colour": colours.NEUTRAL if step.label == "Rounding" else colour,
    }
