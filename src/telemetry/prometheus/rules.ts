// Finds the rule behind an alert. The alert's link is only read: nothing is ever sent to its host.
import { z } from "zod";
import type { Alert } from "../../incident/alerts/events.ts";
import type { TimeWindow } from "../../incident/basics.ts";
import type { MetricSource } from "../../incident/ports.ts";
import { isAbout, lastingLabels } from "../../incident/recovery/alert-rule.ts";
import type { AlertRule } from "../../incident/recovery/criteria.ts";
import { minBy } from "../../lib/collections.ts";
import { InputError, messageOf } from "../../lib/errors.ts";
import { equals, isPromql, rangesIn, selector, selectorsIn, withoutSchedule } from "../../lib/promql.ts";
import type { Labels, PrometheusApi } from "./api.ts";
import { type Expansion, expandRecorded, listRules, type Rule } from "./recording-rules.ts";

type AlertOrigin = Pick<Alert, "url" | "labels">;

const isUsable = (query: string): boolean => isPromql(query) && selectorsIn(query).length > 0;

/** Several rules may share a name, and differ in a label such as the severity. */
async function rulesNamed(api: PrometheusApi, { labels }: AlertOrigin, signal: AbortSignal): Promise<Rule[]> {
  const { alertname } = labels;
  if (!alertname) return [];
  return (await listRules(api, { type: "alert", "rule_name[]": alertname }, signal))
    .filter(({ name, type }) => type === "alerting" && name === alertname)
    .filter((rule) =>
      Object.entries(rule.labels ?? {}).every(([key, value]) => value.includes("{{") || labels[key] === value),
    );
}

function linkedExpression({ url = "" }: AlertOrigin): string | undefined {
  const linked = URL.parse(url)?.searchParams.get("g0.expr");
  return linked && isUsable(linked) ? linked : undefined;
}

function onlyExpression(rules: Rule[]): string | undefined {
  const [only, other] = new Set(rules.map(({ query }) => query));
  return only && !other && isUsable(only) ? only : undefined;
}

/** The PromQL that made the alert fire, if it can be told. */
export const alertExpression = async (
  api: PrometheusApi,
  alert: AlertOrigin,
  signal: AbortSignal,
): Promise<string | undefined> => linkedExpression(alert) ?? onlyExpression(await rulesNamed(api, alert, signal));

const LONGEST_LAG_SECONDS = 900;

/** A burn-rate rule joins a long range and a short one, and turns false with the short. */
function lagOf(expression: string): number {
  const ranges = rangesIn(expression).map(({ ms }) => ms / 1000);
  return ranges.length > 0 ? Math.min(LONGEST_LAG_SECONDS, ...ranges) : 0;
}

function blindSpotsOf({ job, instance }: Labels, expansion: Expansion | undefined): AlertRule["blindSpots"] {
  const target = Object.entries({ job, instance }).flatMap(([label, value]) => (value ? equals(label, value) : []));
  // The shortest range is the cheapest to work out.
  const recorded = minBy(expansion?.recorded ?? [], ({ definition }) => lagOf(definition));
  return [
    target.length > 0 && {
      query: `max(${selector("up", target)}) == 0`,
      reason: `Prometheus cannot scrape ${instance ?? job}`,
    },
    recorded && {
      query: `${recorded.definition} unless on () ${recorded.selector}`,
      reason: `${recorded.selector} is no longer recorded`,
    },
  ].flatMap((spot) => spot || []);
}

/** Not every server that answers queries has one. An outage, though, must not pass for "there is no rule". */
const hasNoRulesApi = (error: unknown): boolean =>
  error instanceof z.ZodError || /answered (?:40\d|501)|not from the query API/.test(messageOf(error));

/** An alert may come from another Prometheus, where its rule would be false for ever. So it must be seen true here. */
export async function ruleBehind(
  api: PrometheusApi,
  series: MetricSource["series"],
  { alert, span }: { alert: Alert; span: TimeWindow },
  signal: AbortSignal,
): Promise<AlertRule | undefined> {
  const linked = linkedExpression(alert);
  const named = await rulesNamed(api, alert, signal).catch((error: unknown) => {
    if (linked || hasNoRulesApi(error)) return [];
    throw error;
  });
  const written = linked ?? onlyExpression(named);
  if (!written) return undefined;
  const rule = named.find(({ query }) => query === written) ?? named[0];
  // The end of office hours is no recovery.
  const expression = withoutSchedule(written);
  // A rule's own labels replace those of its series.
  const subject = Object.fromEntries(Object.entries(alert.labels).filter(([name]) => !(name in (rule?.labels ?? {}))));
  const results = await series(expression, span, signal).catch((error: unknown) => {
    if (error instanceof InputError) return [];
    throw error;
  });
  const fired = results.find(({ labels }) => isAbout(lastingLabels(subject), labels));
  if (!fired) return undefined;
  const ofSeries = (all: Labels): Labels =>
    Object.fromEntries(Object.entries(all).filter(([name]) => Object.hasOwn(fired.labels, name)));
  const labels = ofSeries(lastingLabels(subject));
  const expansion = await expandRecorded(api, expression, labels, signal).catch(() => void signal.throwIfAborted());
  return {
    name: alert.labels.alertname ?? alert.title,
    expression,
    labels,
    expanded: expansion && { expression: expansion.expression, labels: expansion.labels },
    blindSpots: blindSpotsOf(ofSeries(subject), expansion),
    lagSeconds: lagOf(expansion?.expression ?? expression),
    forSeconds: rule?.duration,
  };
}
