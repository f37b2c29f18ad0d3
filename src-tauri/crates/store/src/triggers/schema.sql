-- A trigger is a node of a saved workflow. It has a row once it has been switched on.
CREATE TABLE triggers (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    node_id     TEXT NOT NULL,
    is_on       INTEGER NOT NULL,
    -- JSON: how far it has looked, what it holds back, and its history.
    state       TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (workflow_id, node_id)
) STRICT;

-- The files that a folder's trigger has dealt with, for as long as they are there.
CREATE TABLE trigger_files (
    workflow_id TEXT NOT NULL,
    node_id     TEXT NOT NULL,
    name        TEXT NOT NULL,
    -- Its size and time of change.
    stamp       TEXT NOT NULL,
    PRIMARY KEY (workflow_id, node_id, name),
    FOREIGN KEY (workflow_id, node_id) REFERENCES triggers ON DELETE CASCADE
) STRICT;
