// Breaks an estate on loopback in many ways, and scores the built bot on each. docs/benchmarks.md has the method.
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import { stringify } from "yaml";
import { z } from "zod";
import { audit, describeFigure, type Figure, isTrue } from "./estate/audit.ts";
import { answerIn, closeWith, type Events, eventsOf, installBot, sendPage } from "./estate/bot.ts";
import { runInPrivateNetwork } from "./estate/cluster/network.ts";
import { FAULTS, faultNamed } from "./estate/faults.ts";
import { readRecording } from "./estate/recording.ts";
import { PROVIDERS, type ProviderType, type Replay, startReplayer } from "./estate/replay/replay.ts";
import { type Mark, mark, report } from "./estate/score.ts";
import { inParallel, until } from "./rig/basics.ts";
import { CLI } from "./rig/process.ts";
import { type Postgres, startPostgres } from "./rig/programs.ts";

const CONFIGS: ProviderType[][] = [
  ["prometheus", "kubernetes", "jaeger", "opensearch"],
  ["prometheus", "logs"],
];
/** An estate that is short of CPU gets slow, which would be recorded as part of the fault. */
const RECORDED_AT_ONCE = Math.ceil(availableParallelism() / 2);
/** A remedy is proposed just after the diagnosis, or not at all. */
const WAIT_FOR_REMEDY_MS = 1500;

const list = (text: string): string[] => text.split(",");
const options = new Command("bench:estate")
  .addOption(new Option("--record <dir>", "keep the recordings here").conflicts("replay"))
  .option("--replay <dir>", "use these recordings, and start no estate")
  .option("--only <faults>", `some of: ${Object.keys(FAULTS).join(", ")}`, list)
  .option("--providers <types>", `score one config, with some of: ${PROVIDERS.join(", ")}`, list)
  .option("--events <dir>", "save each incident's events here")
  .option("--postmortems <dir>", "close each incident, save its postmortem here, and check its figures")
  .option("--keep", "score nothing: serve the first fault until interrupted, and print its sitrep.yml")
  .parse()
  .opts<{
    record?: string;
    replay?: string;
    only?: string[];
    providers?: string[];
    events?: string;
    postmortems?: string;
    keep?: true;
  }>();

const faults = options.only ?? Object.keys(FAULTS);
for (const name of faults) faultNamed(name);
const configs = options.providers ? [z.array(z.enum(PROVIDERS)).parse(options.providers)] : CONFIGS;
const recordings = resolve(options.replay ?? options.record ?? mkdtempSync(join(tmpdir(), "sitrep-recordings-")));

async function record(fault: string): Promise<void> {
  console.error(`Recording ${fault} in ${recordings}`);
  await runInPrivateNetwork(join(import.meta.dirname, "estate/record.js"), [fault, join(recordings, fault)]);
}

const wrongFigures: Figure[] = [];

async function diagnose(fault: string, replay: Replay, types: ProviderType[], store: Postgres): Promise<Events> {
  const name = `${fault}.${types.join("+")}`;
  const site = await installBot({
    providers: replay.providers.filter(({ type }) => types.includes(type)),
    kubeconfig: types.includes("kubernetes") ? replay.kubeconfig : undefined,
    env: { DATABASE_URL: await store.createDatabase() },
  });
  try {
    for (const change of replay.changes) await site.ask("/changes", change);
    const id = await sendPage(site, replay.page);
    await until("a diagnosis", async () => answerIn(await eventsOf(site, id)), { everyMs: 200 });
    await sleep(WAIT_FOR_REMEDY_MS);
    const events = await eventsOf(site, id);
    if (options.events) writeFileSync(join(options.events, `${name}.json`), JSON.stringify(events, null, 1));
    if (options.postmortems) {
      const postmortem = await closeWith(site, id, "close --override The recording ends here");
      writeFileSync(join(options.postmortems, `${name}.md`), postmortem);
      const figures = audit(postmortem, replay.happened);
      wrongFigures.push(...figures.filter((figure) => !isTrue(figure)));
      console.log(`${name}: ${figures.map(describeFigure).join(", ") || "no figures"}`);
    }
    return events;
  } finally {
    await site.stop();
  }
}

async function keep(fault: string, types: ProviderType[]): Promise<void> {
  const replayer = await startReplayer(types);
  const replay = await replayer.serve(readRecording(join(recordings, fault)));
  const config = stringify({ approvers: ["U0APPROVER"], providers: replay.providers });
  writeFileSync(join(replay.dir, "sitrep.yml"), config);
  writeFileSync(join(replay.dir, "page.json"), JSON.stringify(replay.page));
  const cluster = replay.kubeconfig ? `KUBECONFIG=${replay.kubeconfig} ` : "";
  console.log(`${config}\nThe alert is in page.json. Stop this with Ctrl-C, or: kill ${process.pid}\n`);
  console.log(`cd ${replay.dir} && ${cluster}node ${CLI} investigate --at ${new Date().toISOString()}`);
  await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  await replay.stop();
  await replayer.stop();
}

async function score(): Promise<boolean> {
  const [replayer, store] = await Promise.all([startReplayer([...new Set(configs.flat())]), startPostgres()]);
  const sheets = configs.map((types) => ({ types, marks: [] as Mark[] }));
  try {
    for (const fault of faults) {
      console.error(`Replaying ${fault}`);
      const recording = readRecording(join(recordings, fault));
      const replay = await replayer.serve(recording);
      const scoring = sheets.map(async ({ types, marks }) => {
        const events = await diagnose(fault, replay, types, store);
        marks.push(mark(fault, recording.truth, answerIn(events)));
      });
      await Promise.all(scoring).finally(replay.stop);
    }
  } finally {
    await Promise.all([replayer.stop(), store.remove()]);
  }
  const reports = sheets.map(({ types, marks }) => report(`With ${types.join(", ")}`, marks));
  for (const { text } of reports) console.log(text);
  if (options.postmortems) console.log(`Wrong figures in postmortems: ${wrongFigures.length} (target 0)`);
  return reports.every(({ met }) => met) && wrongFigures.length === 0;
}

for (const dir of [options.events, options.postmortems]) if (dir) mkdirSync(dir, { recursive: true });
if (!options.replay) await inParallel(faults.length, RECORDED_AT_ONCE, (n) => record(faults[n] ?? ""));
const missing = faults.filter((fault) => !existsSync(join(recordings, fault)));
if (missing.length > 0) throw new Error(`${recordings} has no recording of ${missing.join(", ")}`);
if (options.keep) await keep(faults[0] ?? "", configs[0] ?? []);
else process.exitCode = (await score()) ? 0 : 1;
