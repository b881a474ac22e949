"""The table in which each column's proposed role can be corrected."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl
import streamlit as st

from scoring.records import JUDGEMENT_ROLES, KEY_ROLES
from scoring.rubric import Rubric
from store.readers.preview import OWN_CRITERION, Column

_IGNORE = "Ignore"
_LABELS = {
    OWN_CRITERION: "Scores for one criterion",
    "subject": "Subject (what is scored)",
    "group": "Group (ranked together)",
    "criterion": "Criterion's name",
    "invalid": "Why a score is invalid",
    "shown": "Shown in the drawer",
    "shown_score": "Score that was shown",
    "rubric_sha256": "Rubric's hash",
}


def offered(rubric: Rubric | None, proposed: Mapping[str, str]) -> list[str]:
    """The roles that a column of judgements can be given."""
    criteria = [criterion.id for criterion in rubric.judged] if rubric else [OWN_CRITERION]
    return list(dict.fromkeys(("subject", *criteria, "reported_total", *JUDGEMENT_ROLES, *proposed.values())))


def correct(
    columns: Mapping[str, Column],
    proposed: Mapping[str, str],
    roles: Sequence[str],
    key: str,
    criteria: Collection[str] = (),
) -> dict[str, str]:
    """By column, the role that it has once the user has had their say."""
    labels = {
        role: f"Scores for {role}" if role in criteria else _LABELS.get(role) or role.replace("_", " ").capitalize()
        for role in roles
    }
    table = pl.DataFrame(
        {
            "Column": list(columns),
            "Holds": [" · ".join(column.values[:3])[:60] for column in columns.values()],
            "Role": [labels.get(proposed.get(name, ""), _IGNORE) for name in columns],
        }
    )
    role = st.column_config.SelectboxColumn(options=[_IGNORE, *labels.values()], required=True, width=190)
    edited = st.data_editor(
        table.to_dict(as_series=False),
        key=key,
        hide_index=True,
        disabled=["Column", "Holds"],
        column_config={"Role": role, "Holds": st.column_config.TextColumn(width=140)},
        height="content" if table.height < 20 else "auto",
    )
    by_label = {label: role for role, label in labels.items()}
    return {name: by_label[label] for name, label in zip(columns, edited["Role"], strict=True) if label in by_label}


def problem(roles: Mapping[str, str], criteria: Collection[str]) -> str | None:
    """What is still to be settled before the files can be read."""
    given = list(roles.values())
    if "subject" not in given:
        return "Give one column the role Subject. It names what was scored."
    if ("criterion" in given) != ("score" in given):
        return "A table with a row for each score needs both the roles Criterion's name and Score."
    if "score" not in given and not {OWN_CRITERION, *criteria} & set(given):
        return "No column holds scores yet. Give a role to each column of scores, or choose another rubric."
    for role in set(given) - {OWN_CRITERION, *KEY_ROLES}:
        if given.count(role) > 1:
            return f"{' and '.join(name for name in roles if roles[name] == role)} have the same role. Change one."
    return None
