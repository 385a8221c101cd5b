import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import manifest from "../../package.json" with { type: "json" };

/** Creating an embedded database takes seconds, so tests copy an empty one. */
export default async function setup({ provide }) {
  const blank = join(
    import.meta.dirname,
    `../../node_modules/.cache/pglite-${manifest.dependencies["@electric-sql/pglite"]}`,
  );
  if (!existsSync(blank)) {
    await mkdir(dirname(blank), { recursive: true });
    const draft = await mkdtemp(`${blank}-`);
    await (await PGlite.create(draft)).close();
    await rename(draft, blank);
  }
  const scratch = await mkdtemp(join(tmpdir(), "sitrep-"));
  provide("blankDatabase", blank);
  provide("scratch", scratch);
  return () => rm(scratch, { recursive: true, force: true });
}
