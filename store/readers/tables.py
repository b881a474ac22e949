"""Tell what kind of file this is from its content, and read it. Each reader is imported only when it is needed."""

import codecs
import re
from dataclasses import replace

from scoring.errors import InputError
from scoring.rubric import Rubric
from store.inputs import SourceFile
from store.readers import langfuse
from store.readers.delimited import read_delimited
from store.readers.grid import Grid, Wanted
from store.readers.options import ReadOptions
from store.readers.sources import Content, archive, check_size, protected, unpack

_HEAD_BYTES = 2**16
#: Also under a comment or a code fence, so that the message is about JSON.
_JSON = rb'\s*(?:(?://|```)[^\n]*\s*)?(?:\{\s*["}]|\[\s*[{\[\]])'
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_NOT_TABLES = {
    _OLD_OFFICE: "an old Office file (.xls or .doc)",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"SQLite format": "a database",
    b"\x1f\x8b": "packed twice",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard",
    b"\xfd7zXZ": "packed with xz",
    b"BZh91AY": "packed with bzip2",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"version https://git-lfs": "a Git LFS pointer to a file that was never fetched",
}


def read_grid(source: SourceFile, wanted: Wanted, options: ReadOptions, rubric: Rubric | None = None) -> Grid:
    content = unpack(source)
    head = content.read(_HEAD_BYTES)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        grid = _archive(content, wanted, options, rubric)
    elif head.startswith(b"PAR1"):
        from store.readers.parquet import read_parquet

        grid = read_parquet(content, wanted)
    else:
        _refuse_other_kinds(content, head)
        grid = _text_in_any_encoding(content, head, wanted, options, rubric)
    return langfuse.in_long_form(grid, options) if langfuse.is_export(grid) else grid


def _refuse_other_kinds(content: Content, head: bytes) -> None:
    if head.startswith(b"PARE") and b"\0" in head:
        raise protected(content.name)
    if head.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in content.read(2**26):
        raise protected(content.name)
    for opening, kind in _NOT_TABLES.items():
        if head.startswith(opening):
            raise _wrong_kind(content.name, kind)
    if re.match(rb"\s*<(?:!doctype|html|\?xml|table)", head.removeprefix(codecs.BOM_UTF8), re.IGNORECASE):
        raise _wrong_kind(content.name, "a web page or XML")


def _wrong_kind(name: str, kind: str) -> InputError:
    return InputError(f"{name} is {kind}. Give the scores as CSV, TSV, JSON Lines, Parquet or xlsx, plain or in gzip.")


def _archive(content: Content, wanted: Wanted, options: ReadOptions, rubric: Rubric | None) -> Grid:
    with archive(content) as members:
        names = set(members.namelist())
        if "xl/workbook.xml" in names:
            from store.readers.workbook import read_workbook

            return read_workbook(content, members, wanted, options.sheet)
        if names & {"header.json", "_journal/start.json"}:
            from store.readers import inspect_logs

            return inspect_logs.from_archive(content, members, wanted, rubric)
    raise _wrong_kind(content.name, "a zip archive, but not an xlsx workbook or an Inspect log")


def _text_in_any_encoding(
    content: Content, head: bytes, wanted: Wanted, options: ReadOptions, rubric: Rubric | None
) -> Grid:
    if not options.encoding and b"\0" not in head[:4]:
        try:
            codecs.getincrementaldecoder("utf-8")().decode(head)
            grid = _text(content, wanted, rubric)
            return replace(grid, form=f"{grid.form}, in UTF-8")
        except UnicodeDecodeError:
            pass
    content, encoding = as_utf8(content, options.encoding)
    grid = _text(content, wanted, rubric)
    guess = f"{content.name} was read as {encoding}. If its accents look wrong, name its encoding with --encoding."
    notes = () if options.encoding or encoding.startswith("UTF") else (guess,)
    return replace(grid, form=f"{grid.form}, in {encoding}", notes=(*grid.notes, *notes))


def as_utf8(content: Content, encoding: str | None) -> tuple[Content, str]:
    """The same text in UTF-8, and the encoding that it was in."""
    import chardet

    raw = content.read()
    usual = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    encoding = encoding or chardet.detect(raw, max_bytes=len(raw), include_encodings=usual)["encoding"]
    if encoding is None:
        raise _wrong_kind(content.name, "not text")
    try:
        text = raw.decode(encoding).encode()
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Give a name such as cp1250 or shift_jis.") from None
    except ValueError:
        raise InputError(
            f"{content.name} is cut short, or is not {encoding} text. Save it as UTF-8, or give --encoding."
        ) from None
    check_size(len(text), content.limit, f"{content.name}, as UTF-8,")
    return replace(content, data=text), encoding.upper() if encoding.lower().startswith("utf") else encoding


def _text(content: Content, wanted: Wanted, rubric: Rubric | None) -> Grid:
    if re.match(_JSON, content.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)):
        from store.readers.json_files import read_json

        return read_json(content, wanted, rubric)
    return read_delimited(content, wanted)
