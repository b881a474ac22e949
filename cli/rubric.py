"""`crossfoot rubric`"""

import argparse

from cli.terminal import say


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rubric", metavar="R", help="a TOML or JSON rubric, or a preset: tender, supplier-match")


def run(args: argparse.Namespace) -> int:
    from scoring.rubric import shortest
    from store.rubric_files import read_rubric

    rubric = read_rubric(args.rubric)
    say(f"The rubric {rubric.name!r} is valid.")
    whole = sum(criterion.stated_weight for criterion in rubric.criteria)
    for criterion in rubric.criteria:
        low, high = map(shortest, rubric.scale_of(criterion))
        source = "computed from the price" if criterion.kind == "price" else f"judged from {low} to {high}"
        hidden = "" if criterion.shown else ", not shown"
        say(f"  {criterion.stated_weight / whole:>7.2%}  {criterion.id} ({source}{hidden})")
    say(f"SHA-256: {rubric.sha256}")
    return 0
