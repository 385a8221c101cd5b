import type { IncidentEvent } from "../events.ts";
import type { Alert } from "./events.ts";

export interface TrackedAlert extends Alert {
  firing: boolean;
}

type Identity = Pick<Alert, "source" | "key">;

export const isSameAlert = (a: Identity, b: Identity): boolean => a.key === b.key && a.source === b.source;

export function evolveAlerts(alerts: readonly TrackedAlert[], event: IncidentEvent): readonly TrackedAlert[] {
  switch (event.type) {
    case "alert_fired": {
      const index = alerts.findIndex((alert) => isSameAlert(alert, event.alert));
      const fired = { ...event.alert, firing: true };
      return index < 0 ? [...alerts, fired] : alerts.with(index, fired);
    }
    case "alert_resolved":
      return alerts.map((alert) => (isSameAlert(alert, event) ? { ...alert, firing: false } : alert));
    default:
      return alerts;
  }
}
