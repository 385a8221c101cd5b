import { z } from "zod";
import { instant, labels, missing, readSeverity, readStatus, text, word } from "../fields.ts";
import { type Adapter, fingerprint } from "../report.ts";

export const generic: Adapter = z
  .object({
    title: z.string().trim().min(1),
    service: text,
    severity: text,
    status: word,
    key: text,
    description: text,
    url: text,
    runbookUrl: text,
    dashboardUrl: text,
    startedAt: instant,
    labels,
  })
  .transform((body, context) => {
    const status = readStatus(body.status ?? "firing");
    // These bodies come from people's own scripts, where a mistyped status would lose alerts unseen.
    if (status === "ignored") return missing(context, "status", '"firing" or "resolved"');
    const key = body.key ?? fingerprint([body.title, body.service]);
    return [{ ...body, status, key, severity: readSeverity(body.severity) }];
  });
