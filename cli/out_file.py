"""Writing an --out file: whole, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from scoring.errors import InputError


def check(out: Path, *inputs: str | Path | None) -> None:
    """Refuse it before the work is done, if `replace` could not write it or it is one of the inputs."""
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out {out} must name a file, in a folder that exists.")
    if out.exists() and any(Path(file).exists() and out.samefile(file) for file in inputs if file):
        raise InputError(f"--out would overwrite {out}, which is an input. Choose another name.")
    needed = [out] if _is_stream(out) else [out, out.resolve().parent]
    if not all(os.access(path, os.W_OK) for path in needed if path.exists()):
        raise InputError(f"{out} is read-only, or its folder is. Choose another place with --out.")


def replace(out: Path, content: bytes) -> None:
    """An earlier file stays whole until the new one is, and hands on its permissions."""
    with _explained(out), ExitStack() as undo:
        if _is_stream(out):
            out.write_bytes(content)
            return
        target = out.resolve()
        staged = target.with_name(f".crossfoot-{os.urandom(8).hex()}")
        _write_new(staged, content, undo)
        if target.exists():
            shutil.copymode(target, staged)
        staged.replace(target)


def create(files: dict[Path, bytes], secret: Path | None = None) -> None:
    """All of the files or none, and never over another. Only its owner can read the `secret` one."""
    with ExitStack() as undo:
        for path, content in files.items():
            with _explained(path):
                _write_new(path, content, undo, 0o600 if path == secret else 0o666)
        undo.pop_all()


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, or a named pipe."""
    return path.exists() and not path.is_file()


def _write_new(path: Path, content: bytes, undo: ExitStack, mode: int = 0o666) -> None:
    with open(path, "xb", opener=partial(os.open, mode=mode)) as file:
        undo.callback(path.unlink, missing_ok=True)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except FileExistsError:
        raise InputError(f"{path} exists, and is never written over. Choose another name with --out.") from None
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror}. Nothing was changed. "
            "Put that right, or choose another place with --out."
        ) from None
