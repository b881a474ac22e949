"""What a user can say about how their files are to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

#: Before a role in a mapping, when the subjects file has another name for it than the judgements do.
SUBJECTS_ONLY = "subjects."


@dataclass(frozen=True)
class ReadOptions:
    #: The column for a role or criterion. `a+b` joins two columns, and an empty name says that there is none.
    mapping: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None
    #: The decimal mark, for a file whose numbers do not show it.
    decimal: Literal["point", "comma"] | None = None
    subjects_sheet: str | None = None

    def words(self) -> tuple[str, ...]:
        """The same options as they are typed on the command line."""
        pairs = [("--map", f"{role}={column}") for role, column in self.mapping.items()]
        others = {"--sheet": self.sheet, "--subjects-sheet": self.subjects_sheet}
        others |= {"--encoding": self.encoding, "--decimal": self.decimal}
        pairs += [(option, value) for option, value in others.items() if value]
        return tuple(word for pair in pairs for word in pair)
