import { until } from "./basics.ts";

/** The incident's postmortem, once it matches. */
export const documentSays = (incident, pattern) =>
  until(async () => String(await incident.file(/postmortem\.md$/)).match(pattern)?.input);

/** An incident that was closed by override, and has its first postmortem. */
export async function closedIn(world, alert) {
  const incident = await world.open(alert);
  await incident.type(world.approver, "close --override a drill");
  await documentSays(incident, /version 1/);
  return incident;
}
