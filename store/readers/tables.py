"""Tell what kind of file this is from its content, and read it."""

from store.inputs import SourceFile
from store.readers.delimited import read_delimited
from store.readers.grid import Grid, Wanted
from store.readers.options import ReadOptions
from store.readers.sources import unpack


def read_grid(source: SourceFile, wanted: Wanted, options: ReadOptions) -> Grid:
    return read_delimited(unpack(source), wanted)
