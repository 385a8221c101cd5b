// Whom a piece of text tells of, and whether a change can be what hurt them.

import { uniq } from "../../lib/collections.ts";
import { escapeRegExp } from "../../lib/text.ts";
import { MINUTE } from "../../lib/time.ts";
import type { Change, Snapshot } from "../snapshot.ts";
import { isHash, isSameRef } from "./same-cause.ts";

/** A pipeline reports a deploy when it has finished, and its first instances were serving before that. */
const REPORTING_LAG = 2 * MINUTE;

const keyOf = (name: string): string => name.toLowerCase().replaceAll("_", "-");

export function servicesOf(snapshot: Snapshot): string[] {
  const { alert, services = [], instances = [], conditions = [], metrics, logs, traces, changes, topology } = snapshot;
  return uniq([
    ...services.map(({ name }) => name),
    ...[[alert], instances, conditions, metrics, logs, traces, changes].flatMap((rows) =>
      uniq(rows.map(({ service }) => service)),
    ),
    ...[...metrics, ...traces].map(({ peer }) => peer),
    ...topology.flatMap(({ caller, callee }) => [caller, callee]),
  ]).flatMap((name) => name || []);
}

export interface ServiceNames {
  /** The service that a name, an alias or an instance stands for. An unknown name stands for itself. */
  resolve(name: string): string;
  /** The services that a text names, in order. Of "cart" and "cart-db", the longer match wins. */
  namedIn(text: string): string[];
}

/** `others` are names that the snapshot may lack, such as an outside host that is blamed. */
export function serviceNames(snapshot: Snapshot, others: readonly string[] = []): ServiceNames {
  const owners = new Map<string, string>([
    ...others.map((name) => [keyOf(name), name] as const),
    ...(snapshot.instances ?? []).map(({ name, service }) => [keyOf(name), service] as const),
    ...(snapshot.services ?? []).flatMap(({ name, aliases }) => aliases.map((alias) => [keyOf(alias), name] as const)),
    ...servicesOf(snapshot).map((name) => [keyOf(name), name] as const),
  ]);
  const spellings = [...owners.keys()].filter(Boolean).sort((a, b) => b.length - a.length);
  const anyName = new RegExp(`(?<![a-z0-9])(?:${spellings.map(escapeRegExp).join("|")})(?![a-z0-9])`, "g");
  return {
    resolve: (name) => owners.get(keyOf(name)) ?? name,
    namedIn(text) {
      // A namespace is often named after its main service, and a query may name a service to leave it out.
      const names = keyOf(text).replace(/namespace"?[=:] ?"?[\w-]+|![=~] ?\\?"[^"]*"/g, "");
      return uniq((names.match(anyName) ?? []).flatMap((name) => owners.get(name) ?? []));
    },
  };
}

/** Whether a text names this version or commit, and not merely something that contains it. */
export function namesRef(text: string, ref: string): boolean {
  if (isHash(ref)) return (text.match(/(?<![\w.])[0-9a-f]{7,64}(?!\w)/g) ?? []).some((hash) => isSameRef(hash, ref));
  return new RegExp(String.raw`(?<![\w.])${escapeRegExp(ref)}(?!\w|\.\d)`).test(text);
}

/** A service with its callers and its dependencies. */
export const neighbourhood = ({ topology }: Snapshot, service: string): string[] => [
  service,
  ...topology.flatMap(({ caller, callee }) => (caller === service ? callee : callee === service ? caller : [])),
];

/** When and where a change took effect. A commit takes effect through its deploys, if the team records any. */
export function arrivalsOf({ changes }: Snapshot, ref: string): Change[] {
  const records = changes.filter((change) => isSameRef(change.ref, ref));
  const applied = records.filter(({ kind }) => kind !== "commit");
  const isReported = ({ service }: Change): boolean =>
    changes.some((other) => other.kind === "deploy" && other.service === service);
  return applied.length > 0 ? applied : records.filter((commit) => !isReported(commit));
}

export const cameBefore = (timestamp: string, onset: number): boolean => Date.parse(timestamp) <= onset + REPORTING_LAG;
