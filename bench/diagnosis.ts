// Scores triage on labelled incidents, beside simple baselines. Only this file reads the answers.
import { join } from "node:path";
import { z } from "zod";
import type { Hypothesis } from "../src/incident/diagnosis/result.ts";
import { enforceEvidence } from "../src/incident/diagnosis/rules.ts";
import type { Snapshot } from "../src/incident/snapshot.ts";
import { groupBy, partition } from "../src/lib/collections.ts";
import { InputError } from "../src/lib/errors.ts";
import { median } from "../src/lib/statistics.ts";
import { parseJsonFile } from "../src/telemetry/snapshot/files/json.ts";
import { readTextFile } from "../src/telemetry/snapshot/files/text-file.ts";
import { readSnapshot } from "../src/telemetry/snapshot/read.ts";
import { largest } from "../src/triage/statistics.ts";
import { createTriage } from "../src/triage/triage.ts";
import { BASELINES, ClusterObjects, type Guess, mostCommonFirst } from "./diagnosis-baselines.ts";

const Answer = z.object({ service: z.string().nullish(), change: z.string().nullish(), fault: z.string().nullish() });
type Answer = z.infer<typeof Answer>;

const NO_CHANGE = "no change";
const triage = createTriage();

/** A case is labelled with a service, or else with the change at fault, which may be none. */
const labelOf = ({ service, change }: Answer): string => service ?? change ?? NO_CHANGE;

/** From 1; Infinity if no guess is right. */
function placeOf(answer: Answer, guesses: readonly Guess[]): number {
  const fits = ({ service, change = NO_CHANGE }: Guess): boolean =>
    (answer.service ? service : change) === labelOf(answer);
  return guesses.findIndex(fits) + 1 || Infinity;
}

interface Outcome {
  name: string;
  answer: Answer;
  place: number;
  /** With only its metrics, and no topology. */
  barePlace?: number;
  leading?: Hypothesis;
  signals: number;
  ms: number;
  /** For each baseline that has a guess: its place in each of its variants. */
  baselines: Map<string, number[]>;
}

async function diagnose(snapshot: Snapshot): Promise<Hypothesis[]> {
  const { findings, results } = await triage(snapshot, "bench", new AbortController().signal);
  return enforceEvidence(findings, results, { snapshot }).hypotheses;
}

async function run(dir: string, name: string, answer: Answer): Promise<Outcome> {
  const started = performance.now();
  const snapshot = await readSnapshot(join(dir, name));
  const hypotheses = await diagnose(snapshot);
  const ms = performance.now() - started;

  const { metrics, logs, traces, changes, conditions } = snapshot;
  const bare =
    answer.service && metrics.length > 0 && (await diagnose({ ...snapshot, logs: [], traces: [], topology: [] }));
  const objects = await readTextFile(join(dir, name, "kubernetes.json"));
  const input = { snapshot, cluster: objects && parseJsonFile(objects, ClusterObjects) };
  const baselines = BASELINES.filter(({ names }) => names === (answer.service ? "service" : "change"))
    .map(({ title, variants }) => ({ title, guesses: variants.map((guess) => guess(input)) }))
    .filter(({ guesses }) => guesses.some(({ length }) => length > 0))
    .map(({ title, guesses }) => [title, guesses.map((some) => placeOf(answer, some))] as const);
  return {
    name,
    answer,
    place: placeOf(answer, hypotheses),
    barePlace: bare ? placeOf(answer, bare) : undefined,
    leading: hypotheses[0],
    signals: [metrics, logs, traces, changes].filter(({ length }) => length > 0).length + (conditions ? 1 : 0),
    ms,
    baselines: new Map(baselines),
  };
}

const isHealthy = ({ answer }: Outcome): boolean => answer.fault === "healthy";
const isConfident = ({ leading }: Outcome): boolean => leading !== undefined && leading.confidence !== "low";
const isRight = (outcome: Outcome): boolean => (isHealthy(outcome) ? !outcome.leading : outcome.place === 1);

