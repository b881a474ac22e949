"""The sizes and shapes of the synthetic tenders, and where each is cached."""

import hashlib
import json
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Shape:
    #: Rounded up to whole subjects. One further subject in 40 is ineligible, and has no judgements.
    judgements: int = 1_000_000
    judges: int = 3
    runs: int = 3
    #: Judged criteria. Price is one more.
    criteria: int = 4
    group_size: int = 20
    #: The share of subjects that write in French, Russian or Japanese.
    non_ascii: float = 0.03
    #: The share of reported totals that are wrong. Reported ranks follow the reported totals.
    wrong: float = 0.03
    seed: int = 1


UNUSUAL = {
    "one group of 200,000 subjects": Shape(780_000, judges=2, runs=1, criteria=2, group_size=200_000),
    "100,000 groups of two": Shape(780_000, judges=2, runs=1, criteria=2, group_size=2),
    "500 criteria": Shape(criteria=499, runs=1),
    "100 runs": Shape(runs=100),
    "mostly non-ASCII text": Shape(non_ascii=0.9),
    "every row a mismatch": Shape(wrong=1.0),
}


@dataclass(frozen=True)
class Dataset:
    folder: Path

    @property
    def judgements(self) -> Path:
        return self.folder / "judgements.csv"

    @property
    def subjects(self) -> Path:
        return self.folder / "subjects.csv"

    @property
    def rubric(self) -> Path:
        return self.folder / "rubric.toml"

    @property
    def arguments(self) -> list[str | Path]:
        """What follows `crossfoot audit` or `crossfoot load`."""
        return [self.judgements, "--rubric", self.rubric, "--subjects", self.subjects]


def dataset(shape: Shape) -> Dataset:
    """The files of that shape, generated on first use. Delete `benchmarks/data` after changing the generator."""
    settings = json.dumps(asdict(shape))
    folder = HERE / "data" / f"{shape.judgements}-{hashlib.sha256(settings.encode()).hexdigest()[:8]}"
    if not folder.exists():
        # A process of its own gives its memory back before anything is timed.
        subprocess.run([sys.executable, "-m", "benchmarks.generate", settings, folder], check=True, cwd=HERE.parent)
    return Dataset(folder)
