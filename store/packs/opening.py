"""Opening a pack that came from anywhere. Nothing outside it is read or written."""

import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO

from scoring import limits
from scoring.errors import InputError
from store.inputs import SourceFile
from store.packs import manifest
from store.packs.manifest import Manifest, Role, points_outside
from store.readers.sources import check_size

_MOST_ENTRIES = 200_000
#: What file managers leave in a folder or a zip.
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", "__MACOSX")


@dataclass(frozen=True)
class Opened:
    folder: Path
    manifest: Manifest
    #: The manifest's bytes as they were found.
    content: bytes
    #: Files that the manifest does not list.
    unlisted: list[str]
    is_zip: bool = False
    is_upload: bool = False

    def source(self, name: str, path: str, role: Role = "judgements") -> SourceFile:
        """The readers hold bytes to the browser's limit, and a path to the command line's."""
        return SourceFile(name, (self.folder / path).read_bytes() if self.is_upload else self.folder / path, role)


@contextmanager
def opened(pack: Path | IO[bytes], name: str) -> Iterator[Opened]:
    """A folder as it is, or a zip unpacked to a temporary one. A stream is an upload, and has that limit."""
    if isinstance(pack, Path) and pack.is_dir():
        yield _folder(pack, name)
    elif isinstance(pack, Path) and not pack.is_file():
        raise InputError(f"There is no pack at {name}. Give the folder or the zip that an export wrote.")
    else:
        with TemporaryDirectory(prefix="crossfoot-") as scratch:
            try:
                with zipfile.ZipFile(pack) as archive:
                    limit = limits.FILE_BYTES if isinstance(pack, Path) else limits.UPLOAD_BYTES
                    unpacked = _unpack(archive, Path(scratch), name, limit)
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
                raise InputError(f"{name} is not a whole zip: it is cut short or damaged. Ask for it again.") from None
            except OSError as error:
                raise InputError(
                    f"{name} cannot be unpacked: {error.strerror}. "
                    "Check that it is whole, and that the temporary folder has room."
                ) from None
            yield replace(unpacked, is_upload=not isinstance(pack, Path))


def _not_a_pack(name: str) -> InputError:
    return InputError(f"{name} is not a pack: it has no {manifest.NAME}. Give the folder or zip that an export wrote.")


def _is_litter(path: str) -> bool:
    return any(part in _LITTER for part in path.split("/"))


def _folder(folder: Path, name: str) -> Opened:
    def inside(path: str) -> Path:
        file = folder / path
        if not file.resolve().is_relative_to(folder.resolve()) or (file.exists() and not file.is_file()):
            raise points_outside(name, path)
        return file

    if not inside(manifest.NAME).exists():
        raise _not_a_pack(name)
    with inside(manifest.NAME).open("rb") as file:
        content = file.read(manifest.MOST_BYTES)
    listed = manifest.parse(content, name)
    for path in listed.files:
        inside(path)
    present = [each for place in ("", *manifest.FOLDERS) for each in (folder / place).glob("*")]
    paths = {each.relative_to(folder).as_posix() for each in present} - {manifest.NAME, *manifest.FOLDERS}
    return Opened(folder, listed, content, sorted(path for path in paths - set(listed.files) if not _is_litter(path)))


def _unpack(archive: zipfile.ZipFile, folder: Path, name: str, limit: int) -> Opened:
    entries = _entries(archive, name)
    # No entry is read past the size that it declares.
    check_size(sum(entry.file_size for entry in entries.values()), limit, f"{name}, unpacked,")
    # A pack's folder that was zipped by hand has its own name before every path.
    top = min((path for path in entries if path.rpartition("/")[2] == manifest.NAME), key=len, default=None)
    if top is None:
        raise _not_a_pack(name)
    with archive.open(entries.pop(top)) as entry:
        content = entry.read(manifest.MOST_BYTES)
    listed = manifest.parse(content, name)
    for path in listed.files:
        if info := entries.pop(top.removesuffix(manifest.NAME) + path, None):
            (folder / path).parent.mkdir(exist_ok=True)
            with archive.open(info) as entry, (folder / path).open("xb") as file:
                shutil.copyfileobj(entry, file, 2**20)
    return Opened(folder, listed, content, sorted(entries), is_zip=True)


def _entries(archive: zipfile.ZipFile, name: str) -> dict[str, zipfile.ZipInfo]:
    if len(archive.infolist()) > _MOST_ENTRIES:
        raise InputError(f"{name} has more than {_MOST_ENTRIES:,} entries. Unzip it, and verify the folder.")
    entries: dict[str, zipfile.ZipInfo] = {}
    for entry in archive.infolist():
        path = PureWindowsPath(entry.filename)
        if path.anchor or ".." in path.parts or stat.S_ISLNK(entry.external_attr >> 16):
            raise points_outside(name, entry.filename)
        if entry.is_dir() or _is_litter(path.as_posix()):
            continue
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.flag_bits & 1:
            raise InputError(f"{name} has a password or an unusual compression. Unzip it, and verify the folder.")
        if entries.setdefault(path.as_posix(), entry) is not entry:
            raise InputError(f"{name} is refused: it holds {entry.filename!r} twice. Ask for the pack again.")
    return entries
