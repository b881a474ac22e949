"""`crossfoot audit`"""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from cli import input_options
from cli.terminal import progress, remark, say

if TYPE_CHECKING:
    from scoring.results import Audit
    from store.inputs import Inputs


def arguments(parser: argparse.ArgumentParser) -> None:
    input_options.add(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="write a pack that rebuilds every number")
    parser.add_argument("--json", action="store_true", help="print the counts as JSON instead of the report")
    parser.add_argument(
        "--fail-on",
        choices=["error", "warning", "never"],
        default="error",
        help="the least grave finding that makes the exit status 1 (default: error)",
    )


def run(args: argparse.Namespace) -> int:
    from cli.report import report
    from scoring.audit import audit
    from scoring.findings import ERRORS, KIND_TITLES

    with progress("Reading") as step:
        inputs = input_options.read(args, words=args.out is not None)
        step("Auditing")
        result = audit(inputs.records)
        counts = {"scorecards": result.scorecards.height, **result.status_counts, "findings": result.finding_counts}
        lines = [json.dumps(counts)] if args.json else list(report(result))
        if args.out:
            step("Writing")
            digest = _write_pack(inputs, result, args)
    for note in inputs.notes:
        remark(note)
    for line in lines:
        say(line)
    if args.out:
        (remark if args.json else say)(f"Wrote {args.out}. Digest: {digest}")
    failing = {"error": ERRORS, "warning": KIND_TITLES, "never": {}}[args.fail_on]
    return int(any(kind in failing for kind in result.finding_counts))


def _write_pack(inputs: "Inputs", result: "Audit", args: argparse.Namespace) -> str:
    from store.packs import shelf, writing

    given = [file.content for file in inputs.sources if isinstance(file.content, Path)]
    rubric = [Path(args.rubric)] if args.rubric else []
    return writing.write(shelf.of_inputs(inputs, result), args.out, inputs=[*given, *rubric]).digest
