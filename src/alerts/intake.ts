import { z } from "zod";
import { fire, stopFiring } from "../incident/alerts/decide.ts";
import { Alert } from "../incident/alerts/events.ts";
import type { Actor } from "../incident/basics.ts";
import type { Redact } from "../incident/ports.ts";
import { redactProse } from "../redaction/prose.ts";
import { type Sql, select } from "../store/database.ts";
import type { IncidentStore, Incidents } from "../store/incidents.ts";
import { fingerprint, type Report } from "./report.ts";

export interface Receipt {
  title: string;
  status: Report["status"];
  incidentId: string | null;
}

export type Intake = (source: string, reports: Report[]) => Promise<Receipt[]>;

const MONITORING: Actor = { kind: "monitoring" };
const Match = z.object({ id: z.string(), open: z.boolean() });

async function place(incidents: Incidents, sql: Sql, alert: Alert, report: Report): Promise<string | null> {
  if (report.status === "ignored") return null;
  const episode = report.episode ? fingerprint(report.episode) : "";
  const group = report.group ? fingerprint(report.group) : null;
  const [known] = await select(
    sql,
    Match,
    `SELECT id, ended_at IS NULL AS open FROM alerts JOIN incidents ON id = incident_id
     WHERE source = $1 AND key = $2 AND episode = $3`,
    [alert.source, alert.key, episode],
  );

  if (report.status === "resolved") {
    if (known?.open) await incidents.decide(known.id, MONITORING, stopFiring(alert));
    return known?.id ?? null;
  }
  if (known && episode) return known.id;

  const [related] = await select(
    sql,
    Match,
    `SELECT id, true AS open FROM incidents JOIN alerts ON id = incident_id
     WHERE ended_at IS NULL AND source = $1 AND (key = $2 OR group_key = $3) ORDER BY key = $2 DESC LIMIT 1`,
    [alert.source, alert.key, group],
  );
  const { title, severity, service } = alert;
  if (related) await incidents.decide(related.id, MONITORING, fire(alert));
  const { id } =
    related ?? (await incidents.open({ title, severity, service, private: false }, MONITORING, fire(alert)));
  await sql.query(
    `INSERT INTO alerts (source, key, episode, group_key, incident_id) VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (source, key, episode) DO UPDATE SET incident_id = $5`,
    [alert.source, alert.key, episode, group, id],
  );
  return id;
}

/** Resolves once every report is durable. */
export const createIntake =
  (store: IncidentStore, redact: Redact): Intake =>
  (source, reports) =>
    store.transaction(async (incidents, sql) => {
      // One intake at a time, across processes: two copies of an alert must not both find that it is new.
      await sql.query("SELECT pg_advisory_xact_lock(hashtext('sitrep intake'))");
      const receipts: Receipt[] = [];
      for (const report of reports) {
        const alert = Alert.parse(redactProse({ ...report, source, key: fingerprint(report.key) }, redact));
        const incidentId = await place(incidents, sql, alert, report);
        receipts.push({ title: alert.title, status: report.status, incidentId });
      }
      return receipts;
    });
