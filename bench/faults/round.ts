import { setTimeout as sleep } from "node:timers/promises";
import { teamOf } from "../../src/app/team.ts";
import { loadSettings } from "../../src/config/load.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { exportFiles, readArtifacts } from "../../src/postmortem/record/export.ts";
import { createArtifacts } from "../../src/store/artifacts.ts";
import { createIncidentStore } from "../../src/store/incidents.ts";
import { openStoreForCli } from "../../src/store/open-for-cli.ts";
import { until } from "../rig/basics.ts";
import { startPostgres, startRedis } from "../rig/programs.ts";
import { type Site, startSite } from "../rig/site.ts";
import { KILL, LEASE_SECONDS, type Servers, wreak } from "./chaos.ts";
import { checkAlerts, checkApprovals, checkCitations, checkCommands, commandsRun } from "./checks.ts";
import { createDice, type Dice } from "./dice.ts";
import { startFlakyModel } from "./model.ts";
import { play, type Story, WAIT } from "./story.ts";
import { checkTimeline } from "./timeline.ts";
import { LONGEST, longestJobWait } from "./waits.ts";

export type Layout = "cluster" | "embedded";

export interface Plan {
  layout: Layout;
  kills: number;
  /** How many incidents are under way at any time. */
  incidents: number;
  seed: string;
}

type Tell = (news: string) => void;

export interface Report {
  incidents: number;
  commandsRun: number;
  faults: Map<string, number>;
  /** The longest waits, in seconds. */
  waits: typeof LONGEST;
  /** Empty when every promise held. */
  problems: string[];
}

async function audit(site: Site, stories: Story[]): Promise<string[]> {
  const settings = loadSettings({ cwd: site.dir, variables: site.env, needsSlack: false });
  const db = await openStoreForCli(settings);
  try {
    const owed =
      "SELECT kind FROM pending_work WHERE lane = 'delivery' AND coalesce(run_at, now()) < now() + interval '1 minute'";
    await until("delivery to end", async () => (await db.query(owed)).rows.length === 0, WAIT);
    const store = createIncidentStore(db, String, () => {});
    const ids = (await store.list({ limit: 1_000_000 })).map(({ id }) => id);
    const logs = new Map(await Promise.all(ids.map(async (id) => [id, await store.events(id)] as const)));
    const problems = [
      ...stories.flatMap((story) => checkAlerts(site, story, logs)),
      ...checkApprovals(site.approver.id, logs),
      ...checkCommands(commandsRun(site), stories, logs),
    ];
    for (const [id, events] of logs) {
      const channel = site.channelOf(id);
      if (!channel) continue;
      problems.push(...checkTimeline(id, events, channel, teamOf(settings.config)));
      const file = channel.messages
        .flatMap(({ files = [] }) => files)
        .find(({ name }) => name.endsWith("postmortem.md"));
      const postmortem = site.slack.workspace.uploads.get(file?.id ?? "")?.content?.toString() ?? "";
      const record = exportFiles(id, events, await readArtifacts(createArtifacts(db), id));
      problems.push(...checkCitations(id, postmortem, record));
    }
    return problems;
  } finally {
    await db.close();
  }
}

async function run(site: Site, servers: Servers | undefined, plan: Plan, dice: Dice, tell: Tell): Promise<Report> {
  const stories: Story[] = [];
  const problems: string[] = [];
  let calm = false;
  const faults = new Map<string, number>();
  function onStrike(name: string): void {
    const times = (faults.get(name) ?? 0) + 1;
    faults.set(name, times);
    if (name === KILL && times % 10 === 0) tell(`${times} kills, ${stories.length} incidents`);
  }
  site.slack.faults.rateLimits = true;
  const chaos = wreak({ site, servers, onStrike }, plan.kills, dice.fork()).finally(() => {
    calm = true;
  });

  async function keepPlaying(own: Dice): Promise<void> {
    while (!calm) {
      const story: Story = { title: `Drill ${stories.length + 1} fault`, receipts: [], approved: new Set(), steps: [] };
      stories.push(story);
      await play(site, story, own, () => calm).catch((error: unknown) => {
        problems.push(messageOf(error));
        tell(messageOf(error));
      });
      await sleep(own.between(0, 1000));
    }
  }
  let over = false;
  const playing = Promise.all([
    chaos,
    ...Array.from({ length: plan.incidents }, () => keepPlaying(dice.fork())),
  ]).finally(() => {
    over = true;
  });
  const [job] = await Promise.all([longestJobWait(site, () => over), playing]);
  const steps = stories.flatMap((story) => story.steps);
  const waits = { job: Math.round(job), step: Math.max(0, ...steps.map(({ seconds }) => seconds)) };
  if (job > LONGEST.job) problems.push(`A job was due for ${waits.job} s before a worker took it`);
  for (const { what, seconds } of steps)
    if (seconds > LONGEST.step) problems.push(`People waited ${seconds} s for ${what}`);

  for (const bot of site.processes) {
    await until(`the ${bot.role} to be ready`, async () => (await fetch(`${bot.url}/readyz`)).ok, WAIT);
    problems.push(...bot.crashes.map((lastWords) => `A ${bot.role} crashed:\n${lastWords}`));
  }
  // A late job may add an event between reading the log and reading the channel, so a problem must be seen twice.
  const seen = await audit(site, stories);
  problems.push(...(seen.length > 0 ? await sleep(3000).then(() => audit(site, stories)) : []));
  return { incidents: stories.length, commandsRun: commandsRun(site).length, faults, waits, problems };
}

/** Runs incidents against the built bot while everything around it fails, and then checks what it promises. */
export async function faultRound(plan: Plan, tell: Tell = () => {}): Promise<Report> {
  const dice = createDice(`${plan.seed} ${plan.layout}`);
  const model = await startFlakyModel(dice.fork());
  let servers: Servers | undefined;
  let site: Site | undefined;
  try {
    if (plan.layout === "cluster") servers = { postgres: await startPostgres(), redis: await startRedis() };
    site = await startSite({
      roles: servers ? ["gateway", "gateway", "worker", "worker"] : ["all"],
      env: {
        ANTHROPIC_API_KEY: "sk-ant-only-for-loopback",
        ANTHROPIC_BASE_URL: model.url,
        ...(servers && { DATABASE_URL: await servers.postgres.createDatabase(), REDIS_URL: servers.redis.url }),
      },
      config: { jobs: { leaseSeconds: LEASE_SECONDS } },
    });
    return await run(site, servers, plan, dice, tell);
  } finally {
    await site?.stop();
    await Promise.all([servers?.postgres.remove(), servers?.redis.stop(), model.close()]);
  }
}
