import { expect, it } from "vitest";
import { degradationIn } from "../../../src/postmortem/impact/degradation.ts";
import {
  failingWith,
  failuresDuring,
  isNoise,
  requestsDuring,
  wasServedAsUsual,
} from "../../../src/postmortem/impact/requests.ts";

const MINUTE = 60_000;
const times = Array.from({ length: 41 }, (_, n) => n * 30_000);
const NOTICED = 19 * MINUTE;

/** As Prometheus shows it, from scrapes 30 s apart: the mean over 90 s that ended 15 s ago. */
const seen = (truth) =>
  times.map(
    (time) => Array.from({ length: 90 }, (_, n) => truth(time - 15_500 - n * 1000)).reduce((a, b) => a + b) / 90,
  );
const series = (service, meaning, unit, values) => ({ service, meaning, unit, query: "rate(x[2m])", times, values });

function served(service, all, failed) {
  const [traffic, failures] = [seen(all), seen(failed)];
  const ratio = failures.map((value, at) => value / traffic[at]);
  return [series(service, "errors", "ratio", ratio), series(service, "traffic", "per_second", traffic)];
}
const late = (before, after) => (time) => (time > 17 * MINUTE ? after : before);

it("counts what a rate has not shown yet, of trouble that has not ended", () => {
  const metrics = served("cart", late(1, 4), late(0, 2));
  const degradation = degradationIn(metrics[0], NOTICED);
  expect(Math.abs(failuresDuring(degradation, metrics) / 360 - 1)).toBeLessThan(0.05);
  expect(Math.abs(requestsDuring(degradation, metrics) / 720 - 1)).toBeLessThan(0.05);
});

it("takes three stray failures for noise, unless they are most of the requests", () => {
  const stray = (time) => (time > 16 * MINUTE && time <= 17 * MINUTE ? 0.05 : 0);
  const verdicts = [1, 0.05].map((rate) => {
    const metrics = served("cart", () => rate, stray);
    return isNoise(degradationIn(metrics[0], NOTICED), metrics);
  });
  expect(verdicts).toEqual([true, false]);
});

it("counts the failures of a service that is down at those that call it", () => {
  const up = series("stock", "liveness", "ratio", times.map(late(1, 0)));
  const calls = { ...series("cart", "traffic", "per_second", seen(late(1, 1))), side: "client", peer: "stock" };
  const metrics = [up, calls, ...served("cart", late(2, 2), late(0, 1)), ...served("other", late(9, 9), late(0, 9))];
  const [hit] = failingWith(degradationIn(up, NOTICED), metrics);
  expect(hit).toMatchObject({ degradation: { series: { service: "cart" } }, isCaller: true });
  expect(failuresDuring(hit.degradation, metrics)).toBeCloseTo(180, -1.3);
});

it("names, where no caller is known, a service that began to fail at the same time", () => {
  const up = series("stock", "liveness", "ratio", times.map(late(1, 0)));
  const sooner = served("other", late(9, 9), (time) => (time > 12 * MINUTE ? 9 : 0));
  const hitAmong = (...others) => failingWith(degradationIn(up, NOTICED), [up, ...sooner, ...others])[0];
  expect(hitAmong()).toBeUndefined();
  expect(hitAmong(...served("cart", late(2, 2), late(0, 1)))).toMatchObject({
    degradation: { series: { service: "cart" } },
    isCaller: false,
  });
});

it.each([
  ["its traffic stays and does not fail", served("stock", late(3, 3), late(0, 0)), true],
  ["a third of its traffic is gone", served("stock", late(3, 2), late(0, 0)), false],
  ["its requests fail", served("stock", late(3, 3), late(0, 1)), false],
  [
    "all were down for a moment",
    [
      ...served("stock", late(3, 3), late(0, 0)),
      series(
        "stock",
        "liveness",
        "ratio",
        times.map((time) => Number(time !== NOTICED)),
      ),
    ],
    false,
  ],
  ["its requests are not measured", [], false],
])("tells whether a service with an instance down served as usual, when %s", (_, requests, expected) => {
  const up = series("stock", "liveness", "ratio", times.map(late(1, 0.5)));
  expect(wasServedAsUsual(degradationIn(up, NOTICED), requests)).toBe(expected);
});

it("takes the pause between two crashes for no end", () => {
  const crashedAt = (minute) => times.map((time) => Number(time > minute * MINUTE && time <= (minute + 2) * MINUTE));
  const endOf = (minute, noticed) => degradationIn(series("stock", "errors", "count", crashedAt(minute)), noticed).end;
  expect([endOf(15, NOTICED), endOf(8, 12 * MINUTE)]).toEqual([undefined, expect.any(Number)]);
});
