"""What a suite is given, and what it gives back."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import sleep

from benchmarks.shapes import HERE, Dataset, Shape, dataset


class BenchmarkError(Exception):
    """A command failed, or two of them disagree, so their times mean nothing."""


@dataclass(frozen=True)
class Timing:
    #: Seconds.
    wall: float
    cpu: float | None = None
    #: Resident bytes, which include the pages of a mapped file.
    peak: float | None = None


@dataclass(frozen=True)
class Row:
    task: str
    ours: Timing
    peer_name: str = ""
    peer: Timing | None = None
    target: str = ""


@dataclass
class Bench:
    #: A folder that is deleted after the run.
    scratch: Path
    #: The size of the large input.
    judgements: int = Shape.judgements
    repeats: int = 3
    #: Whether a command is kept from the memory that the one before it has just given up.
    fresh_memory: bool = False
    _timed: dict[tuple[str, ...], Timing] = field(default_factory=dict)

    def data(self, shape: Shape | None = None) -> Dataset:
        """The large input, or one of another shape, scaled as `--judgements` asks."""
        shape = shape or Shape()
        return dataset(replace(shape, judgements=shape.judgements * self.judgements // Shape.judgements))

    def time(self, *command: str | Path, before: Callable[[], object] | None = None, fine: int = 0) -> Timing:
        """The fastest of a few runs, each after a call to `before`. An exit status above `fine` is an error.

        A command that was already timed in this run is not run again.
        """
        words = tuple(map(str, command))
        if words not in self._timed:
            print("timing", *words[1:], file=sys.stderr)
            timings: list[Timing] = []
            for _ in range(self.repeats):
                if before:
                    before()
                with _without_used_memory() if self.fresh_memory else nullcontext():
                    timings.append(_once(words, fine))
            self._timed[words] = min(timings, key=lambda timing: timing.wall)
        return self._timed[words]

    def crossfoot(self, *arguments: str | Path, before: Callable[[], object] | None = None) -> Timing:
        fine = 1 if arguments[0] == "audit" else 0
        return self.time(sys.executable, HERE.parent / "crossfoot.py", *arguments, before=before, fine=fine)

    def python(self, module: str, *arguments: str | Path) -> Timing:
        return self.time(sys.executable, "-m", module, *arguments)

    def store_of(self, data: Dataset) -> Path:
        """A store that holds that input and nothing else."""
        self.load(data)
        return self._store_path(data)

    def load(self, data: Dataset) -> Timing:
        path = self._store_path(data)
        return self.crossfoot("load", *data.arguments, "--db", path, before=lambda: path.unlink(missing_ok=True))

    def _store_path(self, data: Dataset) -> Path:
        return self.scratch / f"{data.folder.name}.db"


@contextmanager
def _without_used_memory() -> Iterator[None]:
    """A virtual machine's host may take free memory back within seconds, and be slow to hand it out again.

    A small command that is repeated never pays for that, and a large one always does. So this waits for the host, and
    then holds what it has left.
    """
    sleep(3)
    held = b"x" * 2**31
    yield
    del held


def _once(command: tuple[str, ...], fine: int) -> Timing:
    stopwatch = [sys.executable, "-I", "-S", str(HERE / "stopwatch.py"), *command]
    done = subprocess.run(stopwatch, capture_output=True, text=True, cwd=HERE.parent)
    # Python exits 1 on a crash, as an audit does on a finding.
    if done.returncode or "Traceback" in done.stderr or not 0 <= int(done.stdout.split()[0]) <= fine:
        raise BenchmarkError(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return Timing(*map(float, done.stdout.split()[1:]))
