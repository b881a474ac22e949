"""The options that say which files to read, and how. Every command that reads a user's tables shares them."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from scoring.errors import InputError
from store.readers.options import ReadOptions

if TYPE_CHECKING:
    from store.inputs import Inputs


def add(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="recorded scores: CSV, TSV, JSON Lines, Parquet, xlsx, or output of promptfoo, Inspect or Langfuse; "
        "also a folder or an s3:// address",
    )
    parser.add_argument("--rubric", metavar="R", help="a TOML or JSON rubric, or a preset: tender, supplier-match")
    parser.add_argument("--subjects", metavar="F", help="prices and texts, where the rubric needs them")
    parser.add_argument(
        "--subjects-sheet", metavar="NAME", help="the sheet to read, if the subjects file is a workbook"
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """The options about a table's form, for a command that names its own files."""
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="ROLE=COLUMN",
        help="the column for a role or criterion, as in reported_total=Overall; subject=a+b joins two columns",
    )
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook to read")
    parser.add_argument("--encoding", metavar="NAME", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    parser.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark, where 1,234 could be either")


def options(args: argparse.Namespace) -> ReadOptions:
    mapping: dict[str, str] = {}
    for pair in args.map:
        role, equals, column = (part.strip() for part in pair.partition("="))
        if not role or not equals:
            raise InputError(f"--map {pair!r}: write ROLE=COLUMN, as in --map reported_total=Overall.")
        if mapping.setdefault(role, column) != column:
            raise InputError(f"--map gives two columns for {role}. Keep one, or join them as {role}=a+b.")
    return ReadOptions(mapping, args.sheet, args.encoding, args.decimal)


def read(args: argparse.Namespace, words: bool = True) -> "Inputs":
    """Without `words`, the judges' reasons and missing-evidence notes are not kept."""
    from store.reading import read_inputs
    from store.rubric_files import read_rubric

    rubric = read_rubric(args.rubric) if args.rubric else None
    return read_inputs(
        args.files, rubric, args.subjects, replace(options(args), subjects_sheet=args.subjects_sheet), words
    )
