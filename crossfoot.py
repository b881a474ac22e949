"""The `crossfoot` command."""

import gc
import os
import sys
from pathlib import Path

# Touching fresh memory is a quarter of a large audit's time. These change only how much of it polars takes.
_POLARS_SETTINGS = {
    # Its allocator: let all threads and all sizes reuse what another has freed.
    "_RJEM_MALLOC_CONF": "narenas:1,oversize_threshold:0,lg_extent_max_active_fit:30,dirty_decay_ms:10000",
    # Left alone, it reads a quarter of a gigabyte ahead of its parser.
    "POLARS_CSV_CHUNK_SIZE": str(2**22),
    "POLARS_IDEAL_MORSEL_SIZE": "20000",
}


def main() -> int:
    # Our folders go first on the path, as under `streamlit run`, so that a user's own `scoring.py` does no harm.
    here = Path(__file__).resolve().parent
    installed = here / "crossfoot_app"
    sys.path.insert(0, str(installed if installed.is_dir() else here))
    for name, value in _POLARS_SETTINGS.items():
        os.environ.setdefault(name, value)
    # Importing libraries makes many objects and no garbage, so looking for it only slows the start and the exit.
    gc.set_threshold(200_000)

    from cli.main import run

    status = run(sys.argv[1:])
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
