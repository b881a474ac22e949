"""The commands. Each module has `arguments` and `run`, and imports its work inside `run` to keep `--help` quick."""
