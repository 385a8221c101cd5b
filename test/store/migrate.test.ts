import { expect, test } from "vitest";
import { knownMigrations, migrate, migrateTo } from "../../src/store/migrate.ts";
import { openDatabase } from "../../src/store/open.ts";
import { slackLedger } from "../../src/store/slack-ledger.ts";
import { dataDir } from "../support/basics.ts";
import { log } from "../support/logger.ts";

const NOTES = [
  ["invite-U1", null, true],
  ["taken inc-a", null, true],
  ["create inc-a", "2", 2],
  ["search inc-a", "", ""],
  ["topic", "123", "123"],
  ["thread-1.5", "1700000000.000100", "1700000000.000100"],
  ["bookmark-Runbook", "f00 Bk1", { link: "f00", id: "Bk1" }],
  ["bookmark-Alert", " ", { link: "" }],
  ["channel-refused", "restricted_action 1700000000000", { refusal: "restricted_action", at: 1700000000000 }],
];

test("the first release's ledger keeps its notes and its posts", async ({ onTestFinished }) => {
  const firstRelease = (await knownMigrations()).slice(0, 5);
  const db = await openDatabase({ dataDir: dataDir() }, log, (sql) => migrateTo(sql, firstRelease));
  onTestFinished(db.close);
  await db.query(`INSERT INTO incidents (id, version, title, status, severity, private, opened_at)
    VALUES ('inc-a', 1, 'A', 'investigating', 'sev3', false, now())`);
  const posts = [
    ["pin", null, null],
    ["card", "abc", "C1"],
    ["event-2", "merged", "C1"],
  ];
  for (const row of [...NOTES.map(([key, digest]) => [key, digest, null]), ...posts]) {
    await db.query("INSERT INTO slack_messages (incident_id, key, digest, channel) VALUES ('inc-a', $1, $2, $3)", row);
  }

  await migrate(db);

  const ledger = slackLedger(db, "inc-a");
  expect(await ledger.notes(NOTES.map(([key]) => key))).toEqual(new Map(NOTES.map(([key, , value]) => [key, value])));
  expect(await ledger.count("create inc-a")).toBe(3);
  expect(Object.fromEntries(await ledger.find(posts.map(([key]) => key)))).toMatchObject({
    pin: { channel: null },
    card: { digest: "abc", merged: false },
    "event-2": { merged: true },
  });
});
