import { messageOf } from "../../src/lib/errors.ts";
import { until } from "../rig/basics.ts";
import type { Site } from "../rig/site.ts";
import { atRate, type Figure, median } from "./measure.ts";

const ALERTS_AN_INCIDENT = 40;
const WAIT = { timeoutMs: 180_000, everyMs: 500 };

/** Incidents open, gather alerts, are closed and get their postmortems, at an even pace. */
export async function soak(site: Site, minutes: number, secondsAnIncident: number): Promise<Figure[]> {
  async function incident(n: number): Promise<void> {
    const alert = (count: number): Promise<string> =>
      site.insist({ title: `Soak ${n} ${count}`, service: `soak-${n}` });
    const id = await alert(0);
    await atRate(ALERTS_AN_INCIDENT / secondsAnIncident, secondsAnIncident, (count) => alert(count + 1));
    const channel = await until(`the channel of ${id}`, () => site.channelOf(id), WAIT);
    // Until the card is there, Sitrep may not have noted that the channel is this incident's.
    await until(`the card of ${id}`, () => channel.messages.length > 0, WAIT);
    const close = (): Promise<boolean> => site.approver.command(channel, "close --override a drill").then(() => true);
    await until(`the closing of ${id}`, close, WAIT);
    await until(`the postmortem of ${id}`, () => channel.messages.some(({ files }) => files), WAIT);
    // The stand-in's own log is no part of what is measured.
    site.slack.calls.length = 0;
    site.slack.envelopes.length = 0;
  }

  function tell(error: unknown): never {
    console.error(messageOf(error), site.processes[0]?.troubles.at(-1) ?? "");
    throw error;
  }

  const samples: { resident: number; heap: number }[] = [];
  async function sample(): Promise<void> {
    const text = await site.ask("/metrics");
    const read = (kind: string): number => Number(new RegExp(`kind="${kind}"} (\\d+)`).exec(text)?.[1]) / 2 ** 20;
    samples.push({ resident: read("resident"), heap: read("heap") });
  }
  const seconds = minutes * 60;
  const [spans] = await Promise.all([
    atRate(1 / secondsAnIncident, seconds, (n) => incident(n).catch(tell)),
    atRate(1, seconds, sample),
  ]);

  // The heap's lowest point is what a collection leaves.
  const fifths = [0, 1, 2, 3, 4].map((n) => samples.slice((samples.length * n) / 5, (samples.length * (n + 1)) / 5));
  const heaps = fifths.map((stretch) => Math.round(Math.min(...stretch.map(({ heap }) => heap))));
  const residents = fifths.map((stretch) => Math.round(median(stretch.map(({ resident }) => resident))));
  // The first fifth warms up.
  const isFlat = ([, second = 0, , , last = Number.NaN]: number[]): boolean => last <= 1.1 * second;
  const failed = spans.filter((span) => !Number.isFinite(span)).length;
  return [
    {
      work: `${minutes} minutes of steady load`,
      target: "memory flat",
      measured: `heap ${heaps.join(", ")} MiB; resident ${residents.join(", ")} MiB; ${failed} of ${spans.length} incidents failed`,
      met: failed === 0 && isFlat(heaps) && isFlat(residents),
    },
  ];
}
