"""promptfoo's results. An assertion is a criterion, and the weights come from the file.

A subject is one test with one prompt and provider, and each repeat is a run. Tests with the same assertions and
weights form a group, which has a rubric of its own.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from scoring.errors import InputError
from scoring.names import fold
from scoring.records import DEFAULT_NAMES
from scoring.rubric import Rubric
from store.readers.columns import JOINER
from store.readers.grid import Grid, Wanted, from_rows, listed
from store.readers.implied_rubrics import unit_rubric
from store.readers.json_values import at, cell, label, objects
from store.readers.sources import Content

_COLUMNS = (
    *("group", "run", "subject", "criterion", "judge", "score", "invalid", "reason"),
    *("reported_total", "reported_decimals", "reported_pass", "pass_threshold", "cached"),
)
_MODEL_GRADED = re.compile("rubric|model-graded|g-eval|factuality|relevance|context-|select-best")

_fold = lru_cache(maxsize=4096)(fold)


class _Check(NamedTuple):
    name: str
    weight: Fraction
    #: The judge, score, why it is invalid, and reason.
    cells: tuple[str | None, ...]


class _Result(NamedTuple):
    #: The test, prompt and provider, each as what tells it from the others and what it is called.
    subject: tuple[tuple[Hashable, str], ...]
    order: int
    repeat: int | None
    checks: list[_Check]
    claims: tuple[str | None, ...]

    @property
    def weights(self) -> Hashable:
        return frozenset((_fold(check.name), check.weight.as_integer_ratio()) for check in self.checks)


def is_output(value: Any) -> bool:
    return isinstance(at(value, "results", "results"), list)


def is_result(value: Any) -> bool:
    return isinstance(value, dict) and {"testCase", "promptIdx", "success"} <= value.keys()


def read_results(content: Content, logged: Iterable[dict[str, Any]], wanted: Wanted, rubric: Rubric | None) -> Grid:
    """With a `rubric`, its weights are used and the file's are not."""
    try:
        every = sorted(map(_result, logged), key=lambda result: result.order)
    except (ValueError, ArithmeticError) as error:
        raise InputError(
            f"{content.name}: a weight or index is not a usable number ({error}). Export it again."
        ) from None
    results = [result for result in every if result.checks]
    if not results:
        raise InputError(f"{content.name} is promptfoo output with no assertions, so it has no scores to audit.")
    tests, *others = (_distinct(dict(result.subject[part] for result in results)) for part in range(3))
    shapes: dict[Hashable, list[_Result]] = defaultdict(list)
    for result in results:
        shapes[None if rubric else result.weights].append(result)
    groups = _distinct({shape: _group_name(members, tests) for shape, members in shapes.items()})
    if len(groups) == 1:
        groups = dict.fromkeys(groups, DEFAULT_NAMES["group"])
    rows = []
    seen: Counter[str] = Counter()
    for shape, members in shapes.items():
        group = groups[shape]
        for result in members:
            (test, _), *rest = result.subject
            varying = (names[key] for names, (key, _) in zip(others, rest, strict=True) if len(names) > 1)
            subject = JOINER.join((tests[test], *varying))
            seen[subject] += 1
            run = str(seen[subject] if result.repeat is None else result.repeat + 1)
            rows += [(group, run, subject, each.name, *each.cells, *result.claims) for each in result.checks]
    rubrics = {
        groups[shape]: _rubric(groups[shape], members[0], content.name) for shape, members in shapes.items() if shape
    }
    notes = tuple(f"{content.name}: {note}" for note in _notes(every, rubric))
    grid = from_rows(content, _COLUMNS, rows, wanted)
    return replace(grid, form="promptfoo results", tool="promptfoo", rubrics=rubrics or None, notes=notes)


def _result(row: dict[str, Any]) -> _Result:
    test = row.get("testCase")
    asked = objects(at(test, "assert"))
    graded = objects(at(row, "gradingResult", "componentResults"))
    total = cell(row.get("score"))
    if not graded and row.get("error"):
        graded, total = _unanswered(asked, cell(row["error"])), None
    checks = list(_checks(graded, asked, at(test, "options", "provider")))
    if len({_fold(check.name) for check in checks}) < len(checks):
        names = _distinct({place: check.name for place, check in enumerate(checks)})
        checks = [check._replace(name=names[place]) for place, check in enumerate(checks)]
    if any(check.weight < 0 for check in checks):
        total = None
    # Without a threshold, a pass depends on each assertion and not on the total.
    threshold = cell(at(test, "threshold")) if total else None
    passed = cell(row.get("success")) if threshold else None
    values = row.get("vars") or at(test, "vars")
    described = cell(at(test, "description"))
    said = ", ".join(f"{key}={cell(value)}" for key, value in values.items()) if isinstance(values, dict) else ""
    provider = cell(at(row, "provider", "label") or at(row, "provider", "id")) or "provider"
    prompt = cell(at(row, "prompt", "label")) or "prompt"
    subject = (
        (cell(row.get("repeatGroupId")) or (described, said, cell(asked)), _short(described or said or "test")),
        ((cell(row.get("promptId")), prompt), _short(prompt)),
        ((cell(at(row, "provider", "id")), provider), _short(provider)),
    )
    repeat = cell(row.get("repeatIndex"))
    # The total is a float written in full, so no rounding is allowed for.
    claims = (total, "9", passed, threshold, cell(at(row, "response", "cached")))
    return _Result(
        subject, int(float(cell(row.get("testIdx")) or 0)), int(float(repeat)) if repeat else None, checks, claims
    )


