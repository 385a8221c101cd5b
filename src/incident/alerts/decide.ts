import { accept, type Decider } from "../decision.ts";
import type { Incident } from "../state.ts";
import type { Alert } from "./events.ts";
import { isSameAlert } from "./state.ts";

const isFiring = ({ alerts }: Incident, alert: Alert): boolean =>
  alerts.some((known) => known.firing && isSameAlert(known, alert));

export const fire =
  (alert: Alert): Decider =>
  (incident) =>
    accept(isFiring(incident, alert) ? [] : [{ type: "alert_fired", alert }]);

export const stopFiring =
  (alert: Alert): Decider =>
  (incident) => {
    const { source, key, title } = alert;
    return accept(isFiring(incident, alert) ? [{ type: "alert_resolved", source, key, title }] : []);
  };
