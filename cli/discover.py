"""`crossfoot discover`"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cli import input_options, out_file, terminal
from cli.interrupts import first_ctrl_c
from discovery.embedders import EMBEDDERS, TOP, default_embedder
from scoring.errors import InputError

if TYPE_CHECKING:
    import polars as pl


def arguments(parser: argparse.ArgumentParser) -> None:
    defaults = ", ".join(f"{embedder.threshold} for {name}" for name, embedder in EMBEDDERS.items())
    parser.add_argument("--charter", required=True, type=Path, metavar="F", help="what the project needs, as text")
    parser.add_argument("--history", metavar="F", help="your past suppliers, with columns supplier and description")
    parser.add_argument("--network", metavar="F", help="a reference network, with the same columns")
    parser.add_argument("--web", action="store_true", help="also send the charter to Amazon Nova to search the web")
    parser.add_argument("--embedder", choices=EMBEDDERS, help="default: local (MiniLM) if it is installed, else titan")
    parser.add_argument("--threshold", type=float, metavar="X", help=f"the least similarity; default: {defaults}")
    parser.add_argument("--top", type=int, default=TOP, metavar="N", help=f"the most candidates; default: {TOP}")
    parser.add_argument("--out", required=True, type=Path, metavar="SUBJECTS.csv", help="the file to write")
    input_options.add_reading(parser)


def run(args: argparse.Namespace) -> int:
    embedder = EMBEDDERS[args.embedder] if args.embedder else default_embedder()
    threshold = embedder.threshold if args.threshold is None else args.threshold
    _check(args, threshold)

    from discovery.candidates import subjects_csv
    from discovery.search import search
    from discovery.suppliers import read_charter, read_suppliers

    options = input_options.options(args)
    given = {"history": args.history, "network": args.network}
    with terminal.progress("Reading") as step, first_ctrl_c(_interrupt):
        charter = read_charter(args.charter, options.encoding)
        files = [read_suppliers(file, source, options) for source, file in given.items() if file is not None]
        found = search(charter, files, embedder, args.web, args.top, step)
    for note in (f"New texts embedded with {embedder.label}: {found.embedded:,}.", *found.notes):
        terminal.remark(note)
    candidates = found.candidates(threshold, args.top)
    # Also when there are none, so that an earlier search's candidates are not scored by mistake.
    out_file.replace(args.out, subjects_csv(candidates))
    terminal.say(found.summary(threshold, args.top))
    if candidates.is_empty():
        terminal.say(f"Wrote {args.out}, with no candidates.")
    else:
        _list(candidates)
        terminal.say(f"Wrote {args.out}. Position and similarity are retrieval, not scores.")
    return 0


def _interrupt() -> None:
    raise KeyboardInterrupt


def _check(args: argparse.Namespace, threshold: float) -> None:
    """What can be refused before anything is embedded or paid for."""
    if not -1 <= threshold <= 1:
        raise InputError(f"--threshold {threshold:g} is not a cosine. Give a number from -1 to 1, such as 0.3.")
    if args.top < 1:
        raise InputError(f"--top {args.top} leaves no candidates. Give 1 or more.")
    out_file.check(args.out, args.charter, args.history, args.network)


def _list(candidates: "pl.DataFrame") -> None:
    terminal.say()
    terminal.say(f"{'Position':>8}  {'Similarity':>10}  {'Source':<19}  Supplier")
    for row in candidates.iter_rows(named=True):
        terminal.say(f"{row['position']:>8}  {row['similarity']:>10.3f}  {row['source']:<19}  {row['subject']}")
        for label, items in (("similar name, not merged", row["similar_names"]), ("cited", row["citations"])):
            for item in items:
                terminal.say(f"{'':<45}{label}: {item}")
    terminal.say()
