import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchDir } from "../support/basics.ts";
import { telemetryFor } from "../support/telemetry.ts";
import { incident, serving, signal } from "./collecting.ts";

it("reports providers that hang or fail, and still reads the rest", async () => {
  const dir = scratchDir();
  writeFileSync(join(dir, "web.log"), `${new Date().toISOString()} ERROR boom\n`);
  const providers = [
    { type: "prometheus", url: await serving(() => new Promise(() => {})) },
    { type: "mcp", command: join(dir, "missing") },
    { type: "logs", files: { web: "web.log" } },
  ];
  const { degraded, logs } = await telemetryFor({ providers, telemetry: { timeoutSeconds: 2 } }, dir).collect(
    incident(),
    signal,
  );
  expect(degraded.sort()).toEqual([
    expect.stringMatching(/^mcp .*ENOENT/),
    expect.stringMatching(/^prometheus .*no answer/),
  ]);
  expect(logs).toHaveLength(1);
});

it("says in one line that an address leads to some other kind of server", async () => {
  const url = await serving(() => ({ json: { hello: "world" } }));
  const blank = await serving(() => ({}));
  const providers = [
    { type: "prometheus", url },
    { type: "loki", url: blank },
    { type: "mcp", url },
  ];
  const { degraded } = await telemetryFor({ providers }).collect(incident(), signal);
  expect(degraded).toEqual([
    expect.stringMatching(/^prometheus .*not from the query API: {"hello":"world"}$/),
    expect.stringMatching(/^loki .*not from the query API: it is empty$/),
    expect.stringMatching(/^mcp .*not from an MCP server$/),
  ]);
});

it("credits pooled rows to every provider that gave some", async () => {
  const dir = scratchDir();
  const line = `${new Date().toISOString()} ERROR boom\n`;
  const logs = { busy: line.repeat(3), empty: "", quiet: line };
  for (const [name, text] of Object.entries(logs)) writeFileSync(join(dir, name), text);
  const providers = Object.keys(logs).map((name) => ({ type: "logs", name, files: { web: name } }));
  const snapshot = await telemetryFor({ providers }, dir).collect(incident(), signal);
  expect(snapshot.providers.logs).toBe("busy+quiet");
});

it("loses only the file or the query that fails, and names it", async () => {
  const dir = scratchDir();
  writeFileSync(join(dir, "web.log"), `${new Date().toISOString()} ERROR boom\n`);
  const result = [{ metric: { service: "web" }, values: [[Date.now() / 1000, "1"]] }];
  const url = await serving(({ url: { searchParams } }) =>
    searchParams.get("query") === "good"
      ? { json: { status: "success", data: { resultType: "matrix", result } } }
      : { status: 422, json: { status: "error", error: "too many samples" } },
  );
  const providers = [
    { type: "prometheus", url, queries: { errors: "good", latency: "bad" } },
    { type: "logs", files: { web: "web.log", db: "rotated.log" } },
  ];
  const { degraded, logs, metrics } = await telemetryFor({ providers }, dir).collect(incident(), signal);
  expect([logs.length, metrics.length]).toEqual([1, 1]);
  expect(degraded.sort()).toEqual([
    expect.stringMatching(/^logs could not read db: .*ENOENT/),
    expect.stringMatching(/^prometheus could not read latency: .*too many samples/),
  ]);
});

it("never cuts a provider's error in the middle of a secret, which could then not be redacted", async () => {
  const error = (padding) => `${"no ".repeat(padding)}postgres://app:made-up-password@db`;
  for (const padding of [38, 40, 42, 44]) {
    const url = await serving(() => ({ status: 500, json: error(padding) }));
    const { degraded } = await telemetryFor({ providers: [{ type: "loki", url }] }).collect(incident(), signal);
    expect(degraded[0]).toMatch(/no…$|@db"$/);
  }
});
