"""Time Crossfoot beside its peers, in one run, and print one Markdown table.

    python -m benchmarks                                  every suite
    python -m benchmarks commands --judgements 100000     one suite, on a tenth of the data
    python -m benchmarks --write                          also put the table in docs/speed.md

To add a suite, put a module in `benchmarks/suites/` with a function `rows`. It is found by its file name:

    def rows(bench: Bench) -> Iterator[Row]:
        data = bench.data()  # .judgements, .subjects, .rubric, .arguments; generated once, under benchmarks/data/
        ours = bench.crossfoot("verify", "--db", bench.store_of(data))
        yield Row("`verify`", ours, "`load`", bench.load(data), target="1x")

`Bench`, `Row` and `Timing` are in `benchmarks.harness`. `bench.python(module, ...)` times a peer's script, which
belongs in `benchmarks/peers/`, and `bench.time(...)` any command. For work that is not a whole process, such as a
click, measure it yourself and give `Timing(seconds)`. Write files under `bench.scratch`, and raise `BenchmarkError`
when two sides disagree.
"""

import argparse
import compileall
import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from benchmarks import suites, table
from benchmarks.harness import Bench, BenchmarkError, Row
from benchmarks.shapes import HERE, Shape

PAGE = HERE.parent / "docs" / "speed.md"


def parse() -> argparse.Namespace:
    known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", default=known, metavar="SUITE", help=f"any of {', '.join(known)}")
    parser.add_argument("--judgements", type=int, default=Shape.judgements, help="the size of the large input")
    parser.add_argument("--repeats", type=int, default=3, help="how often to run each command")
    parser.add_argument("--write", action="store_true", help="put the table in docs/speed.md")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(known):
        parser.error(f"no suite named {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    if args.judgements < 100 or args.repeats < 1:
        parser.error("give at least 100 judgements and 1 repeat")
    return args


def main() -> int:
    args = parse()
    if args.write:
        table.around_table(PAGE)  # A page without its markers is refused before the long part.
    # An install compiles the modules, and the peers' libraries come compiled.
    for package in ("cli", "discovery", "judges", "scoring", "store", "ui"):
        compileall.compile_dir(HERE.parent / package, quiet=1)
    rows: list[Row] = []
    with tempfile.TemporaryDirectory(prefix="crossfoot-benchmark-") as scratch:
        bench = Bench(Path(scratch), args.judgements, args.repeats)
        try:
            for name in args.suites:
                rows.extend(importlib.import_module(f"benchmarks.suites.{name}").rows(bench))
        finally:
            # When a suite fails, the rows before it are still worth seeing.
            text = table.markdown(rows, bench)
            print(text, end="")
    if args.write:
        PAGE.write_text(text.join(table.around_table(PAGE)), encoding="utf-8")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchmarkError as error:
        sys.exit(str(error))
