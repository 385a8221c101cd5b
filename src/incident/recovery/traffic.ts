const COUNTED = /\b(?:i?rate|increase)\(\s*([\w:]+)\s*\{([^}]*)\}\s*\[(\w+)\]/;
const MATCHER = /(\w+)\s*(?:=~|!~|!=|=)\s*"(?:[^"\\]|\\.)*"/g;
const OUTCOME = /(?:^|_)(?:code|status|outcome|result)$/;

/**
 * A PromQL count of failed requests also falls when requests stop. Its counter without the outcome label is the
 * traffic. A ratio needs none: with no requests it is not a number.
 */
export function trafficQueryFor(query: string): string | undefined {
  const [, counter, selector = "", range] = COUNTED.exec(query) ?? [];
  const matchers = [...selector.matchAll(MATCHER)];
  const kept = matchers.filter(([, name = ""]) => !OUTCOME.test(name)).map(([matcher]) => matcher);
  const isRatio = query.replace(/"(?:[^"\\]|\\.)*"/g, "").includes("/");
  return kept.length === matchers.length || isRatio ? undefined : `sum(rate(${counter}{${kept.join(",")}}[${range}]))`;
}
