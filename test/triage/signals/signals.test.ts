import { describe, expect, test } from "vitest";
import { diagnose } from "../diagnose.ts";
import { FAULT, failing, fleet } from "../fleet.ts";
import { at } from "../shop.ts";

const SEEDS = Array.from({ length: 20 }, (_, index) => index + 1);
const quotes = ({ supportingEvidence }) => supportingEvidence.map(({ snippet }) => snippet).join("\n");

test.each([0.05, 0.4])("a step is dated to its first sample, under noise of %d", (noise) => {
  const onsets = SEEDS.flatMap((seed) => {
    const [metrics] = diagnose(fleet({ after: failing("no price"), seed, noise, logs: [] })).results;
    return [...metrics.output.matchAll(/^(?:web|checkout): error_ratio .*? (?:at|between) (\S+Z)/gm)].map(
      ([, onset]) => onset,
    );
  });
  expect(onsets).toEqual(Array(2 * SEEDS.length).fill("03:50:00Z"));
});

describe("an error series that begins late", () => {
  const metric = "http_requests_total_rate{code=500}";

  test("is a lead", () => {
    const { leading } = diagnose(fleet({ after: { db: { [metric]: 4 } } }));
    expect(leading).toMatchObject({ service: "db", confidence: "low" });
    expect(quotes(leading)).toMatch(/code=500} rose from 0 to [\d.]+ at 03:50:00Z/);
  });

  test.each([[[60, 61, 62]], [[60, 75, 90, 110]]])("is none with only the samples %j", (samples) => {
    const before = { db: { [metric]: (sample) => (samples.includes(sample) ? 4 : null) } };
    expect(diagnose(fleet({ before })).hypotheses).toEqual([]);
  });

  test("is none when the rest of its service's series begin with it", () => {
    const before = { db: { error_ratio: null, latency_ms: null, cpu: null } };
    const after = { db: { error_ratio: 0.01, latency_ms: 80, cpu: 25 } };
    expect(diagnose(fleet({ before, after })).hypotheses).toEqual([]);
  });
});

describe("errors that come and go", () => {
  const every = (nth) => ({ db: { error_ratio: (sample) => (sample % nth === 1 ? 0.3 : 0.01) } });

  test.each([3, 4])("on one sample in %i are a lead", (nth) => {
    const { leading } = diagnose(fleet({ after: every(nth) }));
    expect(leading).toMatchObject({ service: "db", confidence: "low" });
    expect(quotes(leading)).toMatch(/in \d of 1\d samples/);
  });

  test.each([3, 10, 25])("are none if they always came on one in %i", (nth) => {
    expect(diagnose(fleet({ before: every(nth) })).hypotheses).toEqual([]);
  });

  test("are none if one of the usual spikes falls on the alert", () => {
    const before = { db: { error_ratio: (sample) => (sample % 30 === 20 ? 0.3 : 0.01) } };
    expect(diagnose(fleet({ before })).hypotheses).toEqual([]);
  });

  test("are none once they are over", () => {
    const before = { db: { error_ratio: (sample) => ([80, 83, 86, 89].includes(sample) ? 0.3 : 0.01) } };
    expect(diagnose(fleet({ before })).hypotheses).toEqual([]);
  });
});

test.each([1, 3, 40])("a count of healthy hosts that falls from %i to 0 is found", (healthy_hosts) => {
  const { leading } = diagnose(fleet({ before: { db: { healthy_hosts } }, after: { db: { healthy_hosts: 0 } } }));
  expect(leading.statement).toMatch(/^db .* healthy_hosts fell from [\d.]+ to 0\.$/);
});

describe("with no baseline", () => {
  const logs = fleet({ after: failing("no price") }).logs.filter(({ time }) => time >= at(FAULT));

  test.each([1, 43])("a log of nothing but %i errors gives a lead, and says what is missing", (lines) => {
    const errors = logs.filter(({ level }) => level === "ERROR").slice(0, lines);
    const { leading } = diagnose(fleet({ metrics: [], logs: errors }));
    expect(leading).toMatchObject({ service: "checkout", confidence: "low" });
    expect(leading.statement).toMatch(/no baseline.*no price/);
  });

  test("an error among routine lines may be usual, and is only mentioned", () => {
    const { hypotheses, summary } = diagnose(fleet({ metrics: [], logs }));
    expect(hypotheses).toEqual([]);
    expect(summary).toMatch(/03:50:00Z.* no baseline.*checkout .*no price/);
  });
});
