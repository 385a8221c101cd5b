// Which service an error says could not be called.
import type { ServiceInfo } from "../../incident/snapshot.ts";
import type { Anomaly, Symptom } from "../anomaly.ts";
import type { Call, Topology } from "../topology.ts";
import { isStore, type Product } from "./wording.ts";

export interface Directory {
  /** By each name and address that it goes by, in lower case. */
  services: ReadonlyMap<string, string>;
  topology: Topology;
  /** Services that were seen to go down or quiet. */
  absent: readonly string[];
  /** Calls that metrics or traces show to be failing or slow. */
  badCalls: readonly (Call & Pick<Anomaly, "symptom">)[];
  /** Services with anything amiss, the worst first. */
  troubled: readonly string[];
}

export const isAddress = (name: string): boolean => /^(?:localhost|[\d.]+)(?::\d+)?$/.test(name);

export function namesOf(services: Iterable<string>, known: readonly ServiceInfo[]): Map<string, string> {
  return new Map([
    ...known.flatMap(({ name, aliases }) => aliases.map((alias) => [alias, name] as const)),
    ...[...services].map((name) => [name.toLowerCase(), name] as const),
  ]);
}

function serviceAt(address: string, { services }: Directory): string | undefined {
  const host = address.replace(/:\d+$/, "");
  // Many services share a loopback address, and only the port tells them apart.
  if (/^(?:localhost|127\.0\.0\.1)$/.test(host)) {
    const port = address.slice(host.length);
    return port ? (services.get(`127.0.0.1${port}`) ?? services.get(`localhost${port}`)) : undefined;
  }
  const inCluster = /^([\w-]+)\.(?:[\w-]+\.svc\b|(?:internal|local)$)/.exec(host)?.[1] ?? "";
  return services.get(address) ?? services.get(host) ?? services.get(inCluster);
}

/** The services that a line names, in order. A word in a path or a package's name is none. */
export function servicesIn(message: string, { services }: Directory): string[] {
  const words =
    message
      .toLowerCase()
      .replace(/bad gateway|gateway time-?out/g, "")
      .match(/(?<![\w/.-])[a-z][\w-]*(?![\w-]|\.\w)/g) ?? [];
  return words.flatMap((word) => services.get(word) ?? []);
}

const only = (names: readonly string[]): string | undefined => (new Set(names).size === 1 ? names[0] : undefined);

/** Of several servers of a kind: the one that the caller is known to call, or else the one that is in trouble. */
function serverOf({ names }: Product, caller: string, { services, topology, troubled }: Directory): string | undefined {
  const fitting = [...services].flatMap(([name, service]) => (names.test(name) && service !== caller ? service : []));
  const called = fitting.filter((service) => topology.callees(caller).includes(service));
  const [loudest] = troubled.filter((service) => fitting.includes(service));
  return only(called) ?? only(fitting) ?? loudest;
}

/** A known service where the words allow, and otherwise the host, product or address as they give it. */
export function calleeOf({ service: caller, sample = "", wording }: Anomaly, directory: Directory): string | undefined {
  if (!wording?.failure) return undefined;
  const { addresses, product, failure } = wording;
  const { topology, absent } = directory;
  // A database's own log speaks of queries that time out.
  const isItself = product !== undefined && addresses.length === 0 && isStore(caller);
  const isOther = (service: string | undefined): boolean => service !== undefined && service !== caller;
  const known = addresses.map((address) => serviceAt(address, directory));
  const unknown = addresses.filter((_, index) => !known[index]);
  const host = unknown.find((address) => !isAddress(address))?.replace(/:\d+$/, "");
  const called = topology.callees(caller);
  // An address that nobody is known by is likeliest that of whatever went away.
  const measured = (symptom: Symptom): string | undefined =>
    only(directory.badCalls.flatMap((call) => (call.caller === caller && call.symptom === symptom ? call.callee : [])));
  const gone =
    measured("errors") ??
    (failure === "timeout" ? measured("latency") : undefined) ??
    (failure === "unreachable"
      ? (only(absent.filter((service) => called.includes(service))) ?? only(absent.filter(isOther)))
      : undefined);
  return (
    known.find(isOther) ??
    (host?.includes(".") ? host : undefined) ??
    // The deepest cause comes last.
    servicesIn(sample, directory).findLast(isOther) ??
    (isItself ? caller : undefined) ??
    (product && serverOf(product, caller, directory)) ??
    gone ??
    host ??
    (product?.port ? product.name : unknown[0])
  );
}
