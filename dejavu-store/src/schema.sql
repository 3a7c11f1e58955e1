-- Version 1 of the verdict store. docs/store.md describes each column.

CREATE TABLE runs (
    id          INTEGER PRIMARY KEY,
    spec_file   TEXT,
    spec        TEXT NOT NULL,
    traces      TEXT NOT NULL,
    stores_all  INTEGER NOT NULL,
    program     TEXT NOT NULL,
    started_at  TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    ended_at    TEXT,
    status      TEXT NOT NULL DEFAULT 'unfinished',
    error       TEXT,
    first_event INTEGER,
    last_event  INTEGER,
    bad_events  INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE event_counts (
    run_id  INTEGER NOT NULL REFERENCES runs,
    name    TEXT,
    count   INTEGER NOT NULL,
    in_spec INTEGER NOT NULL
);

CREATE TABLE properties (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL,
    definition TEXT NOT NULL UNIQUE
);

CREATE TABLE checks (
    id                 INTEGER PRIMARY KEY,
    run_id             INTEGER NOT NULL REFERENCES runs,
    property_id        INTEGER NOT NULL REFERENCES properties,
    text               TEXT NOT NULL,
    violations         INTEGER NOT NULL DEFAULT 0,
    satisfied          INTEGER NOT NULL DEFAULT 0,
    earlier_violations INTEGER NOT NULL DEFAULT 0,
    UNIQUE (run_id, property_id)
);

CREATE TABLE files (
    id   INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE
);

CREATE TABLE verdicts (
    id           INTEGER PRIMARY KEY,
    check_id     INTEGER NOT NULL REFERENCES checks,
    holds        INTEGER NOT NULL,
    event_number INTEGER NOT NULL,
    event        TEXT NOT NULL,
    args         TEXT NOT NULL,
    time         NUMERIC,
    written_time TEXT,
    file_id      INTEGER REFERENCES files,
    line         INTEGER,
    bindings     TEXT NOT NULL,
    atom         TEXT,
    atom_holds   INTEGER
);

CREATE INDEX verdicts_by_check ON verdicts (check_id, holds);

CREATE TABLE explanations (
    verdict_id INTEGER PRIMARY KEY REFERENCES verdicts,
    claims     TEXT NOT NULL
);

CREATE VIEW observations AS
SELECT verdicts.id AS verdict_id, check_id, holds, event_number, event, time,
       binding.key AS variable, binding.value AS value
FROM verdicts, json_each(bindings) AS binding;
