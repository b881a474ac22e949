"""The synthetic samples in `recorded_runs/`, read as any user's files are."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scoring.presets import PRESETS
from store.inputs import Inputs, SourceFile
from store.reading import read_inputs
from store.rubric_files import read_rubric

FOLDER = Path(__file__).resolve().parent.parent / "recorded_runs"


def sample_inputs() -> Iterator[Inputs]:
    """One for each load that `samples.toml` lists, in its order."""
    for sample in tomllib.loads((FOLDER / "samples.toml").read_text(encoding="utf-8"))["samples"]:
        rubric = read_rubric(sample["rubric"] if sample["rubric"] in PRESETS else str(FOLDER / sample["rubric"]))
        # They go by their own names, and not by wherever Crossfoot is installed.
        subjects, *files = (SourceFile(name, FOLDER / name) for name in (sample["subjects"], *sample["files"]))
        yield replace(read_inputs(files, rubric, subjects), name=sample["name"])
