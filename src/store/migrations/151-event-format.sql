-- Empty until a later format exists, so the check for events of a newer release reads nothing.
CREATE INDEX events_of_later_formats ON events (format) WHERE format > 1;
