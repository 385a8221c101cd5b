import type { Snapshot } from "../../incident/snapshot.ts";
import { countBy } from "../../lib/collections.ts";
import { type ClusterDescription, describeCluster } from "../kubernetes/describe.ts";
import { KubernetesList, lastSeen } from "../kubernetes/objects.ts";
import { parseJsonFile } from "./files/json.ts";
import type { TextFile } from "./files/text-file.ts";

/** The cluster in `kubernetes.json`. Its services lose their namespace, as in the other files, unless two share a name. */
export function parseCluster(file: TextFile, alert: Snapshot["alert"]): ClusterDescription {
  const objects = parseJsonFile(file, KubernetesList);
  // The objects were listed some time after the alert.
  const listedAt = objects.reduce(
    (latest, object) => (object.kind === "Event" ? Math.max(latest, lastSeen(object)) : latest),
    Date.parse(alert.firedAt),
  );
  const { services, instances, conditions, topology, changes } = describeCluster(objects, listedAt);

  const bare = (id: string): string => id.slice(id.indexOf("/") + 1);
  const namesakes = countBy(services, ({ name }) => bare(name));
  const home = services.find(({ name }) => bare(name) === alert.service?.toLowerCase())?.name.split("/")[0];
  const short = (id: string): string => ((namesakes[bare(id)] ?? 0) < 2 || id.startsWith(`${home}/`) ? bare(id) : id);
  const renamed = <Row extends { service?: string }>(row: Row): Row => ({
    ...row,
    service: row.service && short(row.service),
  });
  return {
    services: services.map((service) => ({ ...service, name: short(service.name) })),
    instances: instances.map(renamed),
    conditions: conditions.map(renamed),
    topology: topology.map(({ caller, callee }) => ({ caller: short(caller), callee: short(callee) })),
    changes: changes.map(renamed),
  };
}
