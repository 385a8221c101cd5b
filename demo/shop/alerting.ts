import type { Report, Shop } from "./shop.ts";

const THRESHOLD = 0.2;
const SECONDS = 5;

/** The shop's one alert rule: over a fifth of orders failing for five seconds. Returns the way to stop it. */
export function startAlerting({ errorRatios }: Shop, report: Report): () => void {
  let episode = 0;
  let firing = false;
  const timer = setInterval(() => {
    const recent = errorRatios.slice(-SECONDS);
    if (recent.length < SECONDS || !recent.every((ratio) => ratio > THRESHOLD !== firing)) return;
    firing = !firing;
    if (firing) episode++;
    const failing = Math.round((recent.at(-1) ?? 0) * 100);
    void report("/alerts", {
      title: "Customers cannot place orders",
      service: "storefront",
      severity: "sev1",
      status: firing ? "firing" : "resolved",
      key: `orders-failing-${episode}`,
      description: `${failing}% of orders are failing.`,
    });
  }, 250);
  return () => clearInterval(timer);
}
