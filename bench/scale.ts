// One diagnosis at ten times the usual size: how long it takes, its memory, and how the API answers meanwhile.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { messageOf } from "../src/lib/errors.ts";
import { type Answer, answerIn, eventsOf, installBot, sendPage } from "./estate/bot.ts";
import { until } from "./rig/basics.ts";
import { startPostgres } from "./rig/programs.ts";
import type { Site } from "./rig/site.ts";
import { bigLogs } from "./scale/logs.ts";
import { manyServices } from "./scale/metrics.ts";
import type { Scene } from "./scale/scene.ts";
import { atRate, ms, quantile } from "./speed/measure.ts";

const SIZES = {
  logs: { title: "40 logs of 8 MB", generate: bigLogs },
  metrics: { title: "500 services of 60 metrics", generate: manyServices },
};
const API_CALLS_A_SECOND = 50;

const [only] = new Command("bench:scale").addArgument(new Argument("[size]").choices(Object.keys(SIZES))).parse().args;

function megabytes(pid: number | undefined, key: "VmRSS" | "VmHWM"): number {
  return (Number(new RegExp(`${key}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}

async function diagnose(site: Site, { paged, end }: Scene): Promise<Answer & { seconds: number }> {
  const began = performance.now();
  const alert = {
    status: "firing",
    labels: { alertname: "HighErrorRate", service: paged },
    startsAt: new Date(end).toISOString(),
    generatorURL: "",
  };
  const id = await sendPage(site, { status: "firing", alerts: [alert] });
  const answer = await until("a diagnosis", async () => answerIn(await eventsOf(site, id)), { everyMs: 100 }).catch(
    (error: unknown): Answer => ({ summary: messageOf(error), leading: undefined, commands: [] }),
  );
  return { ...answer, seconds: (performance.now() - began) / 1000 };
}

async function measure(site: Site, scene: Scene): Promise<[figure: string, met: boolean][]> {
  const failures = new Set<string>();
  const ask = (): Promise<string> =>
    site.ask("/api/incidents").catch((error: unknown) => {
      failures.add(messageOf(error));
      throw error;
    });
  const askForASecond = (): Promise<number[]> => atRate(API_CALLS_A_SECOND, 1, ask);
  await askForASecond();
  const pid = site.processes[0]?.pid;
  // This makes the kernel count the peak from now.
  writeFileSync(`/proc/${pid}/clear_refs`, "5");
  const before = megabytes(pid, "VmRSS");

  const seconds: Promise<number[]>[] = [askForASecond()];
  const asking = setInterval(() => seconds.push(askForASecond()), 1000);
  const answer = await diagnose(site, scene).finally(() => clearInterval(asking));
  const p99 = quantile((await Promise.all(seconds)).flat(), 0.99);
  const grew = megabytes(pid, "VmHWM") - before;
  console.error([answer.leading?.statement ?? answer.summary, ...failures].join("\n"));
  const right = answer.leading?.service?.split("/").at(-1) === scene.broken;
  return [
    [right ? "right" : `wrong (${answer.leading?.service ?? "none"})`, right],
    [`${answer.seconds.toFixed(1)} s`, answer.seconds < 10],
    [`${grew.toFixed(0)} MB`, grew < 500],
    [ms(p99), p99 < 100],
  ];
}

const rows = ["| Size | Service | Time (10 s) | More memory (500 MB) | API p99 (100 ms) |", `${"| --- ".repeat(5)}|`];
const store = await startPostgres();
for (const [name, { title, generate }] of Object.entries(SIZES)) {
  if (only && only !== name) continue;
  const dir = mkdtempSync(join(tmpdir(), "sitrep-scale-"));
  const scene = await generate(dir);
  const site = await installBot({ providers: [scene.provider], env: { DATABASE_URL: await store.createDatabase() } });
  const figures = await measure(site, scene).finally(async () => {
    await Promise.all([site.stop(), scene.stop?.()]);
    rmSync(dir, { recursive: true, force: true });
  });
  rows.push(`| ${title} | ${figures.map(([figure, met]) => (met ? figure : `${figure} (missed)`)).join(" | ")} |`);
  if (figures.some(([, met]) => !met)) process.exitCode = 1;
}
await store.remove();
console.log(rows.join("\n"));
