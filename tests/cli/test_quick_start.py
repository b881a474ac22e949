import subprocess
import sys

from tests.builders import ROOT

SCRIPT = """
import sys
from cli.quick_start import import_sqlite_utils
import_sqlite_utils()
import judges.runner
assert "pandas" not in sys.modules
import numpy
"""


def test_the_store_comes_without_pandas_and_numpy_can_still_be_imported():
    assert subprocess.run([sys.executable, "-c", SCRIPT], cwd=ROOT).returncode == 0
