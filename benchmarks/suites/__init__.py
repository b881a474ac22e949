"""One module for each set of rows in the table. `benchmarks/__main__.py` says how to add one."""
