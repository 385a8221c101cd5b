import { z } from "zod";
import type { JobKind } from "../incident/work.ts";
import { type Sql, select } from "./database.ts";

const OWED = "SELECT incident_id AS id FROM pending_work WHERE kind = $1 GROUP BY 1 ORDER BY min(pending_work.id)";

/** The ids of the incidents for which a job of this kind is pending, the longest waiting first. */
export const incidentsOwed = async (sql: Sql, { kind }: JobKind): Promise<string[]> =>
  (await select(sql, z.object({ id: z.string() }), OWED, [kind])).map(({ id }) => id);
