"""Names that look alike.

`Acme Limited`, `Acmé Ltd` and `Acme Roofing Ltd` may or may not be `Acme Ltd`, so they are pointed out and left apart.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

_FILLERS = re.compile(
    "ab|ag|and|as|bv|co|company|corp|corporation|gmbh|group|holdings|inc|incorporated|limited|llc|llp|ltd|nv|oy|plc|"
    "pty|sa|sarl|sas|spa|srl|the"
)
#: Short names that differ by a letter are usually different firms.
_TYPO_FROM = 7
_MOST_POINTED_OUT = 3


def lookalikes(names: Sequence[str]) -> list[list[str]]:
    """For each name, the first few others that differ only by a legal form, an accent, a letter or a last word."""
    words = [_words(name) for name in names]
    filed: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for place, own in enumerate(words):
        for label, _ in _links(own):
            if len(filed[label]) <= _MOST_POINTED_OUT:
                filed[label].append(place)
    alike = (
        {other for _, label in _links(own) for other in filed.get(label, ())} - {place}
        for place, own in enumerate(words)
    )
    return [[names[other] for other in sorted(others)[:_MOST_POINTED_OUT]] for others in alike]


def _words(name: str) -> list[str]:
    plain = re.sub("[\u0300-\u036f.'’]", "", unicodedata.normalize("NFKD", name).casefold())
    return [word for word in re.findall(r"\w+", plain) if not _FILLERS.fullmatch(word)]


def _links(words: list[str]) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """Pairs of labels: one to file a name under, and one to look its lookalikes up by. No two names are compared."""
    if not (stem := "".join(words)):
        return
    spellings = {stem}
    if len(stem) >= _TYPO_FROM:
        spellings |= {stem[:at] + stem[at + 1 :] for at, letter in enumerate(stem[:60]) if not letter.isdigit()}
    for spelling in spellings:
        yield ("spelling", spelling), ("spelling", spelling)
    yield ("whole", stem), ("start", stem)
    if len(words) > 1:
        start = "".join(words[:-1])
        yield ("start", start), ("whole", start)
