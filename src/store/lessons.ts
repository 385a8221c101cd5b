import { z } from "zod";
import { type Sql, select } from "./database.ts";

const BY_TOPIC = `
  SELECT lesson FROM lessons JOIN incidents ON incidents.id = lessons.incident_id
  WHERE NOT private AND starts_with(lesson, $1) ORDER BY number DESC LIMIT 200`;

/** The lessons that begin with `topic`, the latest incident's first. A private incident's are never among them. */
export const lessonsAbout = async (sql: Sql, topic: string): Promise<string[]> =>
  (await select(sql, z.object({ lesson: z.string() }), BY_TOPIC, [topic])).map(({ lesson }) => lesson);
