// Usage: npm run bench:redaction -- [rows.jsonl]. Rows are {parts, secretParts, kind}; each list is joined.
import { readFileSync } from "node:fs";
import { z } from "zod";
import type { Redact } from "../src/incident/ports.ts";
import { createRedactor } from "../src/redaction/redactor.ts";

const Row = z.object({ parts: z.array(z.string()), secretParts: z.array(z.string()).nullish(), kind: z.string() });

/** A secret leaks if it survives whole, or if any 12 characters of it do. */
function leaks(secret: string, output: string): boolean {
  const width = Math.min(12, secret.length);
  const pieces = Array.from({ length: secret.length - width + 1 }, (_, at) => secret.slice(at, at + width));
  return pieces.some((piece) => output.includes(piece));
}

function score(path: string, redact: Redact): boolean {
  const rows = readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => Row.parse(JSON.parse(line)))
    .map(({ parts, secretParts, kind }) => ({ kind, text: parts.join(""), secret: secretParts?.join("") ?? "" }));
  const secrets = rows.filter(({ secret }) => secret);
  const harmless = rows.filter(({ secret }) => !secret);
  const leaked = secrets.filter(({ text, secret }) => leaks(secret, redact(text)));
  const changed = harmless.filter(({ text }) => redact(text) !== text);
  console.log(`Leaked: ${leaked.length} of ${secrets.length}`, ...leaked.map(({ kind }) => `\n  ${kind}`));
  console.log(
    `Harmless text changed: ${changed.length} of ${harmless.length}`,
    ...changed.map(({ kind }) => `\n  ${kind}`),
  );
  return leaked.length + changed.length === 0;
}

/** Access, JSON and application lines. One in eight talks of tokens or keys, and one in a hundred holds a secret. */
function logLine(n: number): string {
  const id = (n * 2654435761).toString(16).padStart(16, "0");
  const time = new Date(1.8e12 + n * 37).toISOString();
  if (n % 100 === 0) return `${time} ERROR connect failed: postgres://app:pw${id}@db:5432/shop`;
  if (n % 8 === 0) return `${time} INFO auth: refreshed token for session ${n}, cache key=user:${n}`;
  return [
    `10.0.${n % 250}.7 - - [${time}] "GET /api/orders/${n}?page=2 HTTP/1.1" 200 ${n % 9000} "-" "Mozilla/5.0"`,
    JSON.stringify({ time, level: "info", msg: "request completed", trace_id: id + id, status: 200, ms: n % 300 }),
    `${time} WARN checkout-7d9f8b6c5-x2k4p pool exhausted, waited ${n % 900} ms for a connection`,
  ][n % 3] as string;
}

/** By CPU time, so that a busy machine changes it little. The best of three. */
function megabytesPerSecond(text: string, redact: Redact): number {
  const seconds = [1, 2, 3].map(() => {
    const start = process.cpuUsage();
    redact(text);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  });
  return Buffer.byteLength(text) / 1e6 / Math.min(...seconds);
}

const HOSTILE = [
  ...["a", " ", "\\", '"', "\n", "token", "token=", "key=", "token: ", "password='", 'password:"', "cookie: a=", "eyJ"],
  ...[
    "://a:",
    "://a:b@",
    "@tcp(",
    "curl ",
    "curl -u a:",
    "mysql ",
    "mongo ",
    "secret_",
    "Bearer ",
    "name: token\nvalue: ",
  ],
  ...[
    "-----BEGIN PRIVATE KEY-----",
    "-----END PRIVATE KEY-----",
    "kind: Secret\ndata:\n ",
    "[REDACTED]",
    "key%22",
    "<password>",
    "password: |\n",
  ],
];

const redact = createRedactor({ secrets: ["a-secret-of-the-bot", "another-secret-of-the-bot"] });
const [path] = process.argv.slice(2);
if (path && !score(path, redact)) process.exitCode = 1;

const logs = Array.from({ length: 100_000 }, (_, n) => logLine(n)).join("\n");
console.log(`Logs: ${megabytesPerSecond(logs, redact).toFixed(0)} MB/s`);
const withPattern = createRedactor({ patterns: ["acme_[a-z0-9]{24}"] });
console.log(`Logs, with a pattern from the config: ${megabytesPerSecond(logs, withPattern).toFixed(0)} MB/s`);

const crowded = Array.from({ length: 20_000 }, (_, n) => logLine(n * 100)).join("\n");
console.log(`Logs, with a secret in every line: ${megabytesPerSecond(crowded, redact).toFixed(0)} MB/s`);

const [slowest] = HOSTILE.map((unit) => {
  const [small = 0, large = 0] = [1e5, 4e5].map((size) => megabytesPerSecond(unit.repeat(size / unit.length), redact));
  return { unit, small, large };
}).sort((a, b) => a.large - b.large);
if (slowest) {
  const { unit, small, large } = slowest;
  console.log(
    `Slowest of ${HOSTILE.length} hostile inputs (${JSON.stringify(unit)} repeated): ${small.toFixed(1)} MB/s at 100 kB, ${large.toFixed(1)} MB/s at 400 kB`,
  );
}
