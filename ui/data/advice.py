"""A reader's advice names command-line options. On a page it names the control that does the same.

>>> for_page("Choose one with --sheet.")
'Choose one under Sheet.'
"""

import re
from collections.abc import Sequence

from ui import text

_MOST_NOTES = 20

_CONTROLS = {
    r"with --sheet": "under Sheet",
    r"with --encoding": "under Encoding",
    r"give --encoding": "choose its Encoding",
    r", with --decimal point or --decimal comma": ", under Decimal mark",
    r"with --subjects": "under Subjects",
    r"with --rubric": "under Rubric",
    r"give --rubric and --map reported_total=NAME": "load it with a rubric, and choose the score that is the total",
    r"add --map (['\"])reported_total=.*\1": "give it the role Reported total",
    r"give --map group=COLUMN": "give a column the role Group",
    r"give --map CRITERION=COLUMN": "give that column the criterion's role",
    r"name the columns with --map": "give the columns their roles",
    r"name it with --map .*(?=\.$)": "give it that role",
    r"choose with --map .*(?=\.$)": "give that role to only one",
    r"with --map reported_total=NAME": "under Reported total",
    r"with --map run=COLUMN, .*judge=COLUMN": "by choosing a Run, Group or Judge column",
    r"(with|in) --criteria": "under Parts",
    r"out of --criteria": "out of Parts",
    r"Check --scale": "Check the scale of the parts",
    r"An audit needs --map .*(?=\.$)": "An audit needs it as the Subject",
    r"which --map names for": "which was chosen for",
}


def for_page(message: str) -> str:
    for option, control in _CONTROLS.items():
        message = re.sub(option, control, message)
    return message


def show(notes: Sequence[str]) -> None:
    if notes:
        more = [f"And {len(notes) - _MOST_NOTES:,} more."] if notes[_MOST_NOTES:] else []
        text.note("\n".join([*map(for_page, notes[:_MOST_NOTES]), *more]))
