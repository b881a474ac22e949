"""Overview: which totals hold, and why the rest do not."""

from scoring.summary import answer
from ui import frame, text
from ui.view import View


def draw(view: View) -> None:
    text.answer(answer(view.audit))


frame.show("Overview", draw)
