"""Showing text that a user or a model may have written.

Streamlit reads Markdown in nearly every label, caption and alert, where `![x](url)` makes the browser fetch the
address. Such text goes only through here, `st.text`, `st.code`, `st.dataframe` or a select box's options.
"""

from html import escape
from typing import Literal

import streamlit as st


def answer(sentence: str) -> None:
    """The page's answer, straight under its title."""
    st.html(f'<p class="cf-answer">{escape(sentence)}</p>')


def heading(words: str) -> None:
    st.html(f'<h3 class="cf-heading">{escape(words)}</h3>')


def note(sentence: str) -> None:
    st.html(f'<p class="cf-note">{escape(sentence)}</p>')


def alert(sentence: str, tone: Literal["error", "warning", "success", "info"] = "info") -> None:
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="cf-alert cf-{tone}" role="{role}">{escape(sentence)}</div>')
