// Holds imports to the direction in docs/architecture.md. Biome checks for cycles between files.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

// A concern may import only those on an earlier line.
const LAYERS = [
  ["src/lib"],
  ["src/incident"],
  ["src/integrations"],
  ["src/redaction", "src/config", "src/triage", "src/playbooks", "src/charts", "blocks"],
  ["src/observability", "src/shell"],
  ["src/store", "src/model", "src/telemetry", "src/fix"],
  ["src/queue", "src/alerts", "src/changes", "src/postmortem"],
  ["src/integration-jobs"],
  ["src/report"],
  ["src/slack"],
  ["src/http", "agents"],
  ["src/app"],
  ["demo"],
  ["src/cli"],
];

// These see nothing of the project but the domain, and no package but those listed.
const SEALED = {
  "src/incident": ["zod"],
  blocks: ["@slack/types"],
  agents: ["zod", "async-mutex", "node:fs/promises", "node:path"],
};

const PURE_LIB = ["collections", "errors", "promql", "statistics", "text", "time"];

// A provider keeps its settings beside its code, and they count as config.
const isProviderSchema = (path) => /^src\/telemetry\/(?:[\w-]+\/)?schema\.ts$/.test(path);

const concernOf = (path) =>
  isProviderSchema(path) ? "src/config" : path.split("/", path.startsWith("src/") ? 2 : 1).join("/");
const layerOf = (concern) => LAYERS.findIndex((layer) => layer.includes(concern));

function fault(file, specifier) {
  const from = concernOf(file);
  if (layerOf(from) < 0) return `${from} has no place in the layers`;
  if (!specifier.startsWith(".")) {
    return SEALED[from]?.includes(specifier) === false ? `${from} may not use that package` : undefined;
  }
  const to = concernOf(join(dirname(file), specifier));
  if (to === from) return undefined;
  if (from in SEALED && to !== "src/incident" && to !== "src/lib")
    return `${from} may import only src/incident and src/lib`;
  if (from === "src/incident" && !PURE_LIB.some((name) => specifier.endsWith(`/lib/${name}.ts`)))
    return "that part of src/lib is not pure";
  return layerOf(to) < 0 || layerOf(to) >= layerOf(from) ? `${to} is not below ${from}` : undefined;
}

const faults = readdirSync(".")
  .filter((folder) => ["src", "agents", "blocks", "demo"].includes(folder))
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:^(?:import|export|\})[^"\n]*\bfrom |^import |\bimport\()"([^"]+)"/gm)]
      .map(([, specifier]) => [specifier, fault(file, specifier)])
      .filter(([, problem]) => problem)
      .map(([specifier, problem]) => `${file} imports ${specifier}: ${problem}`),
  );

console.log(faults.join("\n") || "Imports point the right way.");
process.exit(faults.length > 0 ? 1 : 0);
