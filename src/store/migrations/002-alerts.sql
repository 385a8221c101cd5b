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

-- What bears on a batch of alerts. A function for the same reason as append_events, with LATERAL and LIMIT to keep each
-- look-up on its index. The counts stop at the limits that they are compared with.
CREATE FUNCTION alert_picture(
  link_names text[], service_links text[], service_names text[], since timestamptz, most_openings integer, most_open integer,
  OUT links json, OUT services json, OUT openings integer, OUT open integer)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
  SELECT coalesce(json_agg(link), '[]') INTO links FROM unnest(link_names) AS wanted, LATERAL (
    SELECT name, id, status, private, ended_at, alert, firing, touched_at
    FROM (SELECT * FROM alert_links WHERE name = wanted LIMIT 1) AS named,
         LATERAL (SELECT * FROM incidents WHERE id = named.incident_id LIMIT 1) AS incident
  ) AS link;

  SELECT coalesce(json_agg(oldest), '[]') INTO services
  FROM unnest(service_links, service_names) AS wanted (name, service), LATERAL (
    SELECT wanted.name, id, status FROM incidents
    WHERE lower(incidents.service) = lower(wanted.service) AND ended_at IS NULL AND NOT private
    ORDER BY lower(incidents.service), number LIMIT 1
  ) AS oldest;

  SELECT count(*) INTO openings
  FROM (SELECT FROM alert_links WHERE name LIKE 'opening %' AND touched_at > since LIMIT most_openings) AS recent;

  SELECT count(*) INTO open FROM (SELECT FROM incidents WHERE ended_at IS NULL LIMIT most_open) AS still;
END $$;

-- Deploys, flag flips and config changes, as they were reported. They belong to no one incident.
CREATE TABLE changes (
  key text PRIMARY KEY,
  at timestamptz NOT NULL,
  body jsonb NOT NULL
);
CREATE INDEX changes_by_time ON changes (at);
