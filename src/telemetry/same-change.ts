// One deploy may be reported by CI, read from the cluster, and inferred from Prometheus. It is one change.
import { isSameRef } from "../incident/diagnosis/same-cause.ts";
import type { Change } from "../incident/snapshot.ts";
import { partition, sortBy, uniqBy } from "../lib/collections.ts";
import { MINUTE } from "../lib/time.ts";

/** CI reports a deploy as it starts or once it has rolled out. */
const APART_MS = { sameRef: 20 * MINUTE, otherRef: 3 * MINUTE };

const timeOf = ({ timestamp }: Change): number => Date.parse(timestamp);

/** Joins each of `seen` to at most one of `known`, whose words it keeps. */
function join(known: Change[], seen: Change[]): Change[] {
  const pairs = known.flatMap((one) =>
    seen.flatMap((other) => {
      const apart = Math.abs(timeOf(one) - timeOf(other));
      const isNamed = isSameRef(one.ref, other.ref) || one.ref === other.rollout?.version;
      // Prometheus sees new pods, and cannot tell new code from new settings.
      const isAlike = one.kind === other.kind || one.rollout !== undefined;
      const fits = isNamed ? apart <= APART_MS.sameRef : isAlike && apart <= APART_MS.otherRef;
      return fits && one.service === other.service && one.kind !== "commit" ? { one, other, isNamed, apart } : [];
    }),
  );
  const partners = new Map<Change, Change>();
  const taken = new Set<Change>();
  for (const { one, other } of sortBy(pairs, [({ isNamed }) => Number(!isNamed), "apart"])) {
    if (partners.has(one) || taken.has(other)) continue;
    partners.set(one, other);
    taken.add(other);
  }
  const joined = known.map((one): Change => {
    const other = partners.get(one);
    if (!other) return one;
    const { previousRef = other.previousRef, diff = other.diff, rollout = other.rollout } = one;
    const isReportedLate = !one.rollout && timeOf(other) < timeOf(one);
    return { ...one, previousRef, diff, rollout, timestamp: isReportedLate ? other.timestamp : one.timestamp };
  });
  return [...joined, ...seen.filter((other) => !taken.has(other))];
}

export function joinSameChanges(changes: Change[]): Change[] {
  const distinct = uniqBy(changes, (one) => JSON.stringify([one.kind, one.service, one.ref, timeOf(one), one.rollout]));
  const [rollouts, reported] = partition(distinct, ({ rollout }) => rollout !== undefined);
  const [read, inferred] = partition(rollouts, ({ rollout }) => rollout?.revision !== undefined);
  return join(reported, join(read, inferred));
}