def _unanswered(asked: list[dict[str, Any]], error: str | None) -> list[dict[str, Any]]:
    """Results for the assertions of a test whose provider failed, so that nothing was judged."""
    return [
        {"metadata": {"assertionSet": each}, "componentResults": _unanswered(objects(each["assert"]), error)}
        if "assert" in each
        else {"assertion": each, "unanswered": f"There was no answer to judge: {error}"}
        for each in asked
    ]


def _checks(graded: list[dict[str, Any]], asked: list[dict[str, Any]], judge: Any) -> Iterator[_Check]:
    """A set's weight is shared among its members, in proportion to their own."""
    top = list(_without_copies(graded))
    for place, result in enumerate(top):
        declared = asked[place] if len(asked) == len(top) else {}
        assertion = at(result, "metadata", "assertionSet") or result.get("assertion") or declared
        weight = _weight(cell(at(assertion, "weight")))
        if at(result, "metadata", "assertionSet") or at(assertion, "type") == "assert-set":
            members = list(_checks(objects(result.get("componentResults")), [], judge))
            if (shared := sum(member.weight for member in members)) > 0:
                yield from (member._replace(weight=weight * member.weight / shared) for member in members)
                continue
        kind = cell(at(assertion, "type")) or "assertion"
        name = cell(at(assertion, "metric")) or " ".join(filter(None, (kind, cell(at(assertion, "value")))))
        reason = cell(result.get("reason"))
        invalid = cell(result.get("unanswered"))
        if at(result, "metadata", "graderError"):
            invalid = f"The judge failed: {reason}"
        elif weight < 0:
            invalid = f"Its weight is negative ({float(weight):g})"
        cells = (_judge(kind, at(assertion, "provider") or judge), cell(result.get("score")), invalid, reason)
        yield _Check(_short(name), weight, cells)


def _without_copies(graded: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """promptfoo lists a result's parts inside it, and then again straight after it."""
    place = 0
    while place < len(graded):
        result = graded[place]
        yield result
        place += 1
        if parts := objects(result.get("componentResults")):
            after = graded[place : place + len(parts)]
            same = [(each.get("score"), each.get("reason")) for each in (*parts, *after)]
            place += len(parts) if same[: len(parts)] == same[len(parts) :] and "score" in result else 0


@lru_cache(maxsize=1024)
def _weight(written: str | None) -> Fraction:
    return round(Fraction(repr(float(written or 1))), 9)


def _judge(kind: str, provider: Any) -> str | None:
    if not _MODEL_GRADED.search(kind):
        return "code"
    provider = at(provider, "text") or provider
    return label(at(provider, "id") if isinstance(provider, dict) else provider) if provider else None


@lru_cache(maxsize=4096)
def _short(name: str) -> str:
    name = label(name) or "unnamed"
    return name if len(name) <= 80 else name[:79] + "…"


def _distinct(names: Mapping[Any, str]) -> dict[Any, str]:
    """The same names, with a number after each that is already taken."""
    taken: Counter[str] = Counter()
    distinct = {}
    for key, name in names.items():
        unique = name
        while fold(unique) in taken:
            taken[fold(name)] += 1
            unique = f"{name} ({taken[fold(name)]})"
        taken[fold(unique)] = 1
        distinct[key] = unique
    return distinct


def _group_name(members: list[_Result], tests: Mapping[Hashable, str]) -> str:
    first, *more = dict.fromkeys(tests[result.subject[0][0]] for result in members)
    return f"{first} and {len(more):,} more" if more else first


def _rubric(name: str, result: _Result, source: str) -> Rubric:
    weights = {check.name: max(check.weight, Fraction()) for check in result.checks}
    # A third of a set's weight has no decimal form, so all the weights are scaled until each has one.
    factor = math.lcm(*((weight * 10**9).denominator for weight in weights.values()))
    criteria = [{"id": each, "weight": f"{weight * factor * 10**9}e-9"} for each, weight in weights.items()]
    return unit_rubric("promptfoo" if name == DEFAULT_NAMES["group"] else name, criteria, source)


def _notes(results: list[_Result], rubric: Rubric | None) -> Iterator[str]:
    def tests(found: Iterable[_Result]) -> str:
        return listed(dict.fromkeys(result.subject[0][1] for result in found), 5)

    if names := tests(result for result in results if not result.checks):
        yield f"left out {names}, with no assertions."
    if names := tests(result for result in results if any(check.weight < 0 for check in result.checks)):
        yield f"the total of {names} cannot be checked, because a weight is negative."
    if rubric:
        yield "the rubric's weights are used, and not those in the file."
    elif names := tests(each for each in results if each.checks and not any(check.weight for check in each.checks)):
        yield f"every weight in {names} is 0, so there is no total. promptfoo reports 0."
