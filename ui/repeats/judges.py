"""How far the judges agree, what each is like, and whether the result rests on one of them."""

from functools import partial

import polars as pl
import streamlit as st

from scoring.agreement import RELIABLE, TENTATIVE, agreement
from scoring.panel import Between, Panel, judges_of, without
from scoring.reliability import ENOUGH_UNITS
from scoring.results import Audit, in_run_order
from scoring.stability import in_prose
from ui import text, widgets
from ui.charts.overview import in_rank_order
from ui.charts.repeats import heat_map
from ui.charts.specs import Spec, spec_of
from ui.repeats.series import Series

_MOST_CRITERIA, _MOST_JUDGES = 20, 8

_HEAT_MAPS: dict[Between, tuple[str, str, str]] = {
    "judges": ("Against the other judges", "the other judges' mean for the same subject and run", "one judge"),
    "runs": ("Against itself", "the same judge's mean in the other runs", "one run"),
}


def show(series: Series) -> str:
    scope, audit = _scope(series)
    panel = series.kept(("panel", scope), lambda: Panel(audit))
    drawn = series.kept(("heat maps", scope), lambda: _heat_maps(panel))
    for column, (between, (title, other, lone)) in zip(st.columns(2, gap="large"), _HEAT_MAPS.items(), strict=True):
        with column:
            if between not in drawn:
                text.heading(title, f"No subject has scores from more than {lone}, so there is nothing to compare.")
                continue
            spec, distances = drawn[between]
            cut = distances["title"].n_unique() > _MOST_CRITERIA or distances["judge"].n_unique() > _MOST_JUDGES
            about = f"Mean distance of a judged score from {other}, in points of 100."
            text.heading(title, about + (" Only the criteria and judges that differ most are drawn." if cut else ""))
            widgets.chart(spec, between)
            widgets.download("CSV", partial(distances.drop, "order"), f"distance-between-{between}.csv")

    text.heading("Each judge", "Leniency is how far its scores lie above the other judges', in points of 100.")
    profiles = series.kept(("profiles", scope), panel.profiles).select(
        Judge="judge",
        Answers="answers",
        Leniency="leniency",
        **{"Invalid answers": "invalid", "No score": "missing", "Clamped for lack of a quote": "clamped"},
    )
    widgets.table(profiles, "judges", column_config={"Leniency": st.column_config.NumberColumn(format="%+.2f")})
    _left_out(series)
    found = series.kept(("agreement", scope), lambda: agreement(audit))
    titled = found.with_columns(
        title=pl.col("criterion").replace(*audit.criteria.unique("criterion")["criterion", "title"])
    )
    _agreement(titled)
    return _answer(titled)


def _answer(found: pl.DataFrame) -> str:
    said = []
    for between, (*_, lone) in _HEAT_MAPS.items():
        rows = found.filter(between=between).sort(
            "alpha_interval", -pl.col("units"), nulls_last=True, maintain_order=True
        )
        if not rows["units"].sum():
            said.append(f"With {lone}, there is nothing to compare between {between}.")
        elif (row := rows.row(0, named=True))["alpha_interval"] is None or rows["exact_agreement"].min() == 1:
            said.append(f"Between {between}: {row['note'] if row['alpha_interval'] is None else 'every score agrees.'}")
        else:
            who = "The judges agree" if between == "judges" else f"Across runs, {row['judge']} agrees with itself"
            few = f", from only {row['units']} units" if row["units"] < ENOUGH_UNITS else ""
            said.append(f"{who} least on {in_prose(row['title'])} (alpha {row['alpha_interval']:.2f}{few}).")
    return " ".join(said)


def _scope(series: Series) -> tuple[bool, Audit]:
    """A small group says little about a judge, so the rest of its load can be taken in."""
    loads = series.audit.runs["load"].unique().implode()
    groups = series.view.whole.runs.filter(pl.col("load").is_in(loads))["group"].n_unique()
    scopes = {"group": "This group", "load": f"All {groups:,} groups that were loaded with it"}
    if groups > 1:
        with st.container(width=360):
            if widgets.choose("Measure the judges on", list(scopes), "over", scopes.__getitem__) == "load":
                return True, series.kept("load", lambda: series.view.whole.only(pl.col("load").is_in(loads)))
    return False, series.audit


