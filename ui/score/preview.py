"""What a job would send, shown before anything is paid for."""

import json

import streamlit as st

from judges.plan import Plan
from judges.requests import request_for
from ui import text, widgets

_MOST_CHOICES = 500


def show(plan: Plan) -> None:
    if plan.ineligible.height:
        text.heading("Never sent to a judge")
        why = "Ineligible because"
        widgets.table(plan.ineligible.rename({"group": "Group", "subject": "Subject", "why_ineligible": why}), "unsent")
    text.heading("The exact prompt")
    pairs = plan.asked.head(_MOST_CHOICES).select("group", "subject").rows()
    one_group = plan.asked["group"].n_unique() == 1
    labels = {subject if one_group else f"{subject} ({group})": (group, subject) for group, subject in pairs}
    prompt = plan.prompt(*labels[st.selectbox("For", labels)])
    system, user = st.columns([2, 3])
    for column, caption, words in ((system, "Instructions", prompt.system), (user, "Message", prompt.user)):
        column.caption(caption)
        column.code(words, language=None, wrap_lines=True, height=420)
    if plan.judges:
        with st.expander("The whole request to each judge"):
            for judge in plan.judges:
                text.note(judge.name)
                request = json.dumps(request_for(judge, prompt), indent=2, ensure_ascii=False)
                st.code(request, language="json", wrap_lines=True, height=320)
