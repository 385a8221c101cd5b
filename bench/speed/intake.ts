import { fork } from "node:child_process";
import { once } from "node:events";
import { Agent } from "undici";
import { type Site, send } from "../rig/site.ts";
import { alertMaker } from "./load.ts";
import { type Figure, median, type Sizes, throughput } from "./measure.ts";

const TURNS = 5;

type Sender = () => Promise<unknown>;

/** The median rate of each. They take turns, so that a machine whose speed drifts treats them alike. */
async function ratesOf(senders: Sender[], { clients, seconds }: Sizes): Promise<number[]> {
  for (const sender of senders) await throughput(clients, seconds, sender);
  const rates = senders.map((): number[] => []);
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [index, sender] of senders.entries()) rates[index]?.push(await throughput(clients, seconds / 4, sender));
  }
  return rates.map(median);
}

async function besideBareServer(bot: Sender, databaseUrl: string, sizes: Sizes): Promise<number[]> {
  const server = fork(new URL("./bare-server.js", import.meta.url), [databaseUrl]);
  const dispatcher = new Agent();
  try {
    const [url] = await once(server, "message", { signal: AbortSignal.timeout(30_000) });
    const next = alertMaker("bare");
    return await ratesOf([bot, () => send(dispatcher, String(url), next())], sizes);
  } finally {
    await dispatcher.destroy();
    server.kill();
  }
}

/** `bareDatabase` is an empty database on the bot's server, where there is one. */
export async function intake(site: Site, sizes: Sizes, bareDatabase?: string): Promise<Figure> {
  const next = alertMaker("flood");
  const bot: Sender = () => site.ask("/alerts", next());
  const [rate = 0, bare] = await (bareDatabase ? besideBareServer(bot, bareDatabase, sizes) : ratesOf([bot], sizes));
  const against = bare ? `, ${(rate / bare).toFixed(2)} of the bare server's ${Math.round(bare)}/s` : "";
  return {
    work: "Durable alert intake",
    target: "half a bare server's rate",
    measured: `${Math.round(rate)}/s${against}`,
    met: bare === undefined ? undefined : rate >= bare / 2,
  };
}
