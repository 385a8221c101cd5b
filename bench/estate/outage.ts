// When requests really went bad, and how many did.
import type { Request } from "./requests.ts";

export interface Outage {
  start: number;
  end: number;
  bad: number;
}

/** Some requests always go bad. This is the share above which the team's alerts fire. */
const TOLERATED = 0.05;

/** The stretch in which bad requests exceed the tolerated share by the most. A busy machine has some before the fault. */
export function outageIn(requests: Request[], isBad: (request: Request) => boolean): Outage | undefined {
  let worst: (Outage & { excess: number }) | undefined;
  let stretch: typeof worst;
  for (const request of requests) {
    const [at, one] = [request.at, Number(isBad(request))];
    const { start, bad, excess } = stretch && stretch.excess > 0 ? stretch : { start: at, bad: 0, excess: 0 };
    stretch = { start, end: at, bad: bad + one, excess: excess + one - TOLERATED };
    if (stretch.excess > (worst?.excess ?? 0)) worst = stretch;
  }
  return worst && { start: worst.start, end: worst.end, bad: worst.bad };
}
