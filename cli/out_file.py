"""An --out file that replaces an earlier one."""

from pathlib import Path

from scoring.errors import InputError


def check(out: Path, *inputs: str | Path | None) -> None:
    """Refuse it before the work is done, if it could not be written or would replace one of the inputs."""
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out {out} must name a file, in a folder that exists.")
    if out.exists() and any(Path(file).exists() and out.samefile(file) for file in inputs if file):
        raise InputError(f"--out would overwrite {out}, which is an input. Choose another name.")
