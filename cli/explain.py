"""`crossfoot explain`"""

import argparse
import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cli import input_options, out_file, quick_start, store_option
from cli.terminal import progress, remark, say
from scoring.errors import InputError

if TYPE_CHECKING:
    from scoring.explain.result import Explanation
    from store.questions import Question

_MOST_MISFITS = 50


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="parts and reported totals, long or wide")
    parser.add_argument("--criteria", metavar="A,B,C", help="the parts (default for a long file: all its criteria)")
    parser.add_argument("--scale", metavar="LOW,HIGH", help="the parts' scale, such as 1,5 (default: inferred)")
    parser.add_argument("--rubric", metavar="R", help="the stated rubric, in place of --criteria and --scale")
    parser.add_argument("--subjects", metavar="F", help="prices, texts or list positions, as for an audit")
    input_options.add_reading(parser)
    parser.add_argument("--load", type=int, metavar="N", help="a stored load, in place of a file")
    store_option.add(parser)
    parser.add_argument("--out", type=Path, metavar="RUBRIC.toml", help="write the rubric, if one is found")
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON instead of the report")


def run(args: argparse.Namespace) -> int:
    if args.out:
        out_file.check(args.out, args.file, args.rubric, args.subjects, store_option.path(args))
    quick_start.import_sqlite_utils()
    from scoring.explain.verdict import explain
    from store.questions import by_rubric
    from store.rubric_files import rubric_to_toml

    with progress("Reading") as step:
        question, *others = by_rubric(_question(args))
        step("Fitting")
        result = explain(question.inputs.records, question.known)
        lines = [json.dumps(result.document())] if args.json else list(_report(result))
    for note in question.inputs.notes:
        remark(note)
    if others and result.stated:
        elsewhere = "The Explain page offers each rubric of a stored load."
        remark(f"There are {len(others) + 1} rubrics. This is {result.stated.name!r}. {elsewhere}")
    if args.out and result.rubric:
        out_file.replace(args.out, rubric_to_toml(result.rubric).encode())
        remark(f"Wrote the rubric to {args.out}.")
    elif args.out:
        remark(f"No formula was found, so {args.out} was not written.")
    for line in lines:
        say(line)
    return 0


def _question(args: argparse.Namespace) -> "Question":
    from store import questions
    from store.rubric_files import read_rubric

    if (args.file is None) == (args.load is None):
        raise InputError("Give either a FILE or --load N.")
    if args.load is not None:
        from store import database

        if args.criteria or args.scale or args.rubric or args.subjects or args.map:
            raise InputError("A stored load has its own rubric and columns. Give --load without those options.")
        with database.reading(store_option.path(args)) as db:
            return questions.from_load(db, args.load)
    if args.rubric and (args.criteria or args.scale):
        raise InputError("A rubric has its own criteria and scale. Give --rubric without --criteria and --scale.")
    names = next(csv.reader([" ".join((args.criteria or "").splitlines())], skipinitialspace=True), [])
    return questions.from_file(
        args.file,
        [name.strip() for name in names if name.strip()],
        input_options.options(args),
        questions.read_scale(args.scale or ""),
        read_rubric(args.rubric) if args.rubric else None,
        args.subjects,
    )


def _report(result: "Explanation") -> Iterator[str]:
    from scoring.explain.wording import percent, total_text
    from scoring.summary import cause_title, place_text

    yield f"{result.verdict}: {result.sentence}"
    if result.evidence:
        yield from ("", *(f"  {sentence}" for sentence in result.evidence))
    if result.verdict == "found":
        yield from ("", "Weights, and the range that the totals allow")
        for row in result.weights.iter_rows(named=True):
            allowed = f"{percent(row['least'])} to {percent(row['greatest'])}"
            stated = "" if row["stated"] is None else f" (stated: {percent(row['stated'])})"
            yield f"  {percent(row['weight']):>7}  {allowed:<18}  {row['title']}{stated}"
    if not result.names_misfits:
        return
    misfits, most = result.misfits, _MOST_MISFITS if result.verdict == "found" else 10
    yield from ("", f"Rows that {'do not follow it' if result.verdict == 'found' else 'the best fit misses'}")
    for row in misfits.head(most).iter_rows(named=True):
        computed = "nothing" if row["computed"] is None else total_text(row["computed"])
        cause = "" if row["cause"] == "unexplained" else f" ({cause_title(row['cause']).lower()})"
        yield f"  {place_text(row)}: reported {total_text(row['reported'])}, computed {computed}{cause}"
    if misfits.height > most:
        yield f"  and {misfits.height - most:,} more" + (", which --json lists" if result.verdict == "found" else "")