function share(outcomes: readonly Outcome[], holds: (outcome: Outcome) => boolean): string {
  const [part, whole] = [outcomes.filter(holds).length, outcomes.length];
  return whole === 0 ? "none" : `${part}/${whole} (${Math.round((100 * part) / whole)}%)`;
}

const row = (title: string, ...cells: string[]): void =>
  console.log(`  ${title.padEnd(40)}${cells.map((cell) => cell.padEnd(15)).join("")}`.trimEnd());

function printRanks(outcomes: Outcome[]): void {
  const ranks = (title: string, placeIn: (outcome: Outcome) => number | undefined): void =>
    row(title, ...[1, 3].map((top) => share(outcomes, (each) => (placeIn(each) ?? Infinity) <= top)));
  row("", "top-1", "top-3");
  ranks("triage", ({ place }) => place);
  if (outcomes.some(({ barePlace }) => barePlace))
    ranks("triage, metrics only, no topology", ({ barePlace }) => barePlace);
  for (const { title, variants } of BASELINES.filter(({ title }) =>
    outcomes.some(({ baselines }) => baselines.has(title)),
  )) {
    const firsts = variants.map((_, at) => outcomes.filter(({ baselines }) => baselines.get(title)?.[at] === 1).length);
    ranks(title, ({ baselines }) => baselines.get(title)?.[firsts.indexOf(largest(firsts))]);
  }
  const labels = mostCommonFirst(outcomes.map(({ answer }) => labelOf(answer)));
  ranks("commonest label", ({ answer }) => labels.indexOf(labelOf(answer)) + 1);
  const byCluster = (outcome: Outcome): boolean =>
    isRight(outcome) && outcome.leading?.supportingEvidence.some(({ source }) => source.startsWith("cluster")) === true;
  if (outcomes.some(byCluster)) row("right, with the cluster's reason", share(outcomes, byCluster));
}

function printConfidence(outcomes: Outcome[]): void {
  const [healthy, faulty] = partition(outcomes, isHealthy);
  const eligible = faulty.filter(({ signals }) => signals >= 2);
  if (healthy.length > 0) row("healthy, and nothing stands out", share(healthy, isRight));
  row(
    "confident and right, of two signals",
    share(eligible, (each) => isConfident(each) && isRight(each)),
  );
  row(
    "confident and wrong",
    share(outcomes, (each) => isConfident(each) && !isRight(each)),
  );
}

function print(set: string, outcomes: Outcome[], withMisses: boolean): void {
  console.log(`\n${set}`);
  if (!outcomes.every(isHealthy)) printRanks(outcomes.filter((each) => !isHealthy(each)));
  printConfidence(outcomes);
  const times = outcomes.map(({ ms }) => ms);
  row("time to read and triage", `median ${Math.round(median(times))} ms, longest ${Math.round(largest(times))} ms`);
  for (const { name, answer, leading } of withMisses ? outcomes.filter((each) => !isRight(each)) : []) {
    const said = leading ? `[${leading.confidence}] ${leading.statement}` : "nothing stands out";
    console.log(`  missed ${name} (${labelOf(answer)}, ${answer.fault}): ${said}`);
  }
}

try {
  const args = process.argv.slice(2);
  const [dir, ...extra] = args.filter((arg) => arg !== "--misses");
  if (!dir || extra.length > 0) throw new InputError("Usage: npm run bench:diagnosis -- <dir> [--misses]");
  const file = await readTextFile(join(dir, "answers.json"));
  if (!file) throw new InputError(`${dir} has no answers.json. docs/benchmarks.md describes it.`);
  const answers = Object.entries(parseJsonFile(file, z.record(z.string(), Answer)));
  if (answers.length === 0) throw new InputError(`${file.path} lists no cases.`);

  const all: Outcome[] = [];
  for (const [set, cases] of groupBy(answers, ([name]) => (name.includes("/") && name.split("/")[0]) || "cases")) {
    const outcomes: Outcome[] = [];
    for (const [name, answer] of cases) outcomes.push(await run(dir, name, answer));
    print(set, outcomes, args.includes("--misses"));
    all.push(...outcomes);
  }
  console.log("\nall sets");
  printConfidence(all);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exit(2);
}
