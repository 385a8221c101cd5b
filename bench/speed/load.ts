import { fork } from "node:child_process";
import { once } from "node:events";
import { Agent } from "undici";
import { type Site, send } from "../rig/site.ts";
import { atRate, type Figure, median, ms, quantile, type Sizes, throughput } from "./measure.ts";

const CLIENTS = 32;
const SERVICES = 10;
const RATE = 200;

/** Each is new, so each is stored as an event. They fall into ten incidents. */
export function alertMaker(kind: string): () => object {
  let serial = 0;
  return () => ({
    title: `Errors on ${kind} host ${++serial}`,
    service: `${kind}-${serial % SERVICES}`,
    severity: "sev3",
    description: "More than 5% of requests have failed for five minutes.",
  });
}

async function warmThroughput(seconds: number, work: () => Promise<unknown>): Promise<number> {
  await throughput(CLIENTS, seconds / 3, work);
  return throughput(CLIENTS, seconds, work);
}

async function bareRate(databaseUrl: string, seconds: number): Promise<number> {
  const server = fork(new URL("./bare-server.js", import.meta.url), [databaseUrl]);
  const dispatcher = new Agent();
  try {
    const [url] = await once(server, "message", { signal: AbortSignal.timeout(30_000) });
    const next = alertMaker("bare");
    return await warmThroughput(seconds, () => send(dispatcher, String(url), next()));
  } finally {
    await dispatcher.destroy();
    server.kill();
  }
}

/** `bareDatabase` is an empty database on the bot's server, where there is one. */
export async function intake(site: Site, { seconds }: Sizes, bareDatabase?: string): Promise<Figure[]> {
  const bare = bareDatabase ? await bareRate(bareDatabase, seconds / 2) : undefined;
  const next = alertMaker("flood");
  const rate = await warmThroughput(seconds / 2, () => site.alert(next()));
  const against = bare ? `, ${(rate / bare).toFixed(2)} of the bare server's ${Math.round(bare)}/s` : "";
  const measured = `${Math.round(rate)}/s${against}`;
  return [
    {
      work: "Durable alert intake",
      target: "half a bare server's rate",
      measured,
      met: bare === undefined ? undefined : rate >= bare / 2,
    },
  ];
}

export async function underLoad(site: Site, { seconds }: Sizes): Promise<Figure[]> {
  const next = alertMaker("steady");
  const channel = site.slack.workspace.addChannel("general", site.approver.id);
  await atRate(RATE / 2, seconds / 4, () => site.alert(next()));
  const alone = await atRate(RATE, seconds, () => site.alert(next()));

  const triaged: string[] = [];
  const [beside, acks] = await Promise.all([
    atRate(RATE, seconds, () => site.alert(next())),
    atRate(20, seconds, () => site.approver.command(channel, "help")),
    atRate(1, seconds, async (n) => triaged.push(await site.alert({ title: `Slow ${n}`, service: `service-${n}` }))),
  ]);
  const logs = await Promise.all(triaged.map((id) => site.ask(`/api/incidents/${id}`)));
  const runs = logs.filter((log) => log.includes('"diagnosis_completed"')).length;

  const figure = (work: string, spans: number[]): Figure => ({
    work,
    target: "p99 under 100 ms",
    measured: `p99 ${ms(quantile(spans, 0.99))}, median ${ms(median(spans))}`,
    met: quantile(spans, 0.99) < 100,
  });
  if (runs === 0) throw new Error("Triage never ran");
  return [
    figure(`Webhook answer at ${RATE} alerts a second`, alone),
    figure("The same, while an incident opens and is triaged each second", beside),
    figure("Slack acknowledgement under that load, with triage running", acks),
  ];
}
