import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../../src/lib/errors.ts";
import { analyse } from "../../../../src/triage/analyse.ts";
import { iso } from "../../../triage/shop.ts";
import { CLEAN, FILES, HEADER, read } from "../recorded.ts";

test.each([
  ["metrics.csv", "time,value\n1,2", /line 1: expected a header/],
  ["metrics.csv", `${CLEAN}\n${iso(6)},web,latency,fast`, /line 4: value: “fast” is not a number/],
  ["metrics.csv", `${CLEAN}2026-02-30T00:00:00Z,web,latency,1`, /line 3: timestamp/],
  ["metrics.csv", `${CLEAN}${iso(6)},web,latency,1,5`, /line 3: 5 fields, where the header has 4/],
  ["metrics.csv", `${CLEAN}${iso(6)},"web,latency,1\n${iso(7)},web,latency,1`, /line 3: unclosed quote/],
  ["metrics.csv", `${HEADER}${iso(6)},web,latency,"1,500"`, /line 2: .*decimals or thousands/],
  ["metrics.csv", Buffer.from(CLEAN, "latin1"), /is not UTF-8/],
  ["kubernetes.json", '{"items": 3}', /line 1: items/],
  ["topology.csv", "caller,callee\nweb,\n", /line 2: a call needs both/],
  ["logs.ndjson", `${FILES["logs.ndjson"].split("\n")[0]}\n\n{"timestamp":`, /line 3: not JSON/],
  ["traces.ndjson", FILES["traces.ndjson"].replace(/"durationMs":/, "$&-"), /line 1: durationMs/],
  ["changes.json", FILES["changes.json"].replace('"deploy"', '"party"'), /line 4: 0\.kind/],
  ["alert.json", '{\n"title": "x",\n"firedAt": "soon"\n}', /line 3: firedAt/],
  ["alert.json", '{\n"title": "x"\n"firedAt": 1\n}', /line 3: not JSON/],
  ["logs.ndjson.gz", gzipSync(FILES["logs.ndjson"]).subarray(0, 60), /cannot be read: unexpected end/],
])("refuses a malformed %s, saying where (%#)", async (name, content, problem) => {
  const error = await read({ [name]: content }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(name);
  expect(error.message).toMatch(problem);
});

test("a damaged file is either read and analysed, or refused with its name and line", async () => {
  const junk = fc.oneof(
    fc.constantFrom('"', ",", "\n", "\0", "{", "]", "-", "9", "1e999", "null", ""),
    fc.string({ unit: "binary" }),
  );
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.keys(FILES)),
      fc.nat(),
      fc.nat(12),
      junk,
      async (name, place, length, text) => {
        const from = place % FILES[name].length;
        const outcome = await read({
          [name]: FILES[name].slice(0, from) + text + FILES[name].slice(from + length),
        }).catch((error) => error);
        outcomes.add(outcome instanceof Error);
        if (outcome instanceof Error) expect(outcome.message).toMatch(new RegExp(`${name}, line [1-9]\\d*: `));
        else expect(analyse(outcome, "t").findings.summary).not.toMatch(/NaN|undefined/);
      },
    ),
    { seed: 20260301, numRuns: 200 },
  );
  expect(outcomes.size).toBe(2);
});
