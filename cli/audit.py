"""`crossfoot audit`"""

import argparse
import json
from pathlib import Path

from cli import input_options
from cli.terminal import progress, remark, say


def arguments(parser: argparse.ArgumentParser) -> None:
    input_options.add(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="write the tables that rebuild every number")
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
            from store.exports import TABLES, csv_bytes

            step("Writing")
            args.out.mkdir(parents=True, exist_ok=True)
            for name, table in TABLES.items():
                (args.out / f"{name}.csv").write_bytes(csv_bytes(table(result)))
    for note in inputs.notes:
        remark(note)
    for line in lines:
        say(line)
    failing = {"error": ERRORS, "warning": KIND_TITLES, "never": {}}[args.fail_on]
    return int(any(kind in failing for kind in result.finding_counts))
