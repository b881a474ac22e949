-- What people decided. Entries are appended and never changed. They name no load's number, so they outlive a load.
-- The entries of one group under one rubric are a chain: see store/ledger.py.

CREATE TABLE reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    "group" TEXT NOT NULL,
    rubric_sha256 TEXT NOT NULL,
    entry INTEGER NOT NULL,
    run TEXT,
    subject TEXT NOT NULL,
    judge TEXT,
    criterion TEXT,
    about TEXT,  -- such as judge=model-a, where a criterion can have several findings of one kind
    kind TEXT NOT NULL,
    message TEXT NOT NULL,
    status TEXT NOT NULL,
    note TEXT,
    recorded_by TEXT NOT NULL,
    recorded_at TEXT NOT NULL,
    run_in_file TEXT,  -- with load_sha256, finds the run again if it comes back under another name
    load_sha256 TEXT,
    previous_sha256 TEXT,
    sha256 TEXT NOT NULL
);

CREATE UNIQUE INDEX review_chains ON reviews ("group", rubric_sha256, entry);

CREATE TABLE awards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    "group" TEXT NOT NULL,
    rubric_sha256 TEXT NOT NULL,
    entry INTEGER NOT NULL,
    run TEXT NOT NULL,
    subject TEXT NOT NULL,
    judge TEXT,
    rank INTEGER,
    total_bp INTEGER,
    acknowledged_flags INTEGER NOT NULL,
    rationale TEXT,
    committee TEXT NOT NULL,
    ranking TEXT NOT NULL,  -- JSON: every bid of the run, with its rank, total and flags
    recorded_by TEXT NOT NULL,
    recorded_at TEXT NOT NULL,
    run_in_file TEXT NOT NULL,
    load_sha256 TEXT NOT NULL,
    previous_sha256 TEXT,
    sha256 TEXT NOT NULL
);

CREATE UNIQUE INDEX award_chains ON awards ("group", rubric_sha256, entry);