def _heat_maps(panel: Panel) -> dict[Between, tuple[Spec, pl.DataFrame]]:
    found = {between: distances for between in _HEAT_MAPS if (distances := panel.distances(between)).height}
    most = max((each.select(pl.max("distance")).item() for each in found.values()), default=0)

    def widest(distances: pl.DataFrame, name: str, number: int) -> pl.Expr:
        names = distances.sort("distance", name, descending=True)[name].unique(maintain_order=True)
        return pl.col(name).is_in(names.head(number).implode())

    return {
        between: (
            spec_of(
                heat_map(each.filter(widest(each, "title", _MOST_CRITERIA), widest(each, "judge", _MOST_JUDGES)), most)
            ),
            each,
        )
        for between, each in found.items()
    }


def _left_out(series: Series) -> None:
    title = "With each judge left out"
    if series.separate_judges.len():
        text.heading(title, "This rubric keeps the judges separate: each has a ranking of its own, under Runs.")
        return
    if series.kept("judges", lambda: judges_of(series.audit)).len() < 2:
        text.heading(title, "With fewer than two judges, there is nothing to compare.")
        return
    text.heading(title, "The ranking, computed again from the other judges' scores.")
    runs = in_run_order(series.audit.runs)["run"].unique(maintain_order=True)
    with st.container(width=360):
        name = widgets.choose("Run", runs, "run") if runs.len() > 1 else str(runs[0])
    run = series.kept(("run", name), lambda: series.audit.only(run=name))
    judges = widgets.page_of(
        series.kept(("judges", name), lambda: judges_of(run)).to_frame(), _MOST_JUDGES, "judges", "Judges"
    )
    trials = series.kept(("without", name, *judges["judge"]), lambda: [without(run, each) for each in judges["judge"]])
    lines = (
        text.tag("tr", text.tag("td", text.tag("b", f"Without {each.judge}")), text.tag("td", each.verdict))
        for each in trials
    )
    st.html(text.table([], lines))
    ranks = {f"Without {each.judge}": each.ranks["rank"] for each in trials if each.ranks is not None}
    if ranks:
        cards = in_rank_order(run.scorecards.select("load", "group", "run", "subject", "rank", **ranks))
        table = cards.drop("load", "group", "run").rename({"subject": "Subject", "rank": "Rank with all judges"})
        widgets.table(table, "judges-left-out", cards=cards)


def _agreement(found: pl.DataFrame) -> None:
    every = found.drop("title")
    found = found.filter(pl.col("units").max().over("between") > 0)
    if found.is_empty():
        return
    text.heading(
        "Agreement",
        "Krippendorff's alpha is 1 where scores agree fully and 0 where they agree by chance. "
        f"From {RELIABLE} they are usually called reliable, and from {TENTATIVE} tentative. "
        "A unit is a subject whose scores are compared; between judges, it counts once in each run. "
        "Exact is the share of pairs of scores that are equal.",
    )
    alpha, low, high = (pl.col(f"alpha_interval{end}") for end in ("", "_low", "_high"))
    bounds = [None if ends[0] is None else "{:.2f} to {:.2f}".format(*ends) for ends in found.select(low, high).rows()]
    table = found.select(
        pl.col("title").alias("Criterion"),
        (pl.col("judge") + ", across runs").fill_null("Between judges").alias("Who"),
        pl.col("units").alias("Units"),
        alpha.alias("Alpha"),
        pl.Series("95% interval", bounds, pl.String),
        (pl.col("exact_agreement") * 100).round(1).alias("Exact, %"),
        pl.col("icc_2_1").alias("ICC(2,1)"),
        pl.col("note").fill_null("").alias("Note"),
    )
    formats = {"Alpha": "%.3f", "ICC(2,1)": "%.3f", "Exact, %": "%.0f"}
    config = {name: st.column_config.NumberColumn(format=form) for name, form in formats.items()}
    widgets.table(table, "agreement-summary", column_config=config)
    widgets.download("Every statistic, as agreement.csv", lambda: every, "agreement.csv")
