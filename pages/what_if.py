"""What if: the same judged scores under other weights and rules."""

import streamlit as st

from scoring.errors import InputError
from scoring.rubric import Rubric
from scoring.what_if import Scenario, Weights, scenario_rubric
from ui import frame, text, widgets
from ui.view import View
from ui.what_if import controls, results, trials


def draw(view: View) -> None:
    headline = st.container()
    run = trials.choose(view)
    (rubric,) = run.audit.rubrics.values()
    left, right = st.columns([1, 2.2], gap="large")
    with left:
        weights = controls.weights(rubric)
        scenario = controls.rules(rubric, run.judges)
        changed = (scenario, weights) != (Scenario(), rubric.whole_weights)
        with st.container(horizontal=True):
            offer_rubric(rubric, scenario, weights)
            st.button("Reset", icon=":material/undo:", on_click=controls.reset, disabled=not changed)

    trial, tipping = run.under(scenario)
    outcome = trial.outcome(weights)
    with headline:
        text.answer(results.answer(outcome, changed, tipping, rubric))
    with right:
        if scenario.without_judge and run.judges.len() <= rubric.min_valid:
            needs = f"the rubric needs {rubric.min_valid} valid scores, so every judged criterion is missing"
            text.alert(f"Too few judges remain: {needs}.", "warning")
        results.beside_the_record(outcome, rubric)
        results.tipping_points(tipping, rubric)
        results.missing_ranges(trial, weights, outcome)


def offer_rubric(rubric: Rubric, scenario: Scenario, weights: Weights) -> None:
    try:
        changed = scenario_rubric(rubric, scenario, weights)
    except InputError:
        text.note("These weights have more digits than a rubric takes. Move a second slider to round them.")
        return
    widgets.offer_rubric("Rubric", changed, "what-if.toml")
    if scenario.without_judge:
        text.note("A rubric cannot leave a judge out, so the file has all of the scenario but that.")


frame.show("What if", draw)
