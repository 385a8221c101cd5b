-- What was learnt from an incident after it ended. Its cause and its remedy are read from its log.
CREATE TABLE lessons (
  incident_id text NOT NULL REFERENCES incidents,
  lesson text NOT NULL,
  PRIMARY KEY (incident_id, lesson)
);

CREATE INDEX incidents_recall ON incidents USING gin (to_tsvector('simple', title))
  WHERE status = 'resolved' AND NOT private;
