"""Pictures of a search: the spread of its similarities, and its totals against its list positions."""

import altair as alt
import polars as pl

from ui.charts.colours import BAD, GOOD, NEUTRAL
from ui.charts.picking import pick

_KEPT, _CUT = "Reaches the threshold", "Cut"
_FOLLOWS, _FREE = "Follows list position", "Does not"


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


def totals_by_position(results: pl.DataFrame) -> alt.Chart:
    """From `scoring.retrieval.results`. Totals that are only positions fall on a line."""
    marks = results.select(
        "card",
        "subject",
        "source",
        "position",
        reported=pl.col("reported_bp") / 100,
        # A little to the right, so that the others do not hide them.
        place=pl.col("position") + pl.col("follows_position") * 0.15,
        computed=pl.col("total_bp") / 100,
        kind=pl.when("follows_position").then(pl.lit(_FOLLOWS)).otherwise(pl.lit(_FREE)),
    ).sort("kind")
    kinds = [_FOLLOWS, _FREE]
    chart: alt.Chart = (
        alt.Chart(marks, height=300, description="Each reported total against its place in the search's list.")
        .mark_point(filled=True, size=60, opacity=0.75, cursor="pointer")
        .encode(
            alt.X("place:Q", title="Position in the list (retrieval)")
            .axis(tickMinStep=1, format="d")
            .scale(padding=12, nice=False),
            alt.Y("reported:Q", title="Reported total"),
            alt.Color("kind:N", title=None).scale(domain=kinds, range=[BAD, NEUTRAL]).legend(orient="top"),
            alt.Shape("kind:N", title=None).scale(domain=kinds, range=["triangle-up", "circle"]),
            tooltip=[
                alt.Tooltip("subject:N", title="Supplier"),
                alt.Tooltip("source:N", title="Source"),
                alt.Tooltip("position:Q", title="Position"),
                alt.Tooltip("reported:Q", title="Reported total", format=".2f"),
                alt.Tooltip("computed:Q", title="Computed total", format=".2f"),
            ],
        )
        .add_params(pick())
    )
    return chart
