-- Fresh scoring. A job has no load, and so no totals, until every one of its calls has a reply.

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    plan_sha256 TEXT NOT NULL,
    name TEXT NOT NULL,
    calls INTEGER NOT NULL,
    cancel_asked INTEGER NOT NULL DEFAULT 0,
    trouble TEXT,  -- why it stopped, or is waiting
    load_id INTEGER REFERENCES loads (id) ON DELETE CASCADE
);

CREATE UNIQUE INDEX unfinished_jobs ON jobs (plan_sha256) WHERE load_id IS NULL;

-- What the app needs in order to finish a job.
CREATE TABLE job_recipes (
    job_id INTEGER PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    recipe TEXT NOT NULL  -- JSON
);

CREATE TABLE replies (
    job_id INTEGER NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    run TEXT NOT NULL,
    "group" TEXT NOT NULL,
    subject TEXT NOT NULL,
    judge TEXT NOT NULL,
    line TEXT NOT NULL,  -- JSON: the request, the raw reply, the settings, the token counts and the time
    PRIMARY KEY (job_id, run, "group", subject, judge)
);
