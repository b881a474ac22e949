"""A drawer's award panel: what was decided for the group, and the form that records a decision."""

import polars as pl
import streamlit as st

from scoring.errors import InputError
from scoring.flags import FLAG_TITLES, Flag
from scoring.records import DEFAULT_NAMES
from scoring.values import points
from store import awards, database
from ui import links, reviews, text, widgets
from ui.drawer.cells import Row
from ui.text import Markup, badge, tag
from ui.view import View

_MOST_ENTRIES = 20
_MOST_BIDS = 8
_ACKNOWLEDGEMENTS = {
    Flag.INJECTION_SUSPECTED: "We have seen that this bid's text seems to address the evaluator",
    Flag.EVAL_INCOMPLETE: "We have seen that this bid's evaluation is incomplete",
}


def panel(view: View, bid: Row) -> None:
    with database.reading(view.path) as db:
        entries = awards.of_group(db, bid)
    last = entries.row(-1, named=True) if entries.height else None
    group = "This group" if bid["group"] == DEFAULT_NAMES["group"] else bid["group"]
    decided = f"{group} is awarded to {last['subject']}." if last else "None is recorded for this group."
    text.heading("The award", f"The ranking is advice, and a committee decides. {decided}")
    if last:
        _record(entries, last)
        widgets.download("Awards CSV", lambda: entries, "awards.csv")
    if not bid["eligible"]:
        text.note(f"{bid['subject']} is ineligible ({bid['why_ineligible']}), so it cannot be awarded.")
    elif view.can_change:
        _form(view, bid, last)


def _record(entries: pl.DataFrame, last: Row) -> None:
    heads = (tag("th", head) for head in ("Awarded to", "Decision", "The ranking then"))
    shown = entries.reverse().head(_MOST_ENTRIES).iter_rows(named=True)
    lines = (_line(entry, stands=entry["entry"] == last["entry"]) for entry in shown)
    st.html(text.table(heads, lines, "cf-awards"))


def _line(entry: Row, *, stands: bool) -> Markup:
    place = "Unranked" if entry["rank"] is None else f"Rank {entry['rank']}"
    where = ", ".join(filter(None, [f"{place} in run {entry['run']}", entry["judge"]]))
    state = badge("Stands", "success") if stands else badge("Corrected")
    seen = [title for flag, title in FLAG_TITLES.items() if flag & entry["acknowledged_flags"]]
    decision = [
        tag("b", entry["committee"]),
        tag("div.cf-rationale", entry["rationale"] or "It followed the ranking."),
        *(badge(f"Acknowledged: {title}", "warning") for title in seen),
        reviews.signature(entry),
        tag("small", f"Entry {entry['entry']}, hash {entry['sha256'][:12]}, rubric {entry['rubric_sha256'][:12]}"),
    ]
    ranking = awards.ranking_then(entry)
    bids = [
        tag("div.cf-place", tag("span", f"{rank or '–'}. {subject}"), tag("span.cf-number", points(total)))
        for rank, subject, total, _ in ranking.head(_MOST_BIDS).iter_rows()
    ]
    more = tag("small", f"And {ranking.height - len(bids):,} more in the CSV.") if ranking.height > len(bids) else None
    chosen = tag("td.cf-name", tag("div", tag("b", entry["subject"])), state, tag("small", where))
    return tag("tr" if stands else "tr.cf-earlier", chosen, tag("td", *decision), tag("td", *bids, more))


def _form(view: View, bid: Row, last: Row | None) -> None:
    made = st.session_state.get("awards made", 0)
    key = f"award {made} {hash(tuple(bid[name] for name in links.CARD))}"
    # A click answers the page as it was last drawn, and somebody else may have recorded an award since.
    corrects = st.session_state.get(f"{key} seen", 0)
    st.session_state[f"{key} seen"] = last["entry"] if last else 0
    with (
        st.expander("Award to this bid", icon=":material/gavel:", key=f"{key} open"),
        st.form(key, border=False, enter_to_submit=False),
    ):
        committee = st.text_input("Committee", last["committee"] if last else "", key=f"{key} committee")
        need = (
            "a correction needs one" if last else "optional" if bid["rank"] == 1 else "needed: it is not ranked first"
        )
        rationale = st.text_area(f"Rationale ({need})", key=f"{key} rationale")
        ticked = [flag for flag in awards.to_acknowledge(bid) if st.checkbox(_ACKNOWLEDGEMENTS[flag])]
        text.note(f"It is recorded for {bid['subject']} under the name {view.visitor.name}, and cannot be deleted.")
        if not st.form_submit_button("Record the award", type="primary"):
            return
        try:
            with database.writing(view.path) as db:
                awards.record(
                    db,
                    view.audit,
                    bid["card"],
                    committee=committee,
                    by=view.visitor.name,
                    rationale=rationale,
                    acknowledged=sum(ticked),
                    corrects=corrects,
                )
        except InputError as error:
            text.alert(str(error), "error")
            return
    st.session_state["awards made"] = made + 1
    st.rerun()
