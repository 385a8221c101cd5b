import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readBody } from "../../src/alerts/body.ts";
import { routeAlert } from "../../src/alerts/routed-alert.ts";
import { readReports } from "../../src/alerts/sources.ts";
import { alertSettings, Source } from "../../src/config/sections/alerts.ts";
import { InputError } from "../../src/lib/errors.ts";
import { read, STORIES } from "./sources/bodies.ts";

const bytes = (text) => new TextEncoder().encode(text);

describe("a body", () => {
  it.each(['\ufeff{"title":"a b"}', "title=a+b", "payload=%7B%22title%22%3A%22a+b%22%7D"])(
    "is read from %s",
    (text) => {
      expect(readBody(bytes(text))).toEqual({ title: "a b" });
    },
  );

  it("is read as Windows writes it", () => {
    const utf16 = Buffer.from('\ufeff{"title":"Größe"}', "utf16le");
    for (const encoded of [utf16, Buffer.from(utf16).swap16()]) {
      expect(readBody(encoded)).toEqual({ title: "Größe" });
    }
  });

  it("is stored in bounded parts, however large", () => {
    const long = "x ".repeat(50_000);
    const labels = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`${n}${long}`, long]));
    const report = read("webhook", { title: long, description: long, url: `http://127.0.0.1/${long}`, labels });
    const { alert } = routeAlert("webhook", report, alertSettings.alerts.parse({}), (text) => text);
    expect(JSON.stringify(alert).length).toBeLessThan(130_000);
    expect(alert.url).toBeUndefined();
  });

  it("is refused past the limits, by name", () => {
    expect(() => readBody(bytes("[".repeat(100_000) + "]".repeat(100_000)))).toThrow("nested more than 64");
    expect(() => readReports("grafana", { alerts: Array(2001).fill({}) })).toThrow("limit of 2000");
  });

  it.each(Source.options)("that is not from %s is refused with the field that it lacks", (source) => {
    expect(() => readReports(source, { hello: "world" })).toThrow(/^\w+: .*expected/);
  });

  it("of any shape is read into an alert that can be stored, or refused as input", () => {
    const settings = alertSettings.alerts.parse({});
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.string({ unit: "binary" }),
      fc.constantFrom("__proto__", "constructor", " ", "\0", "9".repeat(400), "[P1] ".repeat(500), 1e308, -1),
    );
    const mutated = (value) => {
      if (typeof value !== "object" || value === null)
        return fc.oneof({ weight: 3, arbitrary: fc.constant(value) }, junk);
      const inner = Array.isArray(value)
        ? fc.tuple(...value.map(mutated))
        : fc.record(Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mutated(item)])));
      return fc.oneof({ weight: 9, arbitrary: inner }, junk);
    };
    const bodies = STORIES.map(([source, body]) => fc.tuple(fc.constant(source), mutated(body)));
    let stored = 0;
    const property = fc.property(fc.oneof(...bodies), ([source, body]) => {
      try {
        for (const report of readReports(source, body)) {
          if (routeAlert(source, report, settings, (text) => text).status === "firing") stored++;
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    });
    fc.assert(property, { seed: 7, numRuns: 1500 });
    expect(stored).toBeGreaterThan(500);
  });
});
