"""The `crossfoot` command."""

import gc
import sys
from pathlib import Path


def main() -> int:
    # Our folders go first on the path, as under `streamlit run`, so that a user's own `scoring.py` does no harm.
    here = Path(__file__).resolve().parent
    installed = here / "crossfoot_app"
    sys.path.insert(0, str(installed if installed.is_dir() else here))

    # Importing libraries makes many objects and no garbage, so collecting as often as usual only slows the start.
    gc.set_threshold(200_000)

    from cli.main import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
