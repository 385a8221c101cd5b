import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import type { Settings } from "../config/load.ts";
import { InputError, messageOf, SetupError } from "../lib/errors.ts";
import type { Database } from "../store/database.ts";
import { endWithReader } from "./output.ts";

async function withStore<T>(work: (db: Database, settings: Settings) => Promise<T>): Promise<T> {
  const { loadSettings } = await import("../config/load.ts");
  const { openStoreForCli } = await import("../store/open-for-cli.ts");
  const settings = loadSettings({ cwd: process.cwd(), variables: process.env });
  const db = await openStoreForCli(settings);
  return work(db, settings).finally(() => db.close());
}

async function exportIncident(id: string, { out }: { out: string }): Promise<void> {
  const { exportFiles, readArtifacts } = await import("../postmortem/record/export.ts");
  const { writeFolder } = await import("../postmortem/record/folder.ts");
  const { createArtifacts } = await import("../store/artifacts.ts");
  const { readEvents } = await import("../store/incident-rows.ts");
  const files = await withStore(async (db) => {
    // Events first: an artifact is stored before the event that names it.
    const events = await readEvents(db, id, 0);
    if (events.length === 0) throw new InputError(`There is no incident ${id}.`);
    return exportFiles(id, events, await readArtifacts(createArtifacts(db), id));
  });
  const folder = join(out, id);
  await writeFolder(folder, files).catch((error: unknown) => {
    throw new SetupError(`Cannot write ${folder}: ${messageOf(error)}`);
  });
  console.log(folder);
}

async function printPostmortem(folder: string): Promise<void> {
  const { readFolder } = await import("../postmortem/record/folder.ts");
  const { rebuildPostmortem } = await import("../postmortem/rebuild.ts");
  const { markdown, problems, isReworded } = rebuildPostmortem(await readFolder(folder));
  if (isReworded) console.error("An earlier release wrote this folder's postmortem.md. The wording here is newer.");
  for (const problem of problems) console.error(problem);
  endWithReader();
  process.stdout.write(markdown);
}

async function scrubValue(id: string, given: string | undefined, options: { forget?: boolean }): Promise<void> {
  if (given === undefined && process.stdin.isTTY) console.error("Paste the value, then press Enter and Ctrl-D.");
  const value = given ?? (await text(process.stdin));
  const { forget, scrubEverywhere } = await import("../app/scrub.ts");
  if (options.forget) {
    const wasKnown = await withStore((db) => forget(db, value));
    console.log(wasKnown ? "Sitrep no longer redacts that value." : "Sitrep does not know that value.");
    return;
  }
  const isGone = await withStore((db, settings) => scrubEverywhere({ db, settings, id, value, report: console.log }));
  if (!isGone) process.exitCode = 1;
}

export function recordCommands(program: Command): void {
  program
    .command("export")
    .description("write an incident's record as a folder")
    .argument("<incident id>")
    .requiredOption("--out <dir>", "where the folder goes")
    .action(exportIncident);
  program
    .command("postmortem")
    .description("print the postmortem of an exported incident, from its files alone")
    .argument("<incident dir>")
    .action(printPostmortem);
  program
    .command("scrub")
    .description("replace a secret that slipped through, in every incident and from now on")
    .argument("<incident id>")
    .argument("[value]", "the secret; better given on standard input, which keeps it out of the shell's history")
    .option("--forget", "stop redacting a value that was scrubbed by mistake")
    .action(scrubValue);
}
