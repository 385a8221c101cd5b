-- Action items are read across incidents, straight from these events.
CREATE INDEX events_postmortems ON events (incident_id, seq) WHERE body->>'type' = 'postmortem_written';
CREATE INDEX events_follow_ups ON events (incident_id, seq) WHERE body->>'type' = 'follow_up_changed';
