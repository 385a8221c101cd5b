import { z } from "zod";

const named = (fallback: string): z.ZodDefault<z.ZodString> =>
  z
    .string()
    .regex(/^\w{1,24}$/, "may hold up to 24 letters, digits and _")
    .default(fallback)
    .describe("How evidence and recovery criteria refer to it.");

const url = z.url({ protocol: /^https?$/, error: "must be a URL like http://localhost:9090" }).describe("Its address.");

const headers = z
  .record(z.string(), z.string())
  .default({})
  .describe("Sent with each request. A value may refer to one of Sitrep's own variables.");

const serviceLabels = (...defaults: string[]): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z
    .array(z.string().regex(/^[a-zA-Z_]\w*$/, "must be a label's name"))
    .min(1)
    .default(defaults)
    .describe("The labels that name a service; the first one present wins.");

const Prometheus = z.strictObject({
  type: z.literal("prometheus"),
  name: named("prometheus"),
  url,
  headers,
  serviceLabels: serviceLabels("service", "job"),
  queries: z
    .record(z.string(), z.string())
    .optional()
    .describe("What triage reads, as name: PromQL. Left out, it finds the metrics of the services concerned."),
});

const Loki = z.strictObject({
  type: z.literal("loki"),
  name: named("loki"),
  url,
  headers,
  serviceLabels: serviceLabels("service_name", "service", "app", "job"),
  selector: z.string().default('{service_name=~".+"}').describe("The streams that triage reads."),
});

const LogFiles = z.strictObject({
  type: z.literal("logs"),
  name: named("logs"),
  files: z.record(z.string(), z.string()).describe("The path of each service's log file."),
});

const SnapshotFolder = z.strictObject({
  type: z.literal("snapshot"),
  name: named("snapshot"),
  path: z.string().describe("A folder in the format that `sitrep replay` reads. Its files may still be growing."),
});

const Mcp = z
  .strictObject({
    type: z.literal("mcp"),
    name: named("mcp"),
    signal: z
      .enum(["metrics", "logs", "traces", "changes", "probe"])
      .default("probe")
      .describe("The kind of signal that its results count as."),
    command: z.string().optional().describe("The program to start, for a server on stdio."),
    args: z.array(z.string()).default([]).describe("That program's arguments."),
    env: z
      .record(z.string(), z.string())
      .default({})
      .describe("All that the program gets beside PATH and HOME. A value may refer to one of Sitrep's own variables."),
    url: url.optional().describe("The address of a server on HTTP."),
    headers,
    tools: z.array(z.string()).default([]).describe("Tools to allow though the server does not mark them read-only."),
  })
  .refine((server) => !server.command !== !server.url, "needs either a command or a url");

const Provider = z.discriminatedUnion("type", [Prometheus, Loki, LogFiles, SnapshotFolder, Mcp]);
export type ProviderSettings<Type = string> = Extract<z.infer<typeof Provider>, { type: Type }>;

const BUILT_IN = ["git", "webhooks", "sitrep"];

export const providerSettings = {
  providers: z
    .array(Provider)
    .refine(
      (all) => new Set([...BUILT_IN, ...all.map(({ name }) => name)]).size === all.length + BUILT_IN.length,
      `each needs a name of its own, other than ${BUILT_IN.join(", ")}`,
    )
    .default([])
    .describe("Where evidence comes from."),
  telemetry: z
    .strictObject({
      lookbackMinutes: z
        .number()
        .positive()
        .default(30)
        .describe("How much of the time before the alert triage reads."),
      timeoutSeconds: z
        .number()
        .positive()
        .default(10)
        .describe("A provider that takes longer is reported as degraded."),
    })
    .prefault({}),
};
