-- Moments are ISO 8601 in UTC, and days are ISO 8601 in the study's time zone.

-- The entry link, and the seed of the allocation sequence.
CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- The parts of the study file that give the stored data their meaning.
CREATE TABLE fixed (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE participants (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- so that an erased participant's is never used again
    id TEXT GENERATED ALWAYS AS (printf('P%04d', number)) STORED UNIQUE,
    link TEXT NOT NULL UNIQUE,
    seed INTEGER NOT NULL,
    reference TEXT UNIQUE COLLATE NOCASE,  -- the lab's or the recruitment platform's own ID
    self_enrolled INTEGER NOT NULL,
    created TEXT NOT NULL,
    started TEXT,
    declined INTEGER NOT NULL DEFAULT 0,
    excluded TEXT,  -- the reason
    enrolled TEXT,
    arm TEXT,
    withdrawn TEXT,
    withdrawal_reason TEXT
);

-- Session 0 is screening and consent.
CREATE TABLE answers (
    participant TEXT NOT NULL REFERENCES participants (id) ON DELETE CASCADE,
    session INTEGER NOT NULL,
    form TEXT NOT NULL,
    item TEXT NOT NULL,
    value NOT NULL,
    failed INTEGER NOT NULL,  -- an attention check
    answered TEXT NOT NULL,
    PRIMARY KEY (participant, session, form, item)
) WITHOUT ROWID;

-- Forms that were handed in. Consent keeps the wording that was shown.
CREATE TABLE forms (
    participant TEXT NOT NULL REFERENCES participants (id) ON DELETE CASCADE,
    session INTEGER NOT NULL,
    form TEXT NOT NULL,
    finished TEXT NOT NULL,
    shown TEXT,
    PRIMARY KEY (participant, session, form)
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    participant TEXT NOT NULL,
    session INTEGER NOT NULL,
    name TEXT NOT NULL,         -- of the task's entry in the study file
    seed INTEGER NOT NULL,
    settings TEXT NOT NULL,     -- JSON: all of them, as they were at the start
    versions TEXT NOT NULL,     -- of the packages that dealt its trials
    started TEXT NOT NULL,
    trials INTEGER NOT NULL DEFAULT 0,
    finished TEXT,              -- when; NULL while it goes on
    ending TEXT,                -- 'completed', or why it stopped early
    UNIQUE (participant, session, name)
);

CREATE TABLE trials (           -- every answered scene: instructions, questions and practice too
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    answer TEXT NOT NULL,       -- JSON: what the browser sent
    rows TEXT NOT NULL,         -- JSON: what it adds to the task's table
    marks TEXT NOT NULL,        -- JSON: what it adds to the run's counts, such as errors in a check
    saved TEXT NOT NULL,
    PRIMARY KEY (run, position)
) WITHOUT ROWID;

CREATE TABLE anchors (
    participant TEXT NOT NULL REFERENCES participants (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    day TEXT NOT NULL,
    PRIMARY KEY (participant, name)
);

CREATE TABLE sessions (
    participant TEXT NOT NULL REFERENCES participants (id) ON DELETE CASCADE,
    session INTEGER NOT NULL,
    opens TEXT,  -- these two only where a researcher has moved the session
    closes TEXT,
    finished TEXT,
    bonus REAL,
    PRIMARY KEY (participant, session)
);

CREATE TABLE ratings (
    participant TEXT NOT NULL REFERENCES participants (id) ON DELETE CASCADE,
    session INTEGER NOT NULL,
    name TEXT NOT NULL,
    value NOT NULL,
    PRIMARY KEY (participant, session, name)
);

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    participant TEXT REFERENCES participants (id) ON DELETE CASCADE,  -- NULL for a test
    session INTEGER,
    rule TEXT NOT NULL,
    raised TEXT NOT NULL,
    acknowledged TEXT,
    note TEXT
);
CREATE INDEX alerts_by_participant ON alerts (participant);

CREATE TABLE deliveries (
    alert INTEGER NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    route TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due TEXT NOT NULL,
    sent TEXT,
    problem TEXT,
    PRIMARY KEY (alert, route)
);

-- How many of each stratum were allocated. It outlasts erasure, so that blocks stay balanced.
CREATE TABLE strata (name TEXT PRIMARY KEY, allocated INTEGER NOT NULL);

-- All that is left of erased participants. The arm is '' for those who had none.
CREATE TABLE erased (
    enrolled INTEGER NOT NULL,
    arm TEXT NOT NULL,
    n INTEGER NOT NULL,
    PRIMARY KEY (enrolled, arm)
);
