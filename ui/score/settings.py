"""The judges that the server's settings name. Its folders are no business of a visitor who has signed in."""

import logging

import streamlit as st

from judges.settings import Judge, configured_judges, settings_path
from scoring.errors import InputError
from ui import text
from ui.access import Visitor

_EXAMPLE = """\
[judges.nova]
model = "bedrock:us.amazon.nova-2-lite-v1:0"

[judges.local]
model = "openai:qwen3-8b"
endpoint = "http://127.0.0.1:8080/v1"
"""


def judges(visitor: Visitor) -> dict[str, Judge]:
    try:
        return configured_judges()
    except InputError as error:
        if not visitor.is_signed_in:
            raise
        logging.getLogger("crossfoot").error("%s", error)
        raise InputError("The judges are not set up correctly. The server's log says why.") from None


def how_to_add_a_judge(visitor: Visitor) -> None:
    if visitor.is_signed_in:
        text.note("Ask whoever runs this app to add one: see docs/fresh-scoring.md.")
        return
    text.note(
        f"Name one or more models in {settings_path()}, then reload this page. "
        "Keys come from the environment: AWS's usual settings, OPENAI_API_KEY, "
        "or the variable that a judge's key_variable names."
    )
    st.code(_EXAMPLE, language="toml")
