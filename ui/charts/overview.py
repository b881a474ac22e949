"""The Overview's two charts.

totals_scatter(scatter_points(audit.scorecards))
ranked_bars(*ranked_parts(audit.only(load=1, group="Depot roof", run="1")))
"""

from typing import Any

import altair as alt
import polars as pl

from scoring.causes import CAUSES
from scoring.drawer import before_clamps
from scoring.results import KEY, Audit
from scoring.summary import cause_title
from scoring.values import points_text
from ui.charts import colours
from ui.charts.names import name_axis
from ui.charts.picking import pick

MOST_POINTS = 600
MOST_COLOURS = 20

_HOLDS, _SEVERAL, _OTHERS = "Holds", "Several causes fit", "Other criteria"
_SHAPES = ["diamond", "square", "triangle-up", "cross", "triangle-down", "triangle-right", "triangle-left"]


def scatter_points(scorecards: pl.DataFrame) -> pl.DataFrame:
    """The scorecards that have both totals. Of many, a share of each cause: its widest gaps and an even spread."""
    both = scorecards.select("card", "load", *KEY, "total_bp", "reported_bp", "gap_bp", "cause").drop_nulls("gap_bp")
    if both.height <= MOST_POINTS:
        return both
    causes = both.sort(pl.col("gap_bp").abs(), "total_bp", "card", descending=True).partition_by("cause")
    room, kept = MOST_POINTS, []
    for place, alike in enumerate(sorted(causes, key=len)):
        share = min(room // (len(causes) - place), alike.height)
        widest = share // 4 if alike["cause"][0] else 0
        rest, spread = alike.height - widest, share - widest
        kept.append(alike[[*range(widest), *(widest + turn * rest // spread for turn in range(spread))]])
        room -= share
    return pl.concat(kept)


def totals_scatter(cards: pl.DataFrame, height: int = 460) -> alt.LayerChart:
    """Reported against computed totals. Those that hold lie on the diagonal."""
    cause = pl.col("cause")
    titles = {name: cause.title for name, cause in CAUSES.items()}
    marks = cards.sort(cause.is_not_null(), "card").select(
        "card",
        "subject",
        "group",
        "run",
        computed=pl.col("total_bp") / 100,
        reported=pl.col("reported_bp") / 100,
        verdict=pl.when(cause.is_null()).then(pl.lit(_HOLDS)).otherwise(cause.replace_strict(titles, default=_SEVERAL)),
        why=cause.replace({name: cause_title(name) for name in cards["cause"].drop_nulls()}).fill_null(_HOLDS),
    )
    palette = {_HOLDS: colours.GOOD, **{titles[name]: colour for name, colour in colours.CAUSE_COLOURS.items()}}
    present = {name: colour for name, colour in (palette | {_SEVERAL: colours.INK}).items() if name in marks["verdict"]}
    shapes = ["circle" if name == _HOLDS else _SHAPES[place % len(_SHAPES)] for place, name in enumerate(present)]
    legend = alt.Legend(title=None, orient="bottom", columns=3, labelLimit=200, symbolOpacity=1, rowPadding=4)
    axis = alt.Axis(tickCount=5, grid=True)
    dots = (
        alt.Chart(marks)
        .mark_point(filled=True, size=70, opacity=0.75, cursor="pointer", aria=False)
        .encode(
            x=alt.X("computed:Q", title="Computed total", axis=axis),
            y=alt.Y("reported:Q", title="Reported total", axis=axis),
            color=alt.Color("verdict:N", scale=alt.Scale(domain=[*present], range=[*present.values()]), legend=legend),
            shape=alt.Shape("verdict:N", scale=alt.Scale(domain=[*present], range=shapes), legend=legend),
            tooltip=[
                *(alt.Tooltip(f"{name}:N", title=name.title()) for name in ("subject", "group", "run")),
                *(alt.Tooltip(f"{name}:Q", title=name.title(), format=".2f") for name in ("computed", "reported")),
                alt.Tooltip("why:N", title="Verdict"),
            ],
        )
        .add_params(pick())
    )
    diagonal = (
        alt.Chart(pl.DataFrame({"computed": [0, 100], "reported": [0, 100]}))
        .mark_line(color=colours.NEUTRAL, strokeDash=[4, 4], strokeWidth=1)
        .encode(x=alt.X("computed:Q"), y=alt.Y("reported:Q"))
    )
    return _layered([diagonal, dots], height, "Reported against computed totals, by cause")


def in_rank_order(scorecards: pl.DataFrame) -> pl.DataFrame:
    return scorecards.sort("rank", "subject", nulls_last=True)


def ranked_parts(audit: Audit) -> tuple[pl.DataFrame, pl.DataFrame]:
    """For scorecards that are ranked together: a row for each bar, and a row for each part of a bar."""
    judged = before_clamps(audit)[0]["total_bp"]
    bars = in_rank_order(audit.scorecards.with_columns(judged_bp=judged)).select(
        "card", "subject", "rank", "eligible", "total_bp", "reported_bp", "judged_bp", "status"
    )
    criteria = audit.criteria.select(
        "order",
        title=pl.when(pl.col("title").is_duplicated())
        .then(pl.format("{} ({})", "title", "criterion"))
        .otherwise("title"),
        apart=pl.col("weight").rank("ordinal", descending=True)
        <= (MOST_COLOURS if audit.criteria.height <= MOST_COLOURS else 8),
    )
    parts = (
        audit.contributions.filter(pl.col("contribution_bp") > 0)
        .join(criteria, on="order")
        .group_by("card", "shown", order=pl.when("apart").then("order"), title=pl.when("apart").then("title"))
        .agg(pl.sum("contribution_bp"))
        .sort("card", ~pl.col("shown"), "order", nulls_last=True)
    )
    return bars, parts.with_columns(pl.col("title").fill_null(_OTHERS))


def ranked_bars(bars: pl.DataFrame, parts: pl.DataFrame) -> alt.LayerChart:
    """Totals as stacks of contributions. Hidden parts are faded and come last; what a clamp took is an outline."""
    total, reported, size = pl.col("total_bp"), pl.col("reported_bp"), pl.col("contribution_bp")
    wrong = pl.col("status") == "mismatch"
    figure = pl.when(~pl.col("eligible")).then(pl.lit("ineligible")).otherwise(points_text(total).fill_null("no total"))
    ends = bars.select(
        "card",
        "subject",
        # The place in front of each name keeps the bars in order.
        bar=pl.format("{}{}{}", pl.int_range(pl.len()) + 10**6, pl.format("{}. ", "rank").fill_null(""), "subject"),
        left=total / 100,
        right=pl.col("judged_bp") / 100,
        reported=reported / 100,
        figure=figure,
        claim=pl.when(wrong).then("≠ " + points_text(reported)).otherwise(points_text(reported)).fill_null("–"),
        mark=pl.when(wrong).then(pl.lit(colours.BAD)).otherwise(pl.lit(colours.INK)),
    )
    pieces = parts.join(ends.select("card", "bar", "subject"), on="card", maintain_order="left").select(
        "card",
        "bar",
        "subject",
        "shown",
        criterion="title",
        left=(size.cum_sum() - size).over("card") / 100,
        right=size.cum_sum().over("card") / 100,
        points=points_text(size) + pl.when("shown").then(pl.lit("")).otherwise(pl.lit(", hidden")),
    )
    legend = dict(parts.select("title", "order").unique().sort("order", nulls_last=True).iter_rows())
    palette = [colours.NEUTRAL if at is None else colours.criterion_colour(at) for at in legend.values()]
    y = alt.Y("bar:N", title=None, axis=name_axis(skip=7), scale=alt.Scale(domain=ends["bar"].to_list()))
    scale = alt.Scale(domain=[0, max(100, *ends["reported"].fill_null(0).clip(None, 150))], nice=False, clamp=True)
    who = alt.Tooltip("subject:N", title="Subject")
    stacks = (
        alt.Chart(pieces)
        .mark_bar(height=16, cursor="pointer", aria=False)
        .encode(
            x=alt.X("left:Q", title="Computed contribution, in points of 100", scale=scale, axis=alt.Axis(tickCount=5)),
            x2=alt.X2("right:Q"),
            y=y,
            color=alt.Color(
                "criterion:N",
                scale=alt.Scale(domain=[*legend], range=palette),
                legend=alt.Legend(title=None, orient="top", columns=7 if sum(map(len, legend)) < 90 else 4),
            ),
            opacity=alt.OpacityValue(0.4, condition={"test": "datum.shown", "value": 1}),
            tooltip=[who, alt.Tooltip("criterion:N", title="Criterion"), alt.Tooltip("points:N", title="Computed")],
        )
    )
    whole = alt.Chart(ends).encode(y=y)
    clamped = (
        whole.transform_filter("datum.right > datum.left")
        .mark_bar(height=15, fillOpacity=0, stroke=colours.CAUTION, strokeDash=[3, 2], strokeWidth=1.5)
        .encode(
            x=alt.X("left:Q"),
            x2=alt.X2("right:Q"),
            tooltip=[who, alt.Tooltip("right:Q", title="Before clamps", format=".2f")],
        )
    )
    claims = whole.mark_point(shape="diamond", filled=True, size=110, opacity=1, stroke="white", strokeWidth=1).encode(
        x=alt.X("reported:Q"),
        fill=alt.Fill("mark:N", scale=None),
        tooltip=[who, alt.Tooltip("reported:Q", title="Reported", format=".2f")],
    )
    gaps = whole.mark_rule(color=colours.BAD, opacity=0.6).encode(x=alt.X("left:Q"), x2=alt.X2("reported:Q"))
    layers = [
        stacks.add_params(pick()),
        clamped,
        gaps.transform_filter("datum.claim[0] == '≠'"),
        claims,
        *_column(whole, "Computed", "figure", 70),
        *_column(whole, "Reported", "claim", 140),
    ]
    return _layered(layers, 24 * bars.height + 120, "Ranked totals, stacked by criterion")


def _layered(layers: list[alt.Chart], height: int, description: str) -> alt.LayerChart:
    return alt.LayerChart(layer=layers, height=height, description=description)


def _column(bars: alt.Chart, title: str, field: str, offset: int) -> list[alt.Chart]:
    """Figures to the right of the bars, under a title."""
    style: dict[str, Any] = {"align": "right", "dx": offset, "fontSize": 13, "color": colours.TEXT, "x": "width"}
    top = (
        alt.Chart(pl.DataFrame({"title": [title]}))
        .mark_text(y=-8, fontWeight=600, **style)
        .encode(text=alt.Text("title:N"))
    )
    fill = alt.FillValue(colours.TEXT, condition={"test": f"datum.{field}[0] == '≠'", "value": colours.BAD})
    # Only a mark with a tooltip hears a click, and a scorecard without points has no bar to click.
    return [
        top,
        bars.mark_text(cursor="pointer", **style).encode(
            text=alt.Text(f"{field}:N"), fill=fill, tooltip=alt.Tooltip("subject:N")
        ),
    ]


BARS_KEY = (
    "Bars are computed, and ◆ is the reported total, in red where it does not add up. "
    "Faded parts were hidden, and a dashed outline is what a clamp took off."
)
