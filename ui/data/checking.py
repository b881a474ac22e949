"""What a load would store, shown before it is stored, and the command that does the same."""

import shlex
from collections.abc import Sequence

import polars as pl
import streamlit as st

from scoring.audit import audit
from scoring.presets import PRESETS, preset
from scoring.results import Audit
from scoring.summary import answer, counted
from store.inputs import Inputs, SourceFile
from store.reading import read_inputs
from ui import text, widgets
from ui.data import advice
from ui.data.choices import Choices
from ui.data.remembered import remembered

_NOT_COUNTED = {
    "invalid": "Invalid score",
    "unknown": "Not in the rubric",
    "conflicting": "Conflicts with another row",
    "duplicate": "Repeats another row",
}


def check(files: Sequence[SourceFile], subjects: SourceFile | None, choices: Choices, key: str) -> Inputs:
    def read() -> tuple[Inputs, Audit]:
        inputs = read_inputs(files, choices.rubric, subjects, choices.options)
        return inputs, audit(inputs.records)

    inputs, result = remembered("checked", (key, choices), read, "Checking")
    text.heading("What will be loaded")
    text.alert(answer(result), "warning" if result.status_counts["mismatch"] else "info")
    states = dict(result.judgements["state"].value_counts().iter_rows())
    if hint := _likely_slip(result, states.get("conflicting", 0)):
        text.alert(hint)
    invalid, count = states.get("invalid", 0), sum(states.get(state, 0) for state in _NOT_COUNTED)
    text.tiles(
        [
            text.Tile("Scorecards", f"{result.scorecards.height:,}"),
            text.Tile("Valid scores", f"{states.get('valid', 0):,}"),
            text.Tile("Missing", f"{states.get('missing', 0):,}"),
            text.Tile("Invalid", f"{invalid:,}", tone="warning" if invalid else "plain"),
            text.Tile("Ignored", f"{count - invalid:,}", tone="warning" if count - invalid else "plain"),
        ]
    )
    advice.show(inputs.notes)
    if count:
        with st.expander(f"{counted(count, 'row')} will be kept as typed, and not counted"):
            widgets.table(
                remembered("not counted", (key, choices), lambda: _not_counted(result), "Checking"), "not-counted"
            )
    return inputs


def _likely_slip(result: Audit, conflicting: int) -> str | None:
    """Rows that contradict each other mostly differ in a column that was not given its role."""
    if conflicting:
        return (
            f"{counted(conflicting, 'score')} are not counted, because their subject, criterion, run and judge have "
            "another score too. If a column tells such rows apart, give it the role Run, Judge or Group."
        )
    cards = result.scorecards.filter(pl.col("judge").is_null(), conflicting_claims="reported total")
    if cards.height and result.judgements["judge"].n_unique() > 1:
        return (
            f"There is more than one reported total for {counted(cards.height, 'scorecard')}. "
            "If each judge has a total of its own, the rubric must not combine the judges."
        )
    return None


def _not_counted(result: Audit) -> pl.DataFrame:
    rows = result.recorded_rows().filter(pl.col("state").is_in(list(_NOT_COUNTED)))
    why = pl.col("state").cast(pl.String).replace(_NOT_COUNTED)
    shown = rows.select("group", "run", "subject", "judge", "criterion", "score", why=why)
    return shown.rename(str.capitalize)


def command(files: Sequence[SourceFile], subjects: SourceFile | None, choices: Choices) -> None:
    # A name that begins with a dash would be taken for an option.
    names = [
        f"./{file.name}" if file.name.startswith("-") else file.name for file in (*files, *filter(None, [subjects]))
    ]
    words = ["crossfoot", "load", *names[: len(files)]]
    rubric = choices.rubric
    named = next((name for name in PRESETS if rubric and preset(name).sha256 == rubric.sha256), None)
    words += ["--rubric", named or "rubric.toml"] if rubric else []
    words += ["--subjects", names[-1]] if subjects else []
    text.note("The same on the command line:")
    st.code(shlex.join([*words, *choices.options.words()]), "sh", wrap_lines=True)
    if rubric and not named:
        widgets.offer_rubric("rubric.toml", rubric)
