-- How far each incident's log has reached its channel.
CREATE TABLE slack_cursors (
  incident_id text PRIMARY KEY REFERENCES incidents,
  seq integer NOT NULL
);

-- A row is written before its message is sent. With no ts, the message may or may not have arrived.
CREATE TABLE slack_messages (
  incident_id text NOT NULL REFERENCES incidents,
  key text NOT NULL,
  ts text,
  digest text,
  PRIMARY KEY (incident_id, key)
);
