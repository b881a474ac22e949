"""`crossfoot load`"""

import argparse
from dataclasses import replace

from cli import input_options, quick_start, store_option
from cli.terminal import progress, remark, say


def arguments(parser: argparse.ArgumentParser) -> None:
    input_options.add(parser)
    parser.add_argument("--name", help="what the app calls this load (default: the file's name)")
    store_option.add(parser)


def run(args: argparse.Namespace) -> int:
    quick_start.import_sqlite_utils()
    from scoring.summary import answer, counted
    from store import database, loads

    path = store_option.path(args)
    database.version(path)
    with progress("Reading") as step:
        inputs = input_options.read(args)
        loaded = loads.load(path, replace(inputs, name=args.name or inputs.name), step)
    for note in inputs.notes:
        remark(note)
    if loaded.is_new:
        say(f"Stored {counted(loaded.load.judgements, 'judgement')} in {path} as load {loaded.load.id}.")
    else:
        say(f"The same content is already in {path}, as load {loaded.load.id}. Nothing was added.")
    for old, new in loaded.renamed.items():
        say(f"The run name {old!r} was taken, so this one is {new!r}.")
    say(answer(loaded.audit))
    return 0
