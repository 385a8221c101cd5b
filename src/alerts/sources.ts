import type { Source } from "../config/sections/alerts.ts";
import { InputError, problemsOf } from "../lib/errors.ts";
import { isRecord } from "./fields.ts";
import type { Adapter, Report } from "./report.ts";
import { alertmanager } from "./sources/alertmanager.ts";
import { cloudwatch } from "./sources/cloudwatch.ts";
import { datadog } from "./sources/datadog.ts";
import { generic } from "./sources/generic.ts";
import { grafana } from "./sources/grafana.ts";
import { newrelic } from "./sources/newrelic.ts";
import { opsgenie } from "./sources/opsgenie.ts";
import { pagerduty } from "./sources/pagerduty.ts";
import { sentry } from "./sources/sentry.ts";

const MAX_ALERTS = 2000;

/** A sender with several shapes picks its adapter by the body, so that an error names the right field. */
const ADAPTERS: Record<Source, Adapter | ((body: unknown) => Adapter)> = {
  webhook: generic,
  alertmanager,
  grafana,
  datadog,
  pagerduty,
  sentry,
  cloudwatch,
  opsgenie,
  newrelic,
};

export function readReports(source: Source, body: unknown): Report[] {
  const list = isRecord(body) && (body.alerts ?? body.Records ?? body.messages);
  if (Array.isArray(list) && list.length > MAX_ALERTS) {
    throw new InputError(`The body holds ${list.length} alerts, over the limit of ${MAX_ALERTS} in one request.`);
  }
  const adapter = ADAPTERS[source];
  const { data, error } = (typeof adapter === "function" ? adapter(body) : adapter).safeParse(body);
  if (error) throw new InputError(problemsOf(error).slice(0, 5).join("; "));
  return data;
}
