import { isHash } from "../../incident/diagnosis/same-cause.ts";
import type { Change } from "../../incident/snapshot.ts";
import { groupBy } from "../../lib/collections.ts";
import { shortRef } from "../../lib/text.ts";
import { MINUTE } from "../../lib/time.ts";

/** One change taking effect, with all that its commit, its deploy and its rollout say of it. */
export interface Release extends Pick<Change, "ref" | "kind" | "description" | "service" | "previousRef" | "rollout"> {
  time: number;
  text: string;
}

/** How far apart CI and the cluster may date one deploy. */
const PIPELINE_MS = 5 * MINUTE;

export const titleOf = ({ kind, ref }: Release): string => `${kind} ${shortRef(ref)}`;

/** CI and the cluster each report a deploy, often under different names. The cluster's knows what to roll back to. */
function withoutRepeats(releases: readonly Release[]): Release[] {
  const isReportOf = (report: Release, { rollout, service, time }: Release): boolean =>
    rollout !== undefined &&
    !report.rollout &&
    report.kind === "deploy" &&
    report.service === service &&
    Math.abs(report.time - time) <= PIPELINE_MS;
  const rollouts = releases.filter(({ rollout }) => rollout);
  return releases
    .filter((release) => !rollouts.some((rollout) => isReportOf(release, rollout)))
    .map((release) => {
      const reports = release.rollout ? releases.filter((report) => isReportOf(report, release)) : [];
      return { ...release, text: [release, ...reports].map(({ text }) => text).join("\n") };
    });
}

/** Newest first. */
export function releasesOf(changes: readonly Change[]): Release[] {
  // One sender gives a commit's whole hash and another its first seven digits. Build numbers share theirs.
  const identity = ({ ref, kind, service }: Change): string =>
    isHash(ref) && /[a-f]/.test(ref) ? ref.slice(0, 7) : `${kind} ${service} ${ref}`;
  const releases = [...groupBy(changes, identity).values()].flatMap((records) => {
    const commit = records.find(({ kind }) => kind === "commit");
    const applied = records.filter((record) => record !== commit);
    const text = records.map(({ description, diff = "" }) => `${description}\n${diff}`).join("\n");
    return (applied.length > 0 ? applied : records).map(
      ({ ref, previousRef, kind, timestamp, service, description, rollout }): Release => ({
        ref,
        previousRef,
        kind,
        service,
        rollout,
        description: commit?.description ?? description,
        time: Date.parse(timestamp),
        text,
      }),
    );
  });
  return withoutRepeats(releases).sort((a, b) => b.time - a.time);
}
