-- A row's id is its load's id times 2^32, plus its number within the load. A load's rows are therefore one range of
-- each table, and are written, read and removed without an index.

CREATE TABLE rubrics (
    sha256 TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    canonical_json TEXT NOT NULL
);

CREATE TABLE loads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    loaded_at TEXT NOT NULL,
    content_sha256 TEXT NOT NULL UNIQUE,
    is_sample INTEGER NOT NULL,
    options TEXT NOT NULL,  -- JSON: the command-line words that shaped the reading
    notes TEXT NOT NULL,  -- JSON
    roles TEXT NOT NULL,  -- JSON: the columns that the judgements had
    subject_columns TEXT,  -- JSON; null without a subjects file
    judgements INTEGER NOT NULL,
    reconciled INTEGER NOT NULL,
    mismatch INTEGER NOT NULL,
    unchecked INTEGER NOT NULL
);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    load_id INTEGER NOT NULL REFERENCES loads (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    size INTEGER NOT NULL
);

-- A file is kept in pieces, each a Zstandard frame, because one blob cannot pass a gigabyte.
CREATE TABLE source_pieces (
    source_id INTEGER NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    compressed BLOB NOT NULL,
    PRIMARY KEY (source_id, number)
);

CREATE TABLE run_rows (
    id INTEGER PRIMARY KEY,
    "group" TEXT NOT NULL,
    rubric_sha256 TEXT NOT NULL,
    run TEXT NOT NULL,
    recorded_as TEXT NOT NULL  -- differs from `run` where that name was taken
);

CREATE TABLE scorecard_rows (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL,
    subject TEXT NOT NULL,
    judge TEXT,
    total_bp INTEGER,
    rank INTEGER,
    tier TEXT,
    flags INTEGER NOT NULL,
    reported_total TEXT,
    gap_bp INTEGER,
    status TEXT NOT NULL,
    cause TEXT,
    hidden_weight_bp INTEGER NOT NULL,
    missing_weight_bp INTEGER NOT NULL
);

-- What the audited system said of a scorecard, as typed. A scorecard whose rows differ in this has several.
CREATE TABLE claim_rows (
    id INTEGER PRIMARY KEY,
    scorecard_id INTEGER NOT NULL,
    reported_total TEXT,
    reported_decimals TEXT,
    reported_rank TEXT,
    reported_tier TEXT,
    reported_flags TEXT,
    reported_pass TEXT,
    pass_threshold TEXT,
    cached TEXT,
    position TEXT,
    source TEXT,
    similarity TEXT,
    rubric_sha256 TEXT
);

CREATE TABLE judgement_rows (
    id INTEGER PRIMARY KEY,
    claim_id INTEGER NOT NULL,
    judge TEXT NOT NULL,
    criterion TEXT NOT NULL,
    state TEXT NOT NULL,
    used INTEGER,  -- in billionths
    score TEXT,  -- as typed, like all that follow
    invalid TEXT,
    reason TEXT,
    quote TEXT,
    missing_evidence TEXT,
    shown TEXT,
    shown_score TEXT
);

CREATE TABLE subject_rows (
    id INTEGER PRIMARY KEY,
    cells TEXT NOT NULL  -- JSON
);

CREATE TABLE finding_rows (
    id INTEGER PRIMARY KEY,
    scorecard_id INTEGER,
    criterion TEXT,
    kind TEXT NOT NULL,
    severity TEXT NOT NULL,
    message TEXT NOT NULL,
    -- These name a subject that was never scored, and so has no scorecard.
    "group" TEXT,
    subject TEXT,
    rubric_sha256 TEXT
);

CREATE VIEW totals AS
SELECT
    card.id >> 32 AS load, run."group", run.run, card.subject, card.judge, run.rubric_sha256,
    card.total_bp, card.rank, card.tier, card.flags, card.reported_total, card.gap_bp, card.status, card.cause,
    card.hidden_weight_bp, card.missing_weight_bp
FROM scorecard_rows AS card
JOIN run_rows AS run ON run.id = card.run_id;

CREATE VIEW judgements AS
SELECT
    judgement.id >> 32 AS load, run."group", run.run, card.subject, judgement.judge, judgement.criterion,
    judgement.score, judgement.state, judgement.used / 1e9 AS used_score, judgement.invalid, judgement.reason,
    judgement.quote, judgement.missing_evidence, judgement.shown, judgement.shown_score,
    claim.reported_total, claim.reported_rank, claim.reported_tier, claim.reported_flags, claim.reported_pass,
    claim.pass_threshold, claim.cached, claim.position, claim.source, claim.similarity, claim.rubric_sha256,
    run.rubric_sha256 AS audited_with
FROM judgement_rows AS judgement
JOIN claim_rows AS claim ON claim.id = judgement.claim_id
JOIN scorecard_rows AS card ON card.id = claim.scorecard_id
JOIN run_rows AS run ON run.id = card.run_id;

CREATE VIEW findings AS
SELECT
    finding.id >> 32 AS load, coalesce(run."group", finding."group") AS "group", run.run,
    coalesce(card.subject, finding.subject) AS subject, card.judge,
    coalesce(run.rubric_sha256, finding.rubric_sha256) AS rubric_sha256,
    finding.criterion, finding.kind, finding.severity, finding.message
FROM finding_rows AS finding
LEFT JOIN scorecard_rows AS card ON card.id = finding.scorecard_id
LEFT JOIN run_rows AS run ON run.id = card.run_id;
