import { createIntake } from "../../alerts/intake.ts";
import type { Report } from "../../alerts/report.ts";
import { createSns, fetchText } from "../../alerts/sns.ts";
import { subjectOf } from "../../alerts/subject.ts";
import type { Settings } from "../../config/load.ts";
import { speller } from "../../config/sections/services.ts";
import { alertRoutes } from "../../http/alerts.ts";
import type { Core, Feature } from "../services.ts";

export function alerts({ incidents, redact, registry, log }: Core, { env, config }: Settings): Feature {
  // An archived channel cannot be reopened, so the window closes before then.
  const reopenMinutes = Math.min(config.alerts.reopenMinutes, (config.channels.archiveAfterHours ?? Infinity) * 60);
  // A private channel with no guests would be seen by nobody.
  const rules = config.alerts.rules.map((rule) =>
    rule.private && rule.invite.length === 0 ? { ...rule, invite: config.approvers } : rule,
  );
  const intake = createIntake(incidents, { ...config.alerts, rules, reopenMinutes }, redact);
  const spell = speller(config.services);
  function asConfigured(report: Report): Report {
    const { service, workload, location } = subjectOf(report, config.alerts.serviceLabels);
    // In Node 20, a spread that is followed by new keys slows every reader of the result.
    return Object.assign({}, report, { service: service && spell(service), workload, location });
  }
  return {
    routes: [
      alertRoutes({
        intake: (source, reports) => intake(source, reports.map(asConfigured)),
        token: env.SITREP_WEBHOOK_TOKEN,
        secrets: env,
        sns: createSns(config.alerts.snsTopics, fetchText),
        registry,
        log,
      }),
    ],
  };
}
