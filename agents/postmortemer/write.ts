import { accept } from "../../src/incident/decision.ts";
import type { IncidentEvent } from "../../src/incident/events.ts";
import type { Artifacts, IncidentLog } from "../../src/incident/ports.ts";
import type { Incident } from "../../src/incident/state.ts";
import type { JobHandler } from "../../src/incident/work.ts";

export interface PostmortemerParts {
  incidents: IncidentLog;
  artifacts: Artifacts;
  compose(incident: Incident, events: IncidentEvent[]): { summary: string; markdown: string };
}

export const postmortemJob =
  ({ incidents, artifacts, compose }: PostmortemerParts): JobHandler =>
  async ({ incidentId }) => {
    const incident = await incidents.load(incidentId);
    if (incident.status !== "resolved" || incident.postmortem?.current) return;
    const { summary, markdown } = compose(incident, await incidents.events(incidentId));
    const revision = (incident.postmortem?.revision ?? 0) + 1;
    const path = `postmortems/${revision}.md`;
    await artifacts.write(incidentId, path, markdown);
    await incidents.decide(incidentId, { kind: "postmortemer" }, ({ endedAt, postmortem }) =>
      accept(
        endedAt === incident.endedAt && !postmortem?.current
          ? [{ type: "postmortem_written", revision, summary, path }]
          : [],
      ),
    );
  };
