"""The spread of a search's similarities, with its threshold."""

import altair as alt
import polars as pl

from ui.charts.colours import GOOD, NEUTRAL

_KEPT, _CUT = "Reaches the threshold", "Cut"


def histogram(similarities: pl.Series, threshold: float) -> alt.LayerChart:
    """Bars are a hundredth wide and start at the threshold, so that none of them straddles it."""
    step = ((pl.first() - threshold) * 100).round(6).floor()
    bars = (
        similarities.to_frame()
        .group_by(step=step)
        .len("suppliers")
        .select(
            "suppliers",
            start=(threshold + pl.col("step") / 100).round(6),
            end=(threshold + (pl.col("step") + 1) / 100).round(6),
            side=pl.when(pl.col("step") >= 0).then(pl.lit(_KEPT)).otherwise(pl.lit(_CUT)),
        )
        .sort("start")
    )
    spread = (
        alt.Chart(bars)
        .mark_bar(binSpacing=1, orient="vertical")
        .encode(
            alt.X("start:Q", bin="binned", title="Similarity to the charter (retrieval)").axis(
                format=".2f", tickCount=12
            ),
            alt.X2("end:Q"),
            alt.Y("suppliers:Q", title="Suppliers").axis(tickMinStep=1, format="d"),
            alt.Color("side:N", title=None).scale(domain=[_CUT, _KEPT], range=[NEUTRAL, GOOD]).legend(orient="top"),
            tooltip=[
                alt.Tooltip("start:Q", title="From"),
                alt.Tooltip("end:Q", title="Up to"),
                alt.Tooltip("suppliers:Q", title="Suppliers"),
            ],
        )
    )
    at = alt.Chart(pl.DataFrame({"start": [threshold], "label": [f"Threshold {threshold:g}"]})).encode(x="start:Q")
    rule = at.mark_rule(color=GOOD, strokeWidth=2, strokeDash=[5, 3])
    label = at.mark_text(color=GOOD, align="left", baseline="top", dx=6, fontSize=13).encode(
        y=alt.value(0), text="label:N"
    )
    return alt.LayerChart(
        layer=[spread, rule, label],
        height=260,
        description=f"How many suppliers have each similarity. Those left of {threshold:g} are cut.",
    )
