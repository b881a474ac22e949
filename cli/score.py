"""`crossfoot score`"""

import argparse
import signal
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from cli import input_options, quick_start, store_option
from cli.interrupts import first_ctrl_c
from cli.terminal import complain, progress, remark, say
from scoring.errors import InputError

if TYPE_CHECKING:
    from judges.asking import Asker
    from judges.plan import Plan

_MOST_CONCURRENCY = 256
_MOST_HASHES = 10


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rubric", required=True, metavar="R", help="a rubric file, or tender or supplier-match")
    parser.add_argument("--subjects", required=True, metavar="F", help="the bids or suppliers, with their texts")
    parser.add_argument(
        "--judge",
        required=True,
        action="extend",
        nargs="+",
        metavar="SPEC",
        help="bedrock:MODEL, openai:MODEL, or a name from your judges.toml",
    )
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="how many runs to make (default: 1)")
    parser.add_argument("--charter", type=Path, metavar="F", help="a text file that says what the project needs")
    parser.add_argument("--group", metavar="NAME", help="the group to score, or a name for subjects that have none")
    parser.add_argument(
        "--concurrency",
        type=int,
        metavar="N",
        help="calls to each judge at a time (default: 16, or fewer for a slow server of your own)",
    )
    input_options.add_reading(parser)
    store_option.add(parser)


def run(args: argparse.Namespace) -> int:
    quick_start.import_sqlite_utils()
    from discovery.outages import Cancelled
    from judges import outcome, runner
    from scoring.summary import counted

    plan, path = _plan(args), store_option.path(args)
    with runner.taken_up(path, plan, args.concurrency) as job, first_ctrl_c(partial(_wind_down, job.asker)):
        kept = plan.size - len(job.missing)
        remark(f"{outcome.calls(plan)}." + (f" Replies kept from before: {kept:,}." if kept else ""))
        try:
            with progress("Asking") as step:
                loaded = job.finish(lambda answered: step(_how_far(answered, plan.size, job.asker.trouble)))
        except Cancelled:
            complain("Stopped. The replies so far are kept, and the same command finishes the job.")
            return 128 + signal.SIGINT
    say(f"Stored {counted(plan.repeats, 'run')} in {path} as load {loaded.load.id}.")
    for line in (outcome.answers(loaded.audit), *outcome.invalid_reasons(loaded.audit)):
        say(line)
    for group, sha256 in plan.bids.items() if len(plan.bids) <= _MOST_HASHES else ():
        say(f"The set of subjects in {group!r} has the hash {sha256}")
    return 0


def _wind_down(asker: "Asker") -> None:
    asker.cancel()
    remark("Waiting for the calls that are under way. Press Ctrl-C again to drop them.")


def _how_far(answered: int, calls: int, trouble: str | None) -> str:
    return f"{trouble} Trying again" if trouble else f"Answered {answered:,} of {calls:,}"


def _plan(args: argparse.Namespace) -> "Plan":
    from discovery.suppliers import read_charter
    from judges.plan import make_plan
    from judges.settings import find_judge
    from store.reading import read_subjects
    from store.rubric_files import read_rubric

    if args.concurrency is not None and not 1 <= args.concurrency <= _MOST_CONCURRENCY:
        raise InputError(f"--concurrency takes a number from 1 to {_MOST_CONCURRENCY}.")
    judges = [find_judge(spec) for spec in args.judge]
    rubric = read_rubric(args.rubric)
    table = read_subjects(args.subjects, rubric, input_options.options(args))
    charter = read_charter(args.charter, args.encoding) if args.charter else None
    if charter is not None and not charter.strip():
        raise InputError(f"The charter {args.charter} is empty. Say in it what the project needs.")
    plan = make_plan(PurePath(table.name).name, rubric, table.frame, judges, args.repeats, charter, args.group)
    for note in filter(None, (*table.notes, plan.warning)):
        remark(note)
    return plan
