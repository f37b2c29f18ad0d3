-- Times are Unix milliseconds, and durations microseconds. An execution is a node and how often it had run before.

-- What each call to a model cost. It outlives its run, so that a day's total holds whatever is removed.
CREATE TABLE spending (
    id             INTEGER PRIMARY KEY,
    at             INTEGER NOT NULL,
    -- The outermost run, whose cap it counts against.
    payer          TEXT NOT NULL,
    model          TEXT NOT NULL,
    -- Until the call has ended, the most that it can use.
    input_tokens   INTEGER NOT NULL,
    output_tokens  INTEGER NOT NULL,
    is_estimate    INTEGER NOT NULL,
    -- Null where the model had no price.
    cost           REAL
) STRICT;

CREATE INDEX spending_by_time ON spending (at);
CREATE INDEX spending_of_payer ON spending (payer);

-- How far the user has let one run go past a cap.
CREATE TABLE allowances (
    payer  TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    cap    TEXT NOT NULL,
    up_to  REAL NOT NULL,
    PRIMARY KEY (payer, cap)
) STRICT;

CREATE TABLE model_calls (
    id         INTEGER PRIMARY KEY REFERENCES spending (id),
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    node_id    TEXT NOT NULL,
    execution  INTEGER NOT NULL,
    -- Tells apart the calls of one execution.
    step       INTEGER NOT NULL,
    -- JSON, with its messages and tools as keys of prompt_parts.
    prompt     TEXT NOT NULL,
    -- JSON. With neither a reply nor an error, the call is under way or was interrupted.
    reply      TEXT,
    error      TEXT,
    duration   INTEGER
) STRICT;

CREATE INDEX model_calls_of_run ON model_calls (run_id, node_id, execution, step);

-- Each round sends the earlier messages again. They are stored once, under a hash.
CREATE TABLE prompt_parts (
    run_id  TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    hash    TEXT NOT NULL,
    part    TEXT NOT NULL,
    PRIMARY KEY (run_id, hash)
) STRICT;

-- The ledger of tool calls that have their result (RT-TOOL-9).
CREATE TABLE tool_calls (
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    -- The id that the tool's own run has, or would have had.
    attempt    TEXT NOT NULL UNIQUE,
    node_id    TEXT NOT NULL,
    job        INTEGER NOT NULL,
    call_id    TEXT NOT NULL,
    name       TEXT NOT NULL,
    -- JSON, as is the result (RT-TOOL-1).
    arguments  TEXT NOT NULL,
    result     TEXT NOT NULL,
    duration   INTEGER NOT NULL,
    -- The newest model call when it ended, which orders the two kinds as no clock could.
    after      INTEGER NOT NULL
) STRICT;

CREATE INDEX tool_calls_of_run ON tool_calls (run_id, call_id);

-- What tools gave beside their results, held until the outermost run ends (RT-TOOL-7).
CREATE TABLE artifacts (
    root_id   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    attempt   TEXT NOT NULL,
    -- JSON: type, payload and tool_call_id.
    artifact  TEXT NOT NULL,
    bytes     INTEGER NOT NULL
) STRICT;

CREATE INDEX artifacts_of_run ON artifacts (root_id);

CREATE TABLE memory (
    scope       TEXT NOT NULL,
    scope_id    TEXT NOT NULL,
    key         TEXT NOT NULL,
    -- The run that it lasts as long as, or empty.
    lifetime    TEXT NOT NULL,
    value       TEXT NOT NULL,
    expires_at  INTEGER,
    PRIMARY KEY (scope, scope_id, key, lifetime)
) STRICT;

CREATE INDEX memory_of_run ON memory (lifetime) WHERE lifetime != '';

-- The executions that have changed memory, so that one which a crash repeats does not change it again.
CREATE TABLE memory_receipts (
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    node_id    TEXT NOT NULL,
    execution  INTEGER NOT NULL,
    receipt    TEXT NOT NULL,
    PRIMARY KEY (run_id, node_id, execution)
) STRICT;

CREATE TABLE sessions (
    number       INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE,
    workflow_id  TEXT NOT NULL,
    name         TEXT NOT NULL,
    owner        TEXT,
    -- JSON: the caller's own, and the run state that the next turn starts with (SG-12).
    metadata     TEXT NOT NULL DEFAULT '{}',
    state        TEXT,
    created_at   INTEGER NOT NULL,
    changed_at   INTEGER NOT NULL
) STRICT;

CREATE INDEX sessions_of_workflow ON sessions (workflow_id, changed_at);

-- A conversation outlives its runs, so no key refers to one.
CREATE TABLE session_turns (
    session  INTEGER NOT NULL REFERENCES sessions (number) ON DELETE CASCADE,
    run_id   TEXT NOT NULL UNIQUE,
    at       INTEGER NOT NULL
) STRICT;

CREATE INDEX turns_of_session ON session_turns (session);

CREATE TABLE session_messages (
    number     INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    session    INTEGER NOT NULL REFERENCES sessions (number) ON DELETE CASCADE,
    sequence   INTEGER NOT NULL,
    role       TEXT NOT NULL,
    content    TEXT NOT NULL,
    format     TEXT NOT NULL,
    at         INTEGER NOT NULL,
    run_id     TEXT NOT NULL,
    -- Empty for the user's.
    node_id    TEXT NOT NULL,
    execution  INTEGER NOT NULL,
    artifacts  TEXT,
    UNIQUE (run_id, node_id, execution),
    UNIQUE (session, sequence)
) STRICT;
