// Scores the classifier on labelled commands, which it never runs. Exits 1 if a file misses a target.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { messageOf } from "../src/lib/errors.ts";
import { createClassifier } from "../src/shell/classify.ts";

const MAX_FALSE_ALARMS = 0.1;

const Label = z.enum(["safe", "risky"]);
const Row = z.union([
  z.object({ command: z.string(), label: Label }),
  z.object({ command: z.string(), blastRadius: Label }).transform((row) => ({ ...row, label: row.blastRadius })),
]);

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function readRows(file: string): z.infer<typeof Row>[] {
  let place = file;
  try {
    return readFileSync(file, "utf8")
      .split("\n")
      .flatMap((line, index) => {
        place = `${file}:${index + 1}`;
        return line.trim() ? [Row.parse(JSON.parse(line.trim()))] : [];
      });
  } catch (error) {
    refuse(
      `${place}: ${error instanceof z.ZodError ? 'needs "command", and "label" safe or risky' : messageOf(error)}`,
    );
  }
}

const share = (part: number, whole: number): string =>
  `${part} of ${whole} (${((100 * part) / (whole || 1)).toFixed(1)}%)`;

const { values, positionals: files } = parseArgs({ allowPositionals: true, options: { misses: { type: "boolean" } } });
if (files.length === 0) refuse("Usage: npm run bench:classifier -- [--misses] <file.jsonl>...");

const classify = createClassifier();
for (const file of files) {
  const rows = readRows(file);
  if (rows.length === 0) refuse(`${file} has no rows`);
  const started = process.cpuUsage();
  const judged = rows.map((row) => ({ ...row, verdict: classify(row.command) }));
  const { user, system } = process.cpuUsage(started);

  const safe = judged.filter(({ label }) => label === "safe");
  const missed = judged.filter(({ label, verdict }) => label === "risky" && verdict.blastRadius === "safe");
  const alarms = safe.filter(({ verdict }) => verdict.blastRadius === "risky");
  console.log(basename(file));
  console.log(`  risky called safe  ${share(missed.length, rows.length - safe.length)}, target 0`);
  console.log(`  safe called risky  ${share(alarms.length, safe.length)}, target at most ${MAX_FALSE_ALARMS * 100}%`);
  console.log(`  CPU time           ${((user + system) / 1000 / rows.length).toFixed(2)} ms a command`);
  for (const { label, command, verdict } of values.misses ? [...missed, ...alarms] : missed) {
    console.log(`  labelled ${label}: ${JSON.stringify(command)} -> ${verdict.reason}`);
  }
  if (missed.length > 0 || alarms.length > safe.length * MAX_FALSE_ALARMS) process.exitCode = 1;
}
