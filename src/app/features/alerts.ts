import { createIntake } from "../../alerts/intake.ts";
import { createSns, fetchText } from "../../alerts/sns.ts";
import { SigningSecrets } from "../../config/sections/alerts.ts";
import { alertRoutes } from "../../http/alerts.ts";
import type { Feature, Services } from "../services.ts";

export function alerts({ incidents, redact, env, variables, config, registry, log }: Services): Feature {
  // An archived channel cannot be reopened, so the window closes before then.
  const reopenMinutes = Math.min(config.alerts.reopenMinutes, (config.channels.archiveAfterHours ?? Infinity) * 60);
  return {
    routes: [
      alertRoutes({
        intake: createIntake(incidents, { ...config.alerts, reopenMinutes }, redact),
        token: env.SITREP_WEBHOOK_TOKEN,
        secrets: SigningSecrets.parse(variables),
        sns: createSns(config.alerts.snsTopics, fetchText),
        registry,
        log,
      }),
    ],
  };
}
