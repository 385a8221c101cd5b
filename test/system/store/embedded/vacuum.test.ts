import { expect, it, onTestFinished } from "vitest";
import { SYSTEM } from "../../../../src/incident/basics.ts";
import { createVacuum } from "../../../../src/store/embedded/vacuum.ts";
import { createIncidentStore } from "../../../../src/store/incidents.ts";
import { openDatabase } from "../../../../src/store/open.ts";
import { dataDir } from "../../../support/basics.ts";
import { log } from "../../../support/logger.ts";

it("reuses the space of finished jobs", async () => {
  const db = await openDatabase({ dataDir: dataDir() }, log);
  onTestFinished(db.close);
  const { id } = await createIncidentStore(db, String, () => {}).open(
    { title: "T", severity: "sev3", private: false },
    SYSTEM,
  );
  const bytes = async () => Number((await db.query("SELECT pg_relation_size('pending_work') AS n")).rows[0].n);
  const fill =
    "INSERT INTO pending_work (incident_id, kind, ref, lane) SELECT $1, 'job', generate_series(1, 5000), 'agents'";
  await db.query(fill, [id]);
  await db.query("DELETE FROM pending_work WHERE kind = 'job'");
  const bloated = await bytes();
  await createVacuum(db)();
  expect(await bytes()).toBeLessThan(bloated / 10);
});
