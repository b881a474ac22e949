"""Inspect's logs, as `.eval` archives or JSON. A sample is a subject, and each epoch is a run.

Inspect's own figures across epochs are not read: it averages an unreadable value as 0, and each key apart.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from scoring import limits
from scoring.errors import InputError
from scoring.rubric import Rubric
from store.readers.grid import Grid, Wanted, from_rows, too_many
from store.readers.json_values import at, cell, documents, label, objects
from store.readers.sources import Content, member

if TYPE_CHECKING:
    from store.readers.sources import ZipFile

_COLUMNS = ("group", "run", "subject", "judge", "criterion", "score", "invalid", "reason")
#: The words that Inspect itself reads as numbers.
_GRADES = {"C": "1", "P": "0.5", "I": "0", "N": "0"}
_YES_NO = {"true": "1", "yes": "1", "false": "0", "no": "0"}

#: A scorer, and the key within its value, if that has parts.
Criterion = tuple[str, str | None]


class _Sample(NamedTuple):
    subject: str | None
    run: str | None
    scores: dict[Criterion, str | None]
    #: By scorer: its explanation, and why it gave no score.
    words: dict[str, tuple[str | None, str | None]]
    error: str | None
    edits: int


def is_log(value: Any) -> bool:
    return at(value, "eval", "task") is not None and "status" in value


def from_archive(content: Content, members: "ZipFile", wanted: Wanted, rubric: Rubric | None) -> Grid:
    def read(path: str) -> Any:
        return next(documents(member(members, path).decode(), f"{content.name}, part {path}"), None)

    # A sample that was run again is added under the same name, and the last one counts.
    paths = dict.fromkeys(members.namelist())
    header = read("header.json" if "header.json" in paths else "_journal/start.json")
    samples = (read(path) for path in paths if path.startswith("samples/") and path.endswith(".json"))
    return read_log(content, header, samples, wanted, rubric)


def read_log(content: Content, header: Any, logged: Iterable[Any], wanted: Wanted, rubric: Rubric | None) -> Grid:
    samples = [_sample(each) for each in logged]
    criteria = _criteria(samples)
    if not criteria:
        raise InputError(f"{content.name} is an Inspect log with no scored samples. Score it with `inspect score`.")
    if not all(sample.subject for sample in samples):
        raise InputError(f"{content.name} is an Inspect log, but one of its samples has no id. Export it again.")
    if len(criteria) > limits.CRITERIA:
        raise InputError(f"{content.name} has {len(criteria):,} criteria, and the limit is {limits.CRITERIA}.")
    if len(criteria) * len(samples) > limits.JUDGEMENTS:
        raise too_many(content.name)
    # Another model's answers to the same task are not repeats of these.
    group = " / ".join(filter(None, (label(at(header, "eval", key)) for key in ("task", "model")))) or None
    judge = label(at(header, "eval", "model_roles", "grader", "model"))
    levels = {level.strip().lower() for level in rubric.levels} if rubric else set()
    rows = [
        (group, sample.run or "1", sample.subject, judge, *judgement)
        for sample in samples
        for judgement in _judgements(sample, criteria, levels)
    ]
    notes = []
    if edits := sum(sample.edits for sample in samples):
        notes.append(f"{content.name}: {edits:,} of its scores changed after scoring. The latest values are audited.")
    if at(header, "status") != "success":
        notes.append(f"{content.name}: the evaluation did not finish, so samples may be missing.")
    grid = from_rows(content, _COLUMNS, rows, wanted)
    return replace(grid, form="Inspect log", tool="Inspect", notes=tuple(notes))


def _sample(sample: Any) -> _Sample:
    scores: dict[Criterion, str | None] = {}
    words = {}
    edits = 0
    logged = at(sample, "scores")
    for scorer, score in logged.items() if isinstance(logged, dict) else ():
        value = at(score, "value")
        if isinstance(value, list):
            value = {f"{scorer} {place}": each for place, each in enumerate(value, 1)}
        parts = value if isinstance(value, dict) else {None: value}
        scores |= {(scorer, key): cell(each) for key, each in parts.items()}
        explanation = cell(at(score, "explanation"))
        if changes := [each for each in objects(at(score, "history")) if each.get("provenance")]:
            edits += 1
            author, why = (cell(at(changes[-1], "provenance", key)) for key in ("author", "reason"))
            explanation = f"{explanation or ''}\n\nEdited by {author or 'someone'}: {why or 'no reason given'}".strip()
        words[scorer] = explanation, cell(at(score, "reason"))
    error = cell(at(sample, "error", "message"))
    return _Sample(label(at(sample, "id")), label(at(sample, "epoch")), scores, words, error, edits)


def _criteria(samples: list[_Sample]) -> dict[Criterion, str]:
    """Each criterion's name: its key, with the scorer's name too if two scorers share the key."""
    found = dict.fromkeys(criterion for sample in samples for criterion in sample.scores)
    # A scorer with parts gives one bare NaN when it fails.
    with_parts = {scorer for scorer, key in found if key is not None}
    criteria = [(scorer, key) for scorer, key in found if key is not None or scorer not in with_parts]
    uses = Counter(key or scorer for scorer, key in criteria)
    return {
        (scorer, key): label(f"{scorer} {key}" if key and uses[key] > 1 else key or scorer) or "unnamed"
        for scorer, key in criteria
    }


def _judgements(sample: _Sample, criteria: dict[Criterion, str], levels: set[str]) -> Iterator[tuple[str | None, ...]]:
    for (scorer, key), name in criteria.items():
        explanation, failure = sample.words.get(scorer, (None, sample.error))
        score = sample.scores.get((scorer, key))
        if score is not None and score.lower() not in levels:
            score = _GRADES.get(score) or _YES_NO.get(score.lower(), score)
        failed = failure and score in (None, "NaN")
        yield name, score, f"The scorer failed: {failure}" if failed else None, explanation
