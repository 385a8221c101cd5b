import { createIntake } from "../../alerts/intake.ts";
import { alertRoutes } from "../../http/alerts.ts";
import type { Feature, Services } from "../services.ts";

export const alerts = ({ incidents, redact, env }: Services): Feature => ({
  routes: [alertRoutes(createIntake(incidents, redact), env.SITREP_WEBHOOK_TOKEN)],
});
