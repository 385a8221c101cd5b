-- The action that last claimed each target. Its incident's log says whether it still holds it.
CREATE TABLE target_claims (
  target text PRIMARY KEY,
  incident_id text NOT NULL REFERENCES incidents ON DELETE CASCADE,
  action_id text NOT NULL
);

-- Has a row while execution is paused.
CREATE TABLE execution_pause (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  paused_by text NOT NULL
);
