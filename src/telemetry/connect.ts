import type { Config } from "../config/schema.ts";
import type { Telemetry } from "../incident/ports.ts";
import { connectPrometheus } from "./prometheus.ts";

export function connectTelemetry(providers: Config["providers"]): Telemetry {
  const metrics = new Map(providers.map(({ name, url }) => [name, connectPrometheus(name, url)]));
  return { metrics, instruments: [...metrics.values()].flatMap(({ instruments }) => instruments) };
}
