// The one exception to the append-only log: a secret that slipped through is replaced where it stands.
import { z } from "zod";
import { SYSTEM } from "../../incident/basics.ts";
import type { IncidentEvent } from "../../incident/events.ts";
import type { Redact } from "../../incident/ports.ts";
import { noteScrub } from "../../incident/postmortem/decide.ts";
import { InputError } from "../../lib/errors.ts";
import { truncate } from "../../lib/text.ts";
import { through } from "../../redaction/decoding.ts";
import { WRAPPED_BASE64 } from "../../redaction/encodings.ts";
import { redactEventFields, redactForeign } from "../../redaction/event-fields.ts";
import { backslashed, cutShort, exactly } from "../../redaction/known.ts";
import { MIN_SECRET_LENGTH, redactorOf } from "../../redaction/redactor.ts";
import { marksIn } from "../../redaction/spans.ts";
import { createArtifacts } from "../../store/artifacts.ts";
import { type Database, type Sql, select } from "../../store/database.ts";
import { parseEvent, readEvents } from "../../store/incident-rows.ts";
import { createIncidentStore } from "../../store/incidents.ts";
import { rebuildPostmortem } from "../rebuild.ts";
import { exportFiles, readArtifacts } from "./export.ts";
import type { Files } from "./format.ts";

const SNIPPET_LIMIT = 200;
const Id = z.object({ id: z.string() });

/** A value of several lines goes line by line. */
export function linesOf(value: string): string[] {
  const lines = value
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_SECRET_LENGTH);
  if (lines.length === 0)
    throw new InputError(`A value under ${MIN_SECRET_LENGTH} characters would match ordinary text.`);
  return lines;
}

/** Replaces one value, however it is spelled or cut. */
export function scrubberOf(value: string): Redact {
  const lines = linesOf(value);
  return redactorOf([
    exactly(lines),
    through(WRAPPED_BASE64, [exactly(lines)]),
    ...lines.map(backslashed),
    cutShort(lines),
  ]);
}

function scrubEvent(event: IncidentEvent, scrub: Redact): IncidentEvent {
  // The mark can be longer than what it replaces.
  const fitted = JSON.stringify(redactEventFields(event, scrub), (key, value) =>
    key === "snippet" ? truncate(value, SNIPPET_LIMIT) : value,
  );
  try {
    return parseEvent(JSON.parse(fitted));
  } catch {
    throw new InputError(`That value is part of the record's own structure (line ${event.seq}). Nothing was changed.`);
  }
}

function scrubArtifact(path: string, text: string, scrub: Redact): string {
  if (path.endsWith(".png")) return text;
  if (!path.endsWith(".json")) return scrub(text);
  const value: unknown = JSON.parse(text);
  const clean = JSON.stringify(redactForeign(value, scrub), null, 2);
  return clean === JSON.stringify(value, null, 2) ? text : clean;
}

/** Each version is written again from the scrubbed record, so that it still equals its rebuild. */
function scrubArtifacts(id: string, events: IncidentEvent[], stored: Files, scrub: Redact): Files {
  const clean = new Map([...stored].map(([path, text]) => [path, scrubArtifact(path, text, scrub)]));
  const files = exportFiles(id, events, clean);
  for (const event of events) {
    if (event.type === "postmortem_written") clean.set(event.path, rebuildPostmortem(files, event.revision).markdown);
  }
  return clean;
}

async function scrubLessons(sql: Sql, id: string, scrub: Redact): Promise<void> {
  const lessons = await select(
    sql,
    z.object({ lesson: z.string() }),
    "SELECT lesson FROM lessons WHERE incident_id = $1",
    [id],
  );
  for (const { lesson } of lessons) {
    const clean = scrub(lesson);
    if (clean === lesson) continue;
    await sql.query("DELETE FROM lessons WHERE incident_id = $1 AND lesson = $2", [id, lesson]);
    await sql.query("INSERT INTO lessons VALUES ($1, $2) ON CONFLICT DO NOTHING", [id, clean]);
  }
}

/** Returns how many of the reported changes held the value. */
export async function scrubChanges(sql: Sql, scrub: Redact): Promise<number> {
  const Row = z.object({ key: z.string(), body: z.unknown() });
  let changed = 0;
  for (const { key, body } of await select(sql, Row, "SELECT key, body FROM changes", [])) {
    const clean = JSON.stringify(redactEventFields(body, scrub));
    if (clean === JSON.stringify(body)) continue;
    await sql.query("UPDATE changes SET body = $2 WHERE key = $1", [key, clean]);
    changed++;
  }
  return changed;
}

const TEXTS = `SELECT body::text AS text FROM events WHERE incident_id = $1
  UNION ALL SELECT content FROM artifacts WHERE incident_id = $1 AND path NOT LIKE '%.png'
  UNION ALL SELECT lesson FROM lessons WHERE incident_id = $1`;

/**
 * One that goes on copies from those that ended, so it comes later. The search is not left to SQL: the value would then
 * be in the server's log of statements.
 */
export async function incidentsHolding(sql: Sql, scrub: Redact): Promise<string[]> {
  const holding: string[] = [];
  for (const { id } of await select(sql, Id, "SELECT id FROM incidents ORDER BY ended_at NULLS LAST", [])) {
    const texts = await select(sql, z.object({ text: z.string() }), TEXTS, [id]);
    if (texts.some(({ text }) => scrub(text) !== text)) holding.push(id);
  }
  return holding;
}

export async function scrubbedIncidents(sql: Sql): Promise<string[]> {
  const query = "SELECT DISTINCT incident_id AS id FROM events WHERE body->>'type' = 'record_scrubbed'";
  return (await select(sql, Id, query, [])).map(({ id }) => id);
}

/** All of it or nothing. Returns how many places held the value. */
export function scrubIncident(db: Database, id: string, scrub: Redact): Promise<number> {
  let replacements = 0;
  const counting: Redact = (text) => {
    const clean = scrub(text);
    if (clean !== text) replacements += Math.max(1, marksIn(clean) - marksIn(text));
    return clean;
  };

  return createIncidentStore(
    db,
    (text) => text,
    () => {},
  ).transaction(async (incidents, sql) => {
    // Holds back every append until the scrub is in the log.
    const { rows } = await sql.query("SELECT 1 FROM incidents WHERE id = $1 FOR UPDATE", [id]);
    if (rows.length === 0) throw new InputError(`There is no incident ${id}.`);

    const events: IncidentEvent[] = [];
    for (const event of await readEvents(sql, id, 0)) {
      const before = replacements;
      const clean = scrubEvent(event, counting);
      events.push(clean);
      if (replacements === before) continue;
      await sql.query("UPDATE events SET body = $3 WHERE incident_id = $1 AND seq = $2", [
        id,
        event.seq,
        JSON.stringify(clean),
      ]);
    }
    const artifacts = createArtifacts(sql);
    const stored = await readArtifacts(artifacts, id);
    const changed = [...scrubArtifacts(id, events, stored, counting)].filter(
      ([path, text]) => text !== stored.get(path),
    );
    await scrubLessons(sql, id, counting);
    if (replacements === 0) return 0;

    for (const [path, text] of changed) await artifacts.write(id, path, text);
    // The append also writes the incident's row afresh, from the scrubbed log.
    await incidents.decide(
      id,
      SYSTEM,
      noteScrub(
        replacements,
        changed.map(([path]) => path),
      ),
    );
    return replacements;
  });
}
