"""Reading files, keeping loads in SQLite and writing exports: the operations that pages and commands share."""
