import { setTimeout as sleep } from "node:timers/promises";
import { union, uniq } from "es-toolkit";
import type { Settings } from "../config/load.ts";
import type { Redact } from "../incident/ports.ts";
import { InputError, messageOf } from "../lib/errors.ts";
import { pluralize } from "../lib/text.ts";
import { createLogger } from "../observability/logger.ts";
import {
  incidentsHolding,
  linesOf,
  scrubbedIncidents,
  scrubberOf,
  scrubChanges,
  scrubIncident,
} from "../postmortem/record/scrub.ts";
import { fingerprintOf, isOf } from "../redaction/fingerprints.ts";
import { spellingsOf } from "../redaction/known.ts";
import { scrubSlack } from "../slack/delivery/scrub.ts";
import { connectSlack } from "../slack/transport/client.ts";
import type { Database } from "../store/database.ts";
import { deleteFingerprints, LOOK_EVERY_MS, loadFingerprints, saveFingerprints } from "../store/scrubbed-values.ts";
import { teamOf } from "./team.ts";

export interface ScrubRequest {
  db: Database;
  settings: Settings;
  id: string;
  value: string;
  report(line: string): void;
}

const spellingsIn = (value: string): string[] => uniq(linesOf(value).flatMap(spellingsOf));

/** False if it was known already. */
async function remember(db: Database, value: string): Promise<boolean> {
  const known = await loadFingerprints(db);
  const fresh = spellingsIn(value).filter((text) => !known.some((one) => isOf(one, text)));
  await saveFingerprints(db, fresh.map(fingerprintOf));
  return fresh.length > 0;
}

/** For a value that was scrubbed by mistake. False if it was not known. */
export async function forget(db: Database, value: string): Promise<boolean> {
  const spellings = spellingsIn(value);
  const known = (await loadFingerprints(db)).filter((one) => spellings.some((text) => isOf(one, text)));
  await deleteFingerprints(db, known);
  return known.length > 0;
}

async function scrubStore(db: Database, scrub: Redact): Promise<number> {
  let replaced = 0;
  for (const id of await incidentsHolding(db, scrub)) replaced += await scrubIncident(db, id, scrub);
  return replaced + (await scrubChanges(db, scrub));
}

/** The store first, so that Slack being down leaves the least behind. False when Slack was tried and not reached. */
export async function scrubEverywhere({
  db,
  settings: { env, config },
  id,
  value,
  report,
}: ScrubRequest): Promise<boolean> {
  const scrub = scrubberOf(value);
  const { rows } = await db.query("SELECT 1 FROM incidents WHERE id = $1", [id]);
  if (rows.length === 0) throw new InputError(`There is no incident ${id}.`);
  // A value that the record cannot do without is refused here, before it is remembered.
  let replaced = await scrubStore(db, scrub);
  if (await remember(db, value)) {
    // A running bot may write the value once more before it has heard of it.
    await sleep(2 * LOOK_EVERY_MS);
    replaced += await scrubStore(db, scrub);
  }
  report(
    replaced > 0
      ? `Replaced the value in ${pluralize(replaced, "place")} in the record.`
      : "The record does not hold that value.",
  );
  report("Sitrep keeps a salted hash of it, and redacts it from now on.");
  const slug = value
    .toLowerCase()
    .replace(/[^a-z\d]/g, "")
    .slice(0, 8);
  if (slug.length >= 6 && id.includes(slug))
    report("The incident's id and its channel's name hold a part of it, and do not change.");

  if (!env.SLACK_BOT_TOKEN) {
    report("SLACK_BOT_TOKEN is not set, so Slack was not searched.");
    return true;
  }
  try {
    const slack = await connectSlack(env.SLACK_BOT_TOKEN, env.SLACK_API_URL, createLogger("silent", scrub));
    // The record no longer shows where the value was, if an earlier run could not reach Slack.
    for (const one of union([id], await scrubbedIncidents(db))) {
      const { edited, deletedFiles, left } = await scrubSlack({ slack, sql: db, team: teamOf(config) }, one, scrub);
      if (one !== id && edited + deletedFiles + left.length === 0) continue;
      report(
        `In Slack, for ${one}, edited ${pluralize(edited, "message")} and deleted ${pluralize(deletedFiles, "file")}.`,
      );
      for (const place of left) report(`Still in ${place}`);
    }
    report("Rotate the secret: it may have been read.");
    return true;
  } catch (error) {
    report(`Slack was not scrubbed, so run this again: ${scrub(messageOf(error))}`);
    return false;
  }
}
