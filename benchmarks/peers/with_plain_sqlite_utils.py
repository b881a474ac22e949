"""The totals of plain pandas, stored through sqlite-utils."""

import sys
from pathlib import Path

from benchmarks.peers.with_plain_pandas import totals
from benchmarks.peers.with_sqlite_utils import load

if __name__ == "__main__":
    load(Path(sys.argv[1]), Path(sys.argv[2]), totals)
