import { expect, test } from "vitest";
import { readSnapshot } from "../../../src/telemetry/snapshot/read.ts";
import { diagnose } from "../diagnose.ts";
import { filesOf, folderWith, shop } from "../shop.ts";

test("with no data it says what it could not see", () => {
  const { summary } = diagnose({ ...shop({ seconds: 0 }), degraded: ["Prometheus timed out."] });
  expect(summary).toMatch(
    /^Inconclusive: there is no telemetry\..*no metrics, logs, traces, or changes.*Prometheus timed out/,
  );
});

test("a diagnosis says how many log lines had no time", async () => {
  const files = filesOf(shop({ seconds: 2 }));
  const unset = { timestamp: "0001-01-01T00:00:00Z", service: "web", level: "ERROR", message: "lost" };
  const dir = folderWith({ ...files, "logs.ndjson": `${JSON.stringify(unset)}\n${files["logs.ndjson"]}` });
  expect(diagnose(await readSnapshot(dir)).summary).toContain("Left out 1 log line whose time was never set");
});
