// Writes the config's JSON Schema into the package. With --docs, also rewrites the table of keys in the docs.
import { readFileSync, writeFileSync } from "node:fs";
import { configJsonSchema } from "../dist/src/config/json-schema.js";
import { referenceTable } from "./config-reference.mjs";

const schema = configJsonSchema();
writeFileSync("dist/sitrep.schema.json", `${JSON.stringify(schema, null, 2)}\n`);

if (process.argv.includes("--docs")) {
  const page = "docs/configuration.md";
  const [prose] = readFileSync(page, "utf8").split(/^\| Key +\| Default/m);
  writeFileSync(page, prose + referenceTable(schema));
}
