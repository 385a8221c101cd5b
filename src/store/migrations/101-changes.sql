-- Deploys, flag flips and config changes, as they were reported. They belong to no one incident.
CREATE TABLE changes (
  key text PRIMARY KEY,
  at timestamptz NOT NULL,
  body jsonb NOT NULL
);
CREATE INDEX changes_by_time ON changes (at);
