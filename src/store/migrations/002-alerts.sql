-- The incident that each episode of each alert went to.
CREATE TABLE alerts (
  source text NOT NULL,
  key text NOT NULL,
  -- Empty when the sender does not tell one episode from the next.
  episode text NOT NULL,
  group_key text,
  incident_id text NOT NULL REFERENCES incidents,
  received_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (source, key, episode)
);
CREATE INDEX alerts_by_incident ON alerts (incident_id, group_key);
