import { abridge, oneLine } from "../../lib/text.ts";
import { MINUTE } from "../../lib/time.ts";
import type { Anomaly, Symptom } from "../anomaly.ts";
import type { Release } from "../changes/releases.ts";
import { calleeOf, type Directory, isAddress } from "./callee.ts";
import type { Failure } from "./wording.ts";

const MEANS: Record<Failure, { symptom: Symptom; verb: string }> = {
  unreachable: { symptom: "down", verb: "cannot be reached" },
  timeout: { symptom: "latency", verb: "is too slow to answer" },
  overloaded: { symptom: "backlog", verb: "is turning calls away" },
  refusal: { symptom: "errors", verb: "is failing calls" },
};

/** A bare address may be that of a service which is known by its name. */
const NAMELESS = 0.6;

/** The last change to the caller gave it the address that it cannot reach, or brought instances that never could. */
function isMisdirected({ service, wording, onset, spread }: Anomaly, releases: readonly Release[]): boolean {
  // A rollout that metrics show is dated by a scrape, which may come after its instances' first errors.
  const latest = onset + (spread?.fromStart ? MINUTE : 0);
  const last = releases.find((release) => release.service === service && release.time <= latest);
  if (!last || onset - last.time > 10 * MINUTE || wording?.failure !== "unreachable") return false;
  return (
    spread?.fromStart === true ||
    wording.addresses.some((address) => /[.:]/.test(address) && last.text.toLowerCase().includes(address))
  );
}

/** An error about a failed call is evidence about the callee, even one that has no telemetry. */
export function failedCallsIn(
  anomalies: readonly Anomaly[],
  directory: Directory,
  releases: readonly Release[],
): Anomaly[] {
  return anomalies.flatMap((source) => {
    const {
      service: caller,
      wording,
      sample = "",
      onset,
      blur,
      strength,
      detail,
      ended,
      stray,
      times,
      traceIds,
    } = source;
    const service = calleeOf(source, directory);
    if (!service || service === caller || !wording?.failure || isMisdirected(source, releases)) return [];
    const { symptom, verb } = MEANS[wording.failure];
    return {
      service,
      reporter: caller,
      source,
      signal: "logs",
      symptom,
      onset,
      blur,
      ended,
      stray,
      times,
      traceIds,
      strength: strength * (isAddress(service) ? NAMELESS : 1),
      phrase: `${verb}: ${caller} logs “${abridge(oneLine(sample), 160)}”`,
      detail: `calls from ${caller} fail: ${detail}`,
    };
  });
}
