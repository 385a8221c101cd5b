// A backup is JSON Lines: a header, the rows of each table in batches, and a last line that counts them.
import { z } from "zod";

export const BACKUP_FORMAT = 1;

export const Header = z.object({
  sitrepBackup: z.int(),
  createdAt: z.string(),
  /** The rows fit the schema that these migrations make. */
  migrations: z.array(z.string()).min(1),
});
export type Header = z.infer<typeof Header>;

export const Line = z.union([
  z.object({ table: z.string(), rows: z.array(z.record(z.string(), z.unknown())) }),
  z.object({ totals: z.record(z.string(), z.int()) }),
]);
export type Line = z.infer<typeof Line>;

/** Rows by table. */
export type Totals = Record<string, number>;
