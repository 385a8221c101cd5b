-- What was learnt from an incident after it ended. Its cause and its remedy are read from its log.
CREATE TABLE lessons (
  incident_id text NOT NULL REFERENCES incidents,
  lesson text NOT NULL,
  PRIMARY KEY (incident_id, lesson)
);

CREATE INDEX incidents_recall ON incidents USING gin (to_tsvector('simple', title))
  WHERE status = 'resolved' AND NOT private;

-- Action items are read across incidents, straight from these events.
CREATE INDEX events_postmortems ON events (incident_id, seq) WHERE body->>'type' = 'postmortem_written';
CREATE INDEX events_follow_ups ON events (incident_id, seq) WHERE body->>'type' = 'follow_up_changed';
