-- Which incident draws each alert, episode, group, service and storm. src/alerts/arrival.ts makes the names.
CREATE TABLE alert_links (
  name text PRIMARY KEY,
  incident_id text NOT NULL REFERENCES incidents,
  -- The key of the alert that made the link, which takes it along when it is split out.
  alert text,
  -- On an alert's own link: how it last fired. Null once it has resolved.
  firing jsonb,
  touched_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX alert_links_by_incident ON alert_links (incident_id);
-- One such link stands for each incident that an alert opened. They are counted to tell a storm.
CREATE INDEX alert_links_openings ON alert_links (touched_at) WHERE name LIKE 'opening %';

CREATE INDEX incidents_open_by_service ON incidents (lower(service), number) WHERE ended_at IS NULL;

-- Deploys, flag flips and config changes, as they were reported. They belong to no one incident.
CREATE TABLE changes (
  key text PRIMARY KEY,
  at timestamptz NOT NULL,
  body jsonb NOT NULL
);
CREATE INDEX changes_by_time ON changes (at);
