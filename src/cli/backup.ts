import type { Command } from "commander";
import { InputError, messageOf, SetupError } from "../lib/errors.ts";
import { oneLine, pluralize } from "../lib/text.ts";
import type { Totals } from "../store/backup/format.ts";
import type { Restored } from "../store/backup/restore.ts";

const describe = ({ incidents = 0, events = 0, artifacts = 0 }: Totals): string =>
  `${pluralize(incidents, "incident")}, ${pluralize(events, "event")} and ${pluralize(artifacts, "artifact")}`;

const report = ({ totals, lapsed }: Restored): string =>
  [
    `Restored ${describe(totals)}.`,
    ...(lapsed.length > 0 ? ["These requests have lapsed, since they may have run after the backup was made:"] : []),
    ...lapsed.map(({ incidentId, actionId, command }) => `  ${incidentId} ${actionId}: ${oneLine(command)}`),
  ].join("\n");

export function backupCommands(program: Command): void {
  program
    .command("backup")
    .description("write the whole store to one file, whether or not the bot is running")
    .argument("[file]", "where to write; a name that ends in .gz is compressed")
    .option("--out <file>", "the same as the argument")
    .action(async (file: string | undefined, { out }: { out?: string }) => {
      const path = file ?? out;
      if (!path) throw new InputError("Say where to write, as in: sitrep backup sitrep-backup.jsonl.gz");
      const { loadSettings } = await import("../config/load.ts");
      const { openStoreForCli } = await import("../store/open-for-cli.ts");
      const { writeBackup } = await import("../store/backup/write.ts");
      const { inspectSchema } = await import("../store/migrate.ts");
      const settings = loadSettings({ cwd: process.cwd(), variables: process.env, needsSlack: false });
      const db = await openStoreForCli(settings, inspectSchema);
      try {
        console.log(`Wrote ${describe(await writeBackup(db, path))} to ${path}.`);
      } catch (error) {
        throw new SetupError(`Cannot write ${path}: ${messageOf(error)}`);
      } finally {
        await db.close();
      }
    });

  program
    .command("restore")
    .description("fill an empty store from a backup")
    .argument("<file>", "what `sitrep backup` wrote")
    .action(async (file: string) => {
      const { loadSettings } = await import("../config/load.ts");
      const { createLogger } = await import("../observability/logger.ts");
      const { readBackup } = await import("../store/backup/read.ts");
      const { restoreBackup } = await import("../store/backup/restore.ts");
      const { openDatabase } = await import("../store/open.ts");
      const { env, dataDir } = loadSettings({ cwd: process.cwd(), variables: process.env, needsSlack: false });
      const backup = await readBackup(file);
      const db = await openDatabase(
        { databaseUrl: env.DATABASE_URL, dataDir },
        createLogger("silent", String),
        async (empty) => console.log(report(await restoreBackup(empty, backup))),
      );
      await db.close();
    });
}
