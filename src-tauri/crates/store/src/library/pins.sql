-- Outputs that the draft's runs take in place of running a node. No other run reads them.
CREATE TABLE workflow_pins (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    node_id     TEXT NOT NULL,
    -- A pin holds only while its node is of this type.
    node_type   TEXT NOT NULL,
    -- When its outputs were last other than those of the node's results on record.
    edited_at   INTEGER NOT NULL,
    -- JSON: values by port.
    outputs     TEXT NOT NULL,
    PRIMARY KEY (workflow_id, node_id)
) STRICT;
