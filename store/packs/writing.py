"""Putting a pack on disk, whole or not at all, and never over anything but an earlier pack."""

import zipfile
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from scoring.errors import InputError
from store.packs import contents, manifest
from store.packs.contents import Pack
from store.packs.manifest import Format, Manifest


def write(pack: Pack, out: Path, format: Format = "csv", inputs: Collection[Path] = ()) -> Manifest:
    """To a folder, or to a zip if `out` is named like one. `inputs` are spared even if an earlier pack holds them."""
    as_zip = out.suffix.lower() == ".zip" and not out.is_dir()
    folder = out.parent if as_zip else out
    try:
        old = _earlier_zip(out) if as_zip else _earlier_files(out)
        new = [out.name] if as_zip else [*contents.files(pack, format), manifest.NAME]
        _refuse_losses(folder, old, new, inputs)
        with _made(folder), TemporaryDirectory(prefix=".crossfoot-", dir=folder) as scratch:
            staged = Path(scratch, "new")
            if as_zip:
                with _created(staged / out.name) as file:
                    written = write_zip(pack, file, format)
            else:
                written = _write_folder(pack, staged, format)
            _swap(folder, old, new, Path(scratch))
    except OSError as error:
        raise InputError(
            f"{out} could not be written: {error.strerror or error}. Nothing was changed. "
            "Put that right, or choose another place with --out."
        ) from None
    return written


def write_zip(pack: Pack, file: IO[bytes], format: Format = "csv") -> Manifest:
    # An entry that is opened by its name gets a fixed date, so the same pack gives the same zip.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        hashes = {}
        for path, pieces in contents.files(pack, format).items():
            with archive.open(path, "w", force_zip64=True) as entry:
                hashes[path] = contents.sha256_of(pieces(), entry.write)
        written = contents.manifest_of(pack, format, hashes)
        with archive.open(manifest.NAME, "w") as entry:
            entry.write(written.content)
    return written


def _write_folder(pack: Pack, folder: Path, format: Format) -> Manifest:
    files = contents.files(pack, format)

    def put(path: str) -> str:
        with _created(folder / path) as file:
            return contents.sha256_of(files[path](), file.write)

    # The sources come through the store's connection, which is bound to this thread.
    derived = [path for path in files if path not in pack.sources]
    with ThreadPoolExecutor(2) as pool:
        made = pool.map(put, derived)
        hashes = {path: put(path) for path in pack.sources} | dict(zip(derived, made, strict=True))
    written = contents.manifest_of(pack, format, hashes)
    (folder / manifest.NAME).write_bytes(written.content)
    return written


def _created(path: Path) -> IO[bytes]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("xb")


def _earlier_files(folder: Path) -> list[str]:
    """The files of the pack that is in this folder, with its manifest first."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder, or a name that ends in .zip.")
    with suppress(InputError, FileNotFoundError, IsADirectoryError):
        listed = manifest.parse((folder / manifest.NAME).read_bytes(), str(folder)).files
        return [path for path in dict.fromkeys([manifest.NAME, *listed]) if (folder / path).is_file()]
    return []


def _earlier_zip(path: Path) -> list[str]:
    with suppress(InputError, FileNotFoundError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        with archive.open(manifest.NAME) as entry:
            listed = manifest.parse(entry.read(manifest.MOST_BYTES), str(path)).files
        if set(archive.namelist()) <= {manifest.NAME, *listed}:
            return [path.name]
    return []


def _refuse_losses(folder: Path, old: list[str], new: list[str], inputs: Collection[Path]) -> None:
    def refuse(path: Path, what: str) -> InputError:
        return InputError(f"{path} is {what}, and the pack would replace it. Choose another place with --out.")

    for name in {path.partition("/")[0] for path in (*old, *new) if "/" in path}:
        if (folder / name).is_symlink() or (folder / name).is_file():
            raise refuse(folder / name, "not part of an earlier pack")
    spared, ours = {path.resolve() for path in inputs}, set(old)
    for name in (*old, *new):
        path = folder / name
        if path.resolve() in spared:
            raise refuse(path, "one of the inputs")
        if name not in ours and (path.exists() or path.is_symlink()):
            raise refuse(path, "not part of an earlier pack")


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """The folder, which is gone again after a failure if it was not there before."""
    with ExitStack() as undo:
        for each in reversed([folder, *folder.parents]):
            if not each.exists():
                each.mkdir()
                undo.callback(_remove_if_empty, each)
        yield
        undo.pop_all()


def _swap(folder: Path, old: list[str], new: list[str], scratch: Path) -> None:
    """Move the old files out and the new ones in, with the manifest last, or else put everything back."""
    moves = [(folder / path, scratch / "old" / path) for path in old]
    moves += [(scratch / "new" / path, folder / path) for path in new]
    with ExitStack() as undo:
        for source, target in moves:
            if not target.parent.exists():
                undo.callback(_remove_if_empty, target.parent)
                target.parent.mkdir(parents=True)
            undo.callback(_move_back, source, target)
            source.rename(target)
        undo.pop_all()
    for emptied in {source.parent for source, _ in moves[: len(old)]} - {folder}:
        _remove_if_empty(emptied)


def _move_back(source: Path, target: Path) -> None:
    if not source.exists():
        target.rename(source)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
