import { z } from "zod";
import { type Memory, recalledCause, whatWorked } from "../incident/diagnosis/memory.ts";
import type { Precedent } from "../incident/diagnosis/precedent.ts";
import { contentWords, similarity } from "../incident/diagnosis/similarity.ts";
import type { IncidentLog, Redact } from "../incident/ports.ts";
import { truncate } from "../lib/text.ts";
import { storable } from "../redaction/event-fields.ts";
import { type Sql, select } from "./database.ts";

const SHOWN = 3;
const SAME_SERVICE_BONUS = 0.25;
const LEAST_SCORE = 0.5;

const Candidate = z.object({ id: z.string(), title: z.string(), service: z.string().nullable() });

const CANDIDATES = `
  SELECT id, title, service FROM incidents, websearch_to_tsquery('simple', $2) AS words
  WHERE status = 'resolved' AND NOT private AND id <> $1 AND to_tsvector('simple', title) @@ words
  ORDER BY ts_rank(to_tsvector('simple', title), words) DESC, number DESC LIMIT 200`;

export function createMemory(sql: Sql, incidents: IncidentLog, redact: Redact): Memory {
  async function recall(incidentId: string): Promise<Precedent> {
    const incident = await incidents.load(incidentId);
    const text = "SELECT lesson FROM lessons WHERE incident_id = $1 ORDER BY lesson";
    const rows = await select(sql, z.object({ lesson: z.string() }), text, [incidentId]);
    return {
      incidentId,
      title: incident.title,
      channelId: incident.channel?.id,
      resolvedAt: incident.endedAt ?? incident.openedAt,
      cause: recalledCause(incident),
      whatWorked: whatWorked(incident),
      lessons: rows.map(({ lesson }) => lesson),
    };
  }

  return {
    async search({ id, title, service }) {
      const candidates = await select(sql, Candidate, CANDIDATES, [id, [...contentWords(title)].join(" or ")]);
      const closest = candidates
        .map((found) => ({
          id: found.id,
          score: similarity(title, found.title) + (found.service === service ? SAME_SERVICE_BONUS : 0),
        }))
        .filter(({ score }) => score >= LEAST_SCORE)
        .sort((a, b) => b.score - a.score);
      return Promise.all(closest.slice(0, SHOWN).map((found) => recall(found.id)));
    },

    async add(incidentId, lesson) {
      const text = "INSERT INTO lessons VALUES ($1, $2) ON CONFLICT DO NOTHING";
      await sql.query(text, [incidentId, truncate(storable(redact(lesson)), 600)]);
    },
  };
}
