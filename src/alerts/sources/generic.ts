import { z } from "zod";
import { type Adapter, fingerprint, readSeverity } from "../report.ts";

const optional = z
  .string()
  .trim()
  .nullish()
  .transform((text) => text || undefined);

export const generic: Adapter = z
  .object({
    title: z.string().trim().min(1),
    service: optional,
    severity: z.union([z.string(), z.number()]).nullish(),
    status: z
      .string()
      .toLowerCase()
      .pipe(z.enum(["firing", "resolved"]))
      .nullish(),
    key: optional,
    description: optional,
    url: optional,
  })
  .transform((body) => [
    {
      ...body,
      key: body.key ?? fingerprint([body.title, body.service]),
      severity: readSeverity(body.severity),
      status: body.status ?? "firing",
      labels: {},
    },
  ]);
