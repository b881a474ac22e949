"""From what the user named to bytes: files, folders, S3 addresses and uploads, packed or not."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING

from scoring import limits
from scoring.errors import InputError
from scoring.names import natural
from store.inputs import SourceFile

if TYPE_CHECKING:
    if sys.version_info >= (3, 14):
        from zipfile import ZipFile as ZipFile
    else:
        from backports.zstd.zipfile import ZipFile as ZipFile

#: The files that are taken from a folder. A file that is named outright is recognised by its content alone.
SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx", ".xlsm", ".eval")

#: Small enough to stay in the processor's cache, which more than halves the time that unpacking takes.
_BLOCK = 2**17
_UNMEASURED_BYTES = 2**29


class Fetched(SourceFile):
    """In memory like an upload, but named on the command line, and so held to the command line's limit."""


@dataclass(frozen=True)
class Content:
    """A file's bytes once unpacked, and how far anything inside it may unpack."""

    name: str
    data: Path | bytes
    limit: int

    @property
    def size(self) -> int:
        return self.data.stat().st_size if isinstance(self.data, Path) else len(self.data)

    def open(self) -> IO[bytes]:
        return self.data.open("rb") if isinstance(self.data, Path) else io.BytesIO(self.data)

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def check_utf8(self) -> None:
        """Raise `UnicodeDecodeError` unless all of it is UTF-8."""
        decoder = codecs.getincrementaldecoder("utf-8")()
        with self.open() as stream:
            while block := stream.read(_BLOCK):
                decoder.decode(block)
        decoder.decode(b"", final=True)


def gather(files: Sequence[str | SourceFile]) -> list[SourceFile]:
    """Every file that these stand for. Only a `str` is ever looked up; an upload's name is just a label."""
    found: dict[object, SourceFile] = {}
    for file in files:
        for source in [file] if isinstance(file, SourceFile) else _named(file):
            found.setdefault(identity(source), source)
    return list(found.values())


def one(file: str | SourceFile) -> SourceFile:
    first, *more = gather([file])
    if more:
        raise InputError(f"{file} holds {len(more) + 1:,} files, and one is needed here. Name the file itself.")
    return first


def identity(source: SourceFile) -> object:
    """What is equal when one file is given twice."""
    return source.content.resolve() if isinstance(source.content, Path) else (source.name, source.content)


def data_files(names: Iterable[str], folder: str) -> list[str]:
    """Those of a folder's files that hold data, leaving out hidden files and a spreadsheet's lock files."""
    chosen = [
        name
        for name in names
        if name.lower().removesuffix(".gz").endswith(SUFFIXES)
        and not any(part.startswith((".", "~$")) for part in PurePath(name).parts)
    ]
    if not chosen:
        raise InputError(f"{folder} holds no file that ends in {', '.join(SUFFIXES)}. Name the files themselves.")
    return sorted(chosen, key=natural)


def _named(name: str) -> Iterator[SourceFile]:
    if name.startswith("s3://"):
        from store.readers import s3

        yield from s3.fetch(name)
        return
    path = Path(name)
    try:
        if name and path.is_dir():
            inside = (str(each.relative_to(path)) for each in path.rglob("*") if each.is_file())
            yield from (SourceFile(str(path / each), path / each) for each in data_files(inside, name))
        elif path.is_file():
            yield SourceFile(name, path)
        else:
            # A pipe can be read only once.
            with path.open("rb") as stream:
                yield Fetched(name, _drained(stream, name))
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Check the file's name and folder.") from None


def unpack(source: SourceFile) -> Content:
    data = source.content
    limit = limits.FILE_BYTES if isinstance(data, Path) or isinstance(source, Fetched) else limits.UPLOAD_BYTES
    content = Content(source.name, data, limit)
    try:
        check_size(content.size, limit, source.name)
        if content.read(2) == b"\x1f\x8b":
            content = Content(source.name, _gunzip(content), limit)
        if not content.read(1):
            raise InputError(f"{source.name} is empty. Export it again.")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise damaged(source.name, "gzip file") from None
    except OSError as error:
        raise InputError(f"{source.name}: {error.strerror}. Check that you may read it.") from None
    return content


def _gunzip(content: Content) -> bytes:
    with content.open() as packed, gzip.open(packed) as stream:
        start, size = io.BytesIO(), 0
        while size <= content.limit and (block := stream.read(_BLOCK)):
            size += len(block)
            # The rest is measured before it is kept, or a file past the limit would fill the memory first.
            if size <= _UNMEASURED_BYTES:
                start.write(block)
        check_size(size, content.limit, f"{content.name}, unpacked,")
        if size == start.tell():
            return start.getvalue()
        start.close()
        stream.seek(0)
        return stream.read(size)


def _drained(stream: IO[bytes], name: str) -> bytes:
    kept = io.BytesIO()
    while block := stream.read(_BLOCK):
        kept.write(block)
        check_size(kept.tell(), limits.FILE_BYTES, name)
    return kept.getvalue()


@contextmanager
def archive(content: Content) -> Iterator["ZipFile"]:
    """A zip archive that unpacks within the limit. No member is read past the size that it declares."""
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    try:
        with content.open() as stream, zipfile.ZipFile(stream) as members:
            if any(member.flag_bits & 1 for member in members.infolist()):
                raise protected(content.name)
            check_size(
                sum(member.file_size for member in members.infolist()), content.limit, f"{content.name}, unpacked,"
            )
            yield members
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, NotImplementedError, OSError, LookupError, ValueError):
        raise damaged(content.name, "workbook or archive") from None


def member(members: "ZipFile", name: str) -> bytes:
    # `read` alone would unpack everything first, and only then compare it with the declared size.
    with members.open(name) as stream:
        return b"".join(iter(lambda: stream.read(_BLOCK), b""))


def protected(name: str) -> InputError:
    return InputError(f"{name} is protected by a password. Save a copy without one.")


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        stated = f"{limit / 2**30:g} GiB" if limit >= 2**30 else f"{limit / 10**6:g} MB"
        raise InputError(f"{name} is larger than the limit of {stated}. Split it into smaller files.")


def damaged(name: str, kind: str) -> InputError:
    return InputError(f"{name} is not a whole {kind}: it is cut short or damaged. Save or download it again.")
