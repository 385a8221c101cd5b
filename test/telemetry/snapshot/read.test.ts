import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readSnapshot } from "../../../src/telemetry/snapshot/read.ts";
import { folderWith, iso } from "../../triage/shop.ts";
import { CLEAN, FILES, HEADER, RECORDED, read } from "./recorded.ts";

test("reads back what was recorded, plain or gzipped", async () => {
  const { alert, metrics, logs, traces, changes } = RECORDED;
  const plain = await read(FILES);
  expect({ ...plain, providers: 0, topology: 0 }).toEqual({
    alert,
    metrics,
    logs,
    traces,
    changes,
    degraded: [],
    providers: 0,
    topology: 0,
  });
  const gzipped = Object.entries(FILES).map(([name, text]) => [`${name}.gz`, gzipSync(text)]);
  expect(await readSnapshot(folderWith(Object.fromEntries(gzipped)))).toEqual(plain);
});

test("refuses a folder with no alert, and a file that differs from its gzipped twin", async () => {
  await expect(readSnapshot(folderWith({}))).rejects.toThrow("it has no alert.json");
  await expect(read({ "metrics.csv": CLEAN, "metrics.csv.gz": gzipSync(HEADER) })).rejects.toThrow("differ");
});

test("leaves out the torn last line of a file that is still being written", async () => {
  const files = { "metrics.csv": `${CLEAN}${iso(6)},café,latency,12`, "logs.ndjson": `${FILES["logs.ndjson"]}{"time` };
  const { metrics, logs } = await read(files, { growing: true });
  expect(metrics.flatMap(({ values }) => values)).toEqual([1234.5]);
  expect(logs).toEqual(RECORDED.logs);
});
