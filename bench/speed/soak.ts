import { until } from "../rig/basics.ts";
import type { Site } from "../rig/site.ts";
import { atRate, type Figure, median } from "./measure.ts";

const ALERTS_A_SECOND = 20;
const SECONDS_AN_INCIDENT = 2;

/** Incidents open, gather alerts, are closed and get their postmortems, at an even pace. */
export async function soak(site: Site, minutes: number): Promise<Figure[]> {
  async function incident(n: number): Promise<void> {
    const alert = (count: number): Promise<string> => site.alert({ title: `Soak ${n} ${count}`, service: `soak-${n}` });
    const id = await alert(0);
    await atRate(ALERTS_A_SECOND, SECONDS_AN_INCIDENT, (count) => alert(count + 1));
    await site.approver.command(await until("a channel", () => site.channelOf(id)), "close --override it was a drill");
    // The stand-in's own log is no part of what is measured.
    site.slack.calls.length = 0;
    site.slack.envelopes.length = 0;
  }

  const samples: { resident: number; heap: number }[] = [];
  async function sample(): Promise<void> {
    const text = await site.ask("/metrics");
    const read = (kind: string): number => Number(new RegExp(`kind="${kind}"} (\\d+)`).exec(text)?.[1]) / 2 ** 20;
    samples.push({ resident: read("resident"), heap: read("heap") });
  }
  const seconds = minutes * 60;
  const [spans] = await Promise.all([atRate(1 / SECONDS_AN_INCIDENT, seconds, incident), atRate(1, seconds, sample)]);

  // The first fifths fill the caches. The heap's lowest point is what a collection leaves.
  const [before, after] = [3, 4].map((fifth) => {
    const stretch = samples.slice((samples.length * fifth) / 5, (samples.length * (fifth + 1)) / 5);
    return {
      heap: Math.min(...stretch.map(({ heap }) => heap)),
      resident: median(stretch.map(({ resident }) => resident)),
    };
  });
  const change = (kind: "heap" | "resident"): string =>
    `${kind} ${before?.[kind].toFixed(0)} to ${after?.[kind].toFixed(0)} MiB`;
  const failed = spans.filter((span) => !Number.isFinite(span)).length;
  return [
    {
      work: `${minutes} minutes of steady load`,
      target: "memory flat",
      measured: `${change("heap")}, ${change("resident")}, ${failed} of ${spans.length} incidents failed`,
      met: failed === 0 && (after?.heap ?? Number.NaN) <= 1.1 * (before?.heap ?? 0),
    },
  ];
}
