-- The store's format 2. docs/store.md describes it for users.
-- Digests are 32 hex digits, and times are microseconds since 1970.

-- Each answer, log and source file, once.
CREATE TABLE contents (
    digest TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    -- Compressed with zlib if it is shorter than `size`. NULL for the file objects/DIGEST.
    data BLOB
);

-- The archive. `task` is '' for a file that was found in a slot: it may answer any version.
CREATE TABLE answers (
    task TEXT NOT NULL,
    name TEXT NOT NULL,
    answer TEXT NOT NULL,
    withdrawn INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    PRIMARY KEY (task, name, answer)
) WITHOUT ROWID;

CREATE TABLE judgements (
    task TEXT NOT NULL,
    name TEXT NOT NULL,
    answer TEXT NOT NULL,
    judge TEXT NOT NULL,
    -- A number, or text for a count or "impossible". NULL if the judge gave none.
    score,
    -- 0 judged, 1 found by a built-in solver, 2 proved optimal.
    standing INTEGER NOT NULL,
    reason TEXT,
    -- How many more times a judge that failed on this answer is asked again.
    retries INTEGER NOT NULL,
    PRIMARY KEY (task, name, answer, judge)
) WITHOUT ROWID;

-- What each answer file held when it was last seen, which tells that it has been deleted.
CREATE TABLE slots (
    path TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    answer TEXT,
    changed INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    started INTEGER NOT NULL,
    -- JSON: what the run was asked to do, how it ended, and a tuning's outcome.
    settings TEXT NOT NULL,
    ending TEXT,
    tuned TEXT,
    pinned INTEGER NOT NULL DEFAULT 0,
    name TEXT AS (settings ->> 'name'),
    command TEXT AS (coalesce(settings ->> 'command', id))
);

CREATE TABLE trials (
    run TEXT NOT NULL,
    task TEXT NOT NULL,
    number INTEGER NOT NULL,
    -- JSON, as `runner export` writes it.
    record TEXT NOT NULL,
    score AS (record ->> 'own'),
    kept AS (record ->> 'kept'),
    verdict TEXT AS (record ->> 'verdict'),
    seconds REAL AS (record ->> 'seconds'),
    PRIMARY KEY (run, task, number)
) WITHOUT ROWID;

CREATE TABLE tuning_trials (
    run TEXT NOT NULL,
    number INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (run, number)
) WITHOUT ROWID;

-- What a run's solver wrote on a task. `role` is the seed's number from 0, 'best' or 'failure'.
CREATE TABLE outputs (
    run TEXT NOT NULL,
    task TEXT NOT NULL,
    role NOT NULL,
    number INTEGER NOT NULL,
    record TEXT NOT NULL,
    log TEXT NOT NULL,
    answer TEXT,
    PRIMARY KEY (run, task, role)
) WITHOUT ROWID;

-- The files of the lists that a run's `sources` and `executables` name.
CREATE TABLE files (
    list TEXT NOT NULL,
    path TEXT NOT NULL,
    content TEXT NOT NULL,
    executable INTEGER NOT NULL,
    PRIMARY KEY (list, path)
) WITHOUT ROWID;

-- When each task last had a whole trial, so that planning reads no history.
CREATE TABLE last_trials (
    task TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    reached INTEGER NOT NULL
) WITHOUT ROWID;

-- The least and the greatest score that trials have recorded on each version of a task, under each
-- version of its judge, so that a share reads no history. Migrated trials have the judge ''.
CREATE TABLE score_ranges (
    task TEXT NOT NULL,
    digest TEXT NOT NULL,
    judge TEXT NOT NULL,
    lowest NOT NULL,
    highest NOT NULL,
    PRIMARY KEY (task, digest, judge)
) WITHOUT ROWID;

-- JSON: what each named solver has done on each version of a task, and how fast it has gained lately.
CREATE TABLE solvers (
    task TEXT NOT NULL,
    digest TEXT NOT NULL,
    solver TEXT NOT NULL,
    history TEXT NOT NULL,
    PRIMARY KEY (task, digest, solver)
) WITHOUT ROWID;

-- The named solver that found an answer which became the best. `task` is the task's digest.
CREATE TABLE finders (
    task TEXT NOT NULL,
    answer TEXT NOT NULL,
    solver TEXT NOT NULL,
    PRIMARY KEY (task, answer)
) WITHOUT ROWID;

-- For each answer file, the digest of the command and the answer with which `on_best` last
-- succeeded, and why it has failed since.
CREATE TABLE submissions (
    path TEXT PRIMARY KEY,
    done TEXT,
    failure TEXT
) WITHOUT ROWID;

-- The size of the store when it was last pruned.
CREATE TABLE pruned (answers INTEGER NOT NULL, bytes INTEGER NOT NULL);
INSERT INTO pruned VALUES (0, 0);
