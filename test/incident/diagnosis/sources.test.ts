import { expect, it } from "vitest";
import { sourcesIn } from "../../../src/incident/diagnosis/sources.ts";
import { result } from "./case.ts";

it.each([
  ["logs", 2],
  ["record", 1],
])("counts metrics and a quote from the %s as %i", (signal, expected) => {
  const snippet = "checkout fails one request in three";
  const sources = sourcesIn([result("a", "metrics", "up", snippet), result("b", signal, "errors", snippet)]);
  const { evidence } = sources.verify(["a", "b"].map((path) => ({ path, snippet })));
  expect(sources.independent(evidence)).toBe(expected);
});
