"""Explain's two charts, from the `weights` and `residuals` of a `scoring.explain.result.Explanation`."""

import altair as alt
import polars as pl

from ui.charts import colours
from ui.charts.picking import pick

MOST_POINTS = 600

_STATED, _HOLDS, _MISSES = "Stated", "Holds", "Fails"


def height_for(shares: pl.DataFrame) -> int:
    return max(300, 70 + shares.height * (44 if shares["stated"].count() else 28))


def weights(shares: pl.DataFrame, label: str) -> alt.LayerChart:
    """A bar for each weight in its criterion's colour, under a hollow one for what was stated."""
    titles = shares["title"].to_list()
    kinds = [_STATED, label] if shares["stated"].count() else [label]
    marks = pl.concat(
        [
            shares.select("title", "least", "greatest", share="weight", kind=pl.lit(label)),
            shares.select("title", share="stated", kind=pl.lit(_STATED)).drop_nulls(),
        ],
        how="diagonal",
    ).with_columns(end=pl.max_horizontal("share", "greatest"))
    words = pl.format("{}%", (pl.col("share") * 100).round(2).cast(pl.String).str.strip_suffix(".0"))
    marks = marks.with_columns(words=words + " " + pl.col("kind").str.to_lowercase() if kinds[1:] else words)
    room = alt.Scale(domain=[0, marks.select(pl.max("end")).item() * (1.45 if kinds[1:] else 1.15)], nice=False)
    base = alt.Chart(marks).encode(
        y=alt.Y("title:N", sort=titles, title=None, axis=alt.Axis(labelLimit=160, labelOverlap=False)),
        yOffset=alt.YOffset("kind:N", sort=kinds),
        tooltip=[
            alt.Tooltip("title:N", title="Criterion"),
            alt.Tooltip("kind:N", title="Weight"),
            alt.Tooltip("share:Q", title="Share", format=".2%"),
        ],
    )
    share = alt.X("share:Q", title="Share of the total", scale=room, axis=alt.Axis(format=".0%", tickCount=5))
    bars = base.mark_bar(strokeWidth=1.5).encode(
        x=share,
        fill=alt.Fill("title:N", scale=colours.criterion_scale(titles), legend=None),
        stroke=alt.Stroke("title:N", scale=colours.criterion_scale(titles), legend=None),
        fillOpacity=alt.FillOpacity("kind:N", scale=alt.Scale(domain=[_STATED, label], range=[0.1, 1]), legend=None),
    )
    allowed = base.mark_rule(color=colours.TEXT, strokeWidth=3).encode(x="least:Q", x2="greatest:Q")
    figures = base.mark_text(color=colours.TEXT, align="left", dx=6).encode(x="end:Q", text="words:N")
    return alt.LayerChart(
        layer=[bars, *([allowed.transform_filter("isValid(datum.least)")] if marks["least"].count() else []), figures],
        height=height_for(shares),
        description=f"Each criterion's weight: {' and '.join(kinds).lower()}.",
    )


def residual_points(rows: pl.DataFrame) -> pl.DataFrame:
    """Of many rows, which come widest gap first: the widest misfits, and an even spread of the rest."""
    rows = rows.drop_nulls("gap")
    if rows.height <= MOST_POINTS:
        return rows
    rest = rows.slice(MOST_POINTS // 4)
    return pl.concat([rows.head(MOST_POINTS // 4), rest.gather_every(-(-rest.height // (MOST_POINTS * 3 // 4)))])


def residuals(points: pl.DataFrame, height: int) -> alt.LayerChart:
    marks = points.sort(~pl.col("holds")).select(
        "card",
        "subject",
        "reported",
        "computed",
        "gap",
        verdict=pl.when("holds").then(pl.lit(_HOLDS)).otherwise(pl.lit(_MISSES)),
    )
    # Mere rounding should look small, also where nothing is wrong.
    room = marks.select(pl.col("computed").abs().max() / 100).item() or 1
    gaps = alt.Scale(domain=[min([-room, *marks["gap"]]), max([room, *marks["gap"]])], padding=12)
    legend = alt.Legend(title=None, orient="bottom", symbolOpacity=1)
    both = [_HOLDS, _MISSES]
    dots = (
        alt.Chart(marks)
        .mark_point(filled=True, size=60, opacity=0.75, aria=False)
        .encode(
            x=alt.X("computed:Q", title="Computed total", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=6)),
            y=alt.Y("gap:Q", title="Reported less computed", scale=gaps, axis=alt.Axis(tickCount=5)),
            color=alt.Color(
                "verdict:N", scale=alt.Scale(domain=both, range=[colours.GOOD, colours.BAD]), legend=legend
            ),
            shape=alt.Shape("verdict:N", scale=alt.Scale(domain=both, range=["circle", "diamond"]), legend=legend),
            tooltip=[
                alt.Tooltip("subject:N", title="Subject"),
                *(alt.Tooltip(f"{name}:Q", title=name.title()) for name in ("reported", "computed", "gap")),
            ],
        )
        .add_params(pick())
    )
    level = alt.Chart(pl.DataFrame({"gap": [0]})).mark_rule(color=colours.NEUTRAL, strokeDash=[4, 4]).encode(y="gap:Q")
    return alt.LayerChart(
        layer=[level, dots], height=height, description="How far each reported total lies from the formula's."
    )
