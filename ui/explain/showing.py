"""An explanation on the page: its evidence, its charts, the rows that do not fit, and the way on to an audit."""

import polars as pl
import streamlit as st

from scoring.explain.result import Explanation
from scoring.explain.wording import percent
from scoring.records import DEFAULT_NAMES
from scoring.summary import cause_title
from store import database, loads, questions
from ui import links, text, widgets
from ui.charts import explain as charts
from ui.explain.asking import Answered
from ui.view import View

VERDICTS = {"found": "Found", "undetermined": "Undetermined", "no_formula": "No formula"}


def next_steps(view: View, answered: Answered) -> None:
    rubric = answered.explanation.rubric
    if rubric is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        wanted = answered.is_whole and st.button(
            "Audit with this rubric",
            type="primary",
            icon=":material/fact_check:",
            disabled=not view.can_change,
            help="Stores the files as a new load." if view.can_change else "You may not add loads to this store.",
        )
        widgets.offer_rubric("Download the rubric", rubric)
    if wanted and view.can_change:
        with st.spinner("Auditing"):
            with database.reading(view.path) as db:
                inputs = questions.under(rubric, answered.question, db)
            loaded = loads.load(view.path, inputs)
        st.switch_page("app.py", query_params={links.SCOPE: str(loaded.load.id)})


def evidence(explanation: Explanation) -> None:
    if explanation.evidence:
        text.heading("Evidence")
        st.html(text.tag("ul", *(text.tag("li", sentence) for sentence in explanation.evidence)))
    if explanation.verdict == "undetermined":
        text.note("More rows would help, above all rows in which these parts differ. Or choose fewer parts.")


def pictures(answered: Answered) -> None:
    explanation = answered.explanation
    found = explanation.verdict == "found"
    label = "Recovered" if found else "Best fit only"
    left, right = st.columns(2, gap="large")
    with left:
        about = "With the range that the totals allow." if found else "The nearest weighted sum, and not the formula."
        text.heading("Weights" if found else "Weights of the best fit", about)
        widgets.chart(charts.weights(explanation.weights, label), "explain weights")
    with right:
        points = charts.residual_points(explanation.residuals)
        some = f" These are {points.height:,} of the rows." if explanation.residuals.height > charts.MOST_POINTS else ""
        text.heading("Residuals", f"How far each total lies from the weighted sum.{some}")
        cards = _cards(answered, points)
        height = charts.height_for(explanation.weights)
        widgets.chart(charts.residuals(points, height), "explain residuals", cards=cards)


def tables(answered: Answered) -> None:
    explanation = answered.explanation
    found = explanation.verdict == "found"
    if explanation.names_misfits:
        misfits = explanation.misfits
        text.heading("Rows that do not follow the formula" if found else "Rows that the best fit misses")
        # These totals are on the file's own scale, where two places may hide the gap.
        in_full = dict.fromkeys(("Reported", "Computed", "Gap"), st.column_config.NumberColumn())
        widgets.table(_rows(misfits), "misfits", cards=_cards(answered, misfits), column_config=in_full)
    if explanation.regimes:
        text.heading("The formula in each part of the data")
        widgets.table(_regimes(explanation), "formulas")
    text.heading("The weights in figures" if found else "The best fit in figures")
    titles = {"stated": "Stated", "weight": "Recovered" if found else "Best fit only"}
    titles |= {"least": "At least", "greatest": "At most"}
    weights = explanation.weights
    shares = {f"{title} (%)": (pl.col(name) * 100).round(2) for name, title in titles.items() if weights[name].count()}
    widgets.table(weights.select(Criterion="title", **shares), "weights")


def _cards(answered: Answered, rows: pl.DataFrame) -> pl.DataFrame | None:
    """Only a stored load has drawers."""
    load = answered.question.load
    return None if load is None else rows.with_columns(load=load)


def _rows(misfits: pl.DataFrame) -> pl.DataFrame:
    keys = [name for name, usual in DEFAULT_NAMES.items() if (misfits[name] != usual).any()]
    causes = {cause: cause_title(cause) for cause in misfits["cause"].unique()}
    return misfits.select(
        *(pl.col(name).alias(name.title()) for name in ("subject", *keys, "reported", "computed", "gap")),
        Cause=pl.col("cause").replace(causes),
    )


def _regimes(explanation: Explanation) -> pl.DataFrame:
    titles = explanation.weights["title"]
    return pl.DataFrame(
        {"Where": each.where, "Totals given": f"{each.formula.count:,} of {len(each.formula.table):,}"}
        | {f"{title} weight": percent(share) for title, share in zip(titles, each.formula.shares, strict=True)}
        for each in explanation.regimes
    )
