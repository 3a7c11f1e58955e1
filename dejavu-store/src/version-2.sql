-- Turns a store of version 1 into one of version 2.

ALTER TABLE runs ADD COLUMN gaps INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN vacuous INTEGER NOT NULL DEFAULT 0;
ALTER TABLE checks ADD COLUMN exercised INTEGER;

CREATE TABLE unjudged (
    run_id  INTEGER NOT NULL REFERENCES runs,
    file    TEXT,
    line    INTEGER,
    message TEXT NOT NULL
);
