import { APPROVE_PULL_REQUEST, FILE_TICKET, PUBLISH, REJECT_PULL_REQUEST } from "../../../blocks/integrations.ts";
import { alertsIn } from "../../incident/alerts/state.ts";
import {
  decidePullRequest,
  proposePullRequest,
  requestPage,
  requestSilence,
  requestTicket,
} from "../../incident/integrations/decide.ts";
import { failureOf } from "../../incident/integrations/state.ts";
import { filesOf } from "../../incident/postmortem/files.ts";
import type { Incident } from "../../incident/state.ts";
import type { Connected } from "../../integration-jobs/connect.ts";
import type { MayReach } from "../../integration-jobs/privacy.ts";
import type { Integration } from "../../integrations/integration.ts";
import { InputError } from "../../lib/errors.ts";
import { oneLine, truncate } from "../../lib/text.ts";
import type { Incidents } from "../../store/incidents.ts";
import type { IsApprover } from "../channel/approvers.ts";
import { mentionedIds, readMinutes, unwrap } from "../input/typed-text.ts";
import {
  type Answer,
  answerFor,
  type Click,
  type Controls,
  incidentHere,
  type Request,
  type Subcommand,
} from "./define.ts";

export interface IntegrationControlDeps {
  integrations: readonly Connected[];
  incidents: Incidents;
  mayReach: MayReach;
  isApprover: IsApprover;
}

/** The channel hears of an outage once, so whoever asks for more during it is told here. */
function orOutage({ integrations }: Incident, able: readonly Connected[], done: string): string {
  const failure = able.map(({ name }) => failureOf(integrations, name)).find(Boolean);
  if (!failure) return done;
  return `${failure.integrationId} is failing (${failure.reason}). I will keep trying, but do not count on it.`;
}

/** A control only records a request. The integration's job does the rest. */
export function integrationControls({
  integrations,
  incidents,
  mayReach,
  isApprover,
}: IntegrationControlDeps): Controls {
  async function offering(
    part: keyof Integration,
    doing: string,
    incident: Incident,
    name?: string,
  ): Promise<Connected[]> {
    const able = integrations.filter((one) => one[part] && (!name || one.name === name));
    if (able.length === 0) {
      throw new InputError(
        `No integration ${name ? `named “${name}” ` : ""}can ${doing}. Add one under \`integrations\` in sitrep.yml.`,
      );
    }
    const allowed = await Promise.all(able.map((one) => mayReach(incident, one.name)));
    if (allowed.includes(true)) return able.filter((_one, index) => allowed[index]);
    throw new InputError(
      `This incident is private, and no alert rule lets it reach ${able.map((one) => one.name).join(" or ")}.`,
    );
  }

  const silence: Subcommand["run"] = async (text, request) => {
    const minutes = text.toLowerCase() === "off" ? 0 : readMinutes(text);
    if (minutes === undefined) return "Say for how long: `/incident silence 30m`. `/incident silence off` lifts it.";
    const incident = await incidentHere(incidents, request);
    if (minutes > 0) {
      const able = await offering("silencer", "silence alerts", incident);
      const alerts = alertsIn(await incidents.events(incident.id));
      if (!able.some(({ silencer }) => alerts.some((alert) => silencer?.canSilence(alert)))) {
        return `None of this incident's alerts came from ${able.map(({ name }) => name).join(" or ")}, so there is nothing to silence.`;
      }
    }
    const decider = requestSilence(minutes, await isApprover(request.user.id, incident.service));
    const done = `${minutes > 0 ? "Silencing this incident's alerts" : "Lifting the silence"}. The channel will say when that is done.`;
    return answerFor(
      await incidents.decide(incident.id, request.user, decider),
      orOutage(
        incident,
        integrations.filter(({ silencer }) => silencer),
        done,
      ),
    );
  };

  const page: Subcommand["run"] = async (text, request) => {
    const incident = await incidentHere(incidents, request);
    const able = await offering("pager", "page", incident);
    const people = mentionedIds(request.markup).map((id) => ({ id }));
    const name = people.length > 0 ? "" : truncate(oneLine(unwrap(text)).replace(/^(?:@|schedule: ?)/, ""), 200);
    const outcome = await incidents.decide(incident.id, request.user, requestPage({ people, name: name || undefined }));
    return answerFor(outcome, orOutage(incident, able, "Paging. The channel will say who was reached."));
  };

  async function fileTicket({ incidentId, ref, user }: Click): Promise<Answer> {
    const [name = "", followUpId = ""] = ref.split(" ");
    await offering("tracker", "file issues", await incidents.load(incidentId), name);
    const outcome = await incidents.decide(incidentId, user, requestTicket(followUpId, name));
    return answerFor(outcome, "Filing it. The link will be on its card.");
  }

  async function publish(incident: Incident, { user }: Request, name?: string): Promise<Answer> {
    const [integration] = await offering("repository", "open pull requests", incident, name);
    const written = (await incidents.events(incident.id)).findLast((event) => event.type === "postmortem_written");
    if (!integration?.repository || !written) return "There is no postmortem yet. `/incident postmortem` writes one.";
    const { name: repository, folder } = integration.repository;
    const files = filesOf(written).map(({ name: file, ...rest }) => ({
      ...rest,
      targetPath: `${folder}/${incident.id}/${file}`,
    }));
    const proposal = { integrationId: integration.name, repository, revision: written.revision, files };
    const outcome = await incidents.decide(
      incident.id,
      user,
      proposePullRequest({ type: "pull_request_proposed", ...proposal }),
    );
    return answerFor(outcome, "Proposed. It waits for an approver.");
  }

  const decide =
    (approved: boolean) =>
    async ({ incidentId, ref, user }: Click): Promise<Answer> => {
      const byApprover = await isApprover(user.id, (await incidents.load(incidentId)).service);
      const outcome = await incidents.decide(incidentId, user, decidePullRequest(Number(ref), approved, byApprover));
      return answerFor(outcome, approved ? "Approved. The link will be on the card." : "Rejected.");
    };

  return {
    subcommands: [
      {
        name: "silence",
        usage: "silence <30m | 2h | off>",
        purpose: "Silence this incident's alerts at their source (approvers)",
        run: silence,
      },
      {
        name: "page",
        usage: "page [@person | schedule | service]",
        purpose: "Wake someone, by default whoever is on call",
        run: page,
      },
      {
        name: "publish",
        usage: "publish [<integration>]",
        purpose: "Propose the postmortem as a pull request",
        run: async (text, request) =>
          publish(await incidentHere(incidents, request), request, truncate(unwrap(text), 24)),
      },
    ],
    buttons: {
      [FILE_TICKET]: fileTicket,
      [PUBLISH]: async (click) => publish(await incidents.load(click.incidentId), click, click.ref),
      [APPROVE_PULL_REQUEST]: decide(true),
      [REJECT_PULL_REQUEST]: decide(false),
    },
  };
}
