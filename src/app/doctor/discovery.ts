// What a diagnosis would have to go on, found the way that one would find it.
import type { Settings } from "../../config/load.ts";
import { Meaning, type Snapshot } from "../../incident/snapshot.ts";
import { uniq } from "../../lib/collections.ts";
import { pluralize } from "../../lib/text.ts";
import { connectTelemetry } from "../../telemetry/connect.ts";
import { lastMinutes } from "../../telemetry/provider.ts";
import { configuredProviders } from "../../telemetry/providers.ts";
import { type Finding, warning } from "./finding.ts";

const NAMES_SHOWN = 20;

const listed = (names: string[]): string =>
  names.slice(0, NAMES_SHOWN).join(", ") +
  (names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "");

function serviceFinding(name: string, snapshot: Snapshot): Finding {
  const own = <Row extends { service: string }>(rows: readonly Row[] = []): Row[] =>
    rows.filter(({ service }) => service === name);
  const metrics = own(snapshot.metrics).filter(({ side }) => side !== "client");
  const meanings = Meaning.options.filter((wanted) => metrics.some(({ meaning }) => meaning === wanted));
  const isInCluster = snapshot.conditions && snapshot.services?.some((info) => info.name === name && info.workload);
  const signals = [
    own(snapshot.metrics).length > 0 && `metrics (${meanings.join(", ") || "of unknown meaning"})`,
    own(snapshot.logs).length > 0 && "logs",
    own(snapshot.traces).length > 0 && "traces",
  ].filter((signal) => signal !== false);
  const instances = own(snapshot.instances).length;
  const callees = snapshot.topology.filter(({ caller }) => caller === name).map(({ callee }) => callee);
  const detail = [
    [...signals, ...(isInCluster ? ["cluster state"] : [])].join(", "),
    ...(instances > 1 ? [pluralize(instances, "instance")] : []),
    ...(callees.length > 0 ? [`calls ${listed(callees)}`] : []),
  ].join("; ");

  const subject = `Service ${name}`;
  if (signals.length < 2) {
    const missing = own(snapshot.metrics).length > 0 ? "logs" : "metrics";
    return warning(
      subject,
      detail,
      `A confident diagnosis needs a second kind of signal. Add its ${missing}, under this name.`,
    );
  }
  if (meanings.length > 0 && !meanings.some((meaning) => ["errors", "latency", "liveness"].includes(meaning))) {
    return warning(subject, detail, "No metric tells whether it works. Count its requests by status, and time them.");
  }
  return { subject, status: "ok", detail };
}

function findingsIn(snapshot: Snapshot): Finding[] {
  const { metrics, logs, traces, topology, services = [], instances = [], degraded } = snapshot;
  const read = uniq([...metrics, ...logs, ...traces].map(({ service }) => service)).sort();
  const known = new Set([...read, ...services.map(({ name }) => name)]);
  const unread = [...known].filter((name) => !read.includes(name));
  const unseen = uniq(topology.map(({ callee }) => callee)).filter((callee) => !known.has(callee));
  const versioned = new Set(instances.filter(({ version }) => version).map(({ service }) => service));
  const serving = uniq(metrics.filter(({ side }) => side === "server").map(({ service }) => service));
  const unversioned = serving.filter((name) => !versioned.has(name));
  const findings: (Finding | false)[] = [
    ...read.map((name) => serviceFinding(name, snapshot)),
    known.size === 0 &&
      warning("Services", "none was found", "Check that the providers have data from the last half hour."),
    unread.length > 0 && {
      subject: "Other services",
      status: "ok",
      detail: `${listed(unread)}; each is read when an incident bears on it`,
    },
    unseen.length > 0 && { subject: "Known only from their callers", status: "ok", detail: listed(unseen) },
    read.length > 1 &&
      topology.length === 0 &&
      warning(
        "Calls",
        "none was found, so only errors will tell who calls whom",
        "Add traces or client metrics, or list each service's dependsOn.",
      ),
    unversioned.length > 0 &&
      warning(
        "Deploys",
        `those of ${listed(unversioned)} are seen only if they are reported`,
        "Post them to /changes, add the kubernetes provider, or export a build_info metric with a version.",
      ),
    ...degraded.map((line) => warning("Not read", line, "A diagnosis would go without it, and say so.")),
  ];
  return findings.filter((finding) => finding !== false);
}

export async function checkDiscovery(settings: Settings): Promise<Finding[]> {
  const { config } = settings;
  const providers = configuredProviders(settings).filter(({ collect }) => collect);
  if (providers.length === 0) return [];
  const telemetry = connectTelemetry(providers, config);
  const window = lastMinutes(config.telemetry.lookbackMinutes);
  const focus = { title: "doctor", alerts: [], firedAt: window.end, window };
  return findingsIn(await telemetry.collectAround(focus, new AbortController().signal).finally(telemetry.close));
}
