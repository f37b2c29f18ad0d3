-- Times are Unix milliseconds. Documents, patches and records are JSON text, with keys in the order written.

CREATE TABLE workflows (
    id          TEXT PRIMARY KEY NOT NULL,
    -- The document being edited, exactly as written. It may be invalid.
    draft       TEXT NOT NULL,
    -- Rises with every write of the draft, so that a second writer notices the first.
    revision    INTEGER NOT NULL DEFAULT 0,
    -- The last entry of workflow_steps that the draft includes. Later entries can be redone.
    step        INTEGER NOT NULL DEFAULT 0,
    -- The step at which the draft was last saved or read from its file; NULL if no step leads there.
    saved_step  INTEGER,
    created_at  INTEGER NOT NULL,
    changed_at  INTEGER NOT NULL,
    -- A deleted workflow keeps its rows, so that it can be brought back.
    deleted_at  INTEGER
) STRICT;

CREATE TABLE workflow_steps (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    step        INTEGER NOT NULL,
    label       TEXT NOT NULL,
    -- Leads from the step before to this one, and back.
    patch       TEXT NOT NULL,
    PRIMARY KEY (workflow_id, step)
) STRICT;

CREATE TABLE workflow_versions (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    number      INTEGER NOT NULL,
    -- Valid when it was saved (STORE-5), and without editor state (STORE-6).
    document    TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    PRIMARY KEY (workflow_id, number)
) STRICT;

CREATE TABLE workflow_files (
    workflow_id TEXT PRIMARY KEY NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    path        TEXT NOT NULL UNIQUE,
    -- The file's bytes when it was last read or written: what a save patches, and what shows a change made outside.
    source      BLOB NOT NULL
) STRICT;

CREATE TABLE workflow_grants (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    -- Spelled as on the command line, such as net:127.0.0.1:8080.
    permits     TEXT NOT NULL,
    created_at  INTEGER NOT NULL,
    PRIMARY KEY (workflow_id, permits)
) STRICT;

-- The user's own node types, which overlay the built-in ones.
CREATE TABLE node_types (
    id          TEXT PRIMARY KEY NOT NULL,
    record      TEXT NOT NULL,
    changed_at  INTEGER NOT NULL
) STRICT;

CREATE TABLE settings (
    name        TEXT PRIMARY KEY NOT NULL,
    value       TEXT NOT NULL
) STRICT;
