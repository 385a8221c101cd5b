// Reads a PromQL query about requests, to find all the requests behind it.
import { labelName, type Matcher, matchersIn, rangesIn, selector } from "../../lib/promql.ts";

const OUTCOME = /(?:^|[_.])(?:code|status|outcome|result|exception|error|error[_.]type)$/;
const BAD = /^\W*[45]|err|fail|exception|unavail|internal|unknown|deadline|^\.\+$/i;
const GOOD = /^\W*[123]|^$|ok|succe|none/i;
const NAMES_FAILURES = /error|fail|exception|timeout/;
const NAMES_REQUESTS = /request|calls|handled|http|grpc|rpc/;

const isOutcome = ({ label }: Matcher): boolean => OUTCOME.test(label);

const picksFailures = (matcher: Matcher): boolean =>
  isOutcome(matcher) && (matcher.operator.startsWith("!") ? GOOD : BAD).test(matcher.value);

interface Counter {
  name: string;
  matchers: Matcher[];
  range: string;
}

function countersIn(query: string): Counter[] {
  const counted = rangesIn(query).filter(({ functionName }) => /^(?:i?rate|increase)$/.test(functionName));
  return counted.map(({ selector: text, range }) => {
    const all = matchersIn(text);
    const name = all.find(({ label }) => label === "__name__")?.value ?? "";
    return { name, matchers: all.filter(({ label }) => label !== "__name__"), range };
  });
}

const isOfFailures = ({ name, matchers }: Counter): boolean =>
  !/_(?:bucket|sum)$/.test(name) && (matchers.some(picksFailures) || NAMES_FAILURES.test(name));

/** Such a series exists only once a request has failed, so while requests flow its absence means none. */
export const countsFailures = (query: string): boolean => countersIn(query).slice(0, 1).some(isOfFailures);

/** Failures and slow requests also fall when requests stop. `by` are labels to keep apart. */
export function trafficQueryFor(query: string, by: readonly string[] = [], range?: string): string | undefined {
  // Alone, a plain counter may be of things that should stop, such as rejected requests. A divisor is not.
  const isTraffic = ({ name, matchers }: Counter, index: number): boolean =>
    matchers.some(isOutcome) || (NAMES_REQUESTS.test(name) && (index > 0 || /_(?:bucket|sum)$/.test(name)));
  const counter = countersIn(query).find((one, index) => !NAMES_FAILURES.test(one.name) && isTraffic(one, index));
  if (!counter) return undefined;
  const kept = counter.matchers
    .filter((matcher) => !isOutcome(matcher) && matcher.label !== "le")
    .map(({ label, operator, value }) => `${labelName(label)}${operator}${JSON.stringify(value)}`);
  const all = counter.name.endsWith("_bucket")
    ? selector(counter.name, [...kept, 'le="+Inf"'])
    : selector(counter.name.replace(/_sum$/, "_count"), kept);
  const apart = by.filter((label) => !OUTCOME.test(label)).map(labelName);
  return `sum${apart.length > 0 ? ` by (${apart.join(", ")}) ` : ""}(rate(${all}[${range ?? counter.range}]))`;
}
