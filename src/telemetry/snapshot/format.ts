// The JSON files of a snapshot's folder.
import { z } from "zod";
import { Signal } from "../../incident/diagnosis/result.ts";
import { Change, ConditionKind, Meaning, Resource, Unit } from "../../incident/snapshot.ts";
import { Workload } from "../../incident/workload.ts";
import { truncate } from "../../lib/text.ts";
import { parseTime } from "../../lib/time.ts";

export const notATime = (text: string): string => `“${truncate(text, 40)}” is not a time like 2026-01-31T03:00:00Z`;

const Time = z.union([z.string(), z.number()]).transform((given, context) => {
  const time = parseTime(given);
  if (time === undefined) context.addIssue(notATime(String(given)));
  return time ?? z.NEVER;
});
const IsoTime = Time.transform((time) => new Date(time).toISOString());
/** What programs write for a time that was never set: year 1, 1970, or either of them overflowed. */
const NoTime = z
  .string()
  .regex(/^(?:0\d{3}|1[0-8]\d\d|19[0-6]\d|1970(?=-01-01))-\d\d-\d\dT/)
  .transform(() => Number.NaN);
const Name = z.string().trim().min(1);
const OptionalText = z
  .string()
  .nullish()
  .transform((text) => text?.trim() || undefined)
  .optional();

export const Alert = z.object({ title: Name, service: OptionalText, metric: OptionalText, firedAt: IsoTime });

export const LogLine = z
  .object({
    timestamp: z.union([NoTime, Time]),
    service: Name,
    instance: OptionalText,
    count: z.number().positive().optional(),
    level: z.string(),
    message: z.string(),
    traceId: OptionalText,
  })
  .transform(({ timestamp, service, instance, count, level, message, traceId }) => ({
    time: timestamp,
    service,
    instance,
    count,
    level,
    message,
    traceId,
  }));

export const SpanLine = z.object({
  traceId: Name,
  spanId: Name,
  parentId: OptionalText,
  service: Name,
  instance: OptionalText,
  peer: OptionalText,
  name: z.string(),
  start: Time,
  durationMs: z.number().nonnegative().max(1e12),
  error: z
    .boolean()
    .nullish()
    .transform((error) => error || undefined),
});

export const Changes = z.array(
  Change.extend({
    timestamp: IsoTime,
    service: OptionalText,
    previousRef: OptionalText,
    url: OptionalText,
    diff: z
      .string()
      .nullish()
      .transform((diff) => diff || undefined),
  }),
);

/** What live providers knew beyond their rows. Its times are epoch milliseconds. */
export const Context = z
  .object({
    series: z.array(
      z.object({
        service: Name,
        metric: Name,
        instance: OptionalText,
        peer: OptionalText,
        query: OptionalText,
        meaning: Meaning.optional(),
        unit: Unit.optional(),
        side: z.enum(["server", "client"]).optional(),
        resource: Resource.optional(),
        lowerIsWorse: z.boolean().optional(),
        cumulative: z.boolean().optional(),
      }),
    ),
    services: z.array(z.object({ name: Name, aliases: z.array(z.string()), workload: Workload.optional() })),
    instances: z.array(
      z.object({ service: Name, name: Name, version: OptionalText, startedAt: z.number().optional() }),
    ),
    conditions: z.array(
      z.object({
        service: Name,
        kind: ConditionKind,
        reason: z.string(),
        detail: z.string(),
        instances: z.array(z.string()),
        ready: z.number().optional(),
        wanted: z.number().optional(),
        since: z.number().optional(),
      }),
    ),
    providers: z.partialRecord(Signal, z.string()),
    degraded: z.array(z.string()),
  })
  .partial();
export type Context = z.infer<typeof Context>;
