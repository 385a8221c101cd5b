import { z } from "zod";
import { type Channel, Refused, type Workspace } from "../workspace.ts";

export interface Call {
  workspace: Workspace;
  /** Refuses unless the app was granted the scope. */
  need(scope: string): void;
}

export interface Method {
  perMinute: number;
  run(args: Record<string, unknown>, call: Call): object;
}

export const TIER = { 2: 20, 3: 50, 4: 100, special: 600 };

export const method = <Shape extends z.ZodRawShape>(
  perMinute: number,
  shape: Shape,
  run: (args: z.infer<z.ZodObject<Shape>>, call: Call) => object,
): Method => ({ perMinute, run: (args, call) => run(orRefuse(z.object(shape), args, "invalid_arguments"), call) });

export function orRefuse<T>(schema: z.ZodType<T>, value: unknown, error: string): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Refused(error, { cause: z.prettifyError(parsed.error) });
  return parsed.data;
}

export function refuseIf(condition: unknown, error: string): void {
  if (condition) throw new Refused(error);
}

/** A form carries flags and structures as text. */
export const flag = z.union([z.boolean(), z.stringbool()]).default(false);
export const json = z
  .unknown()
  .transform((value): unknown => (typeof value === "string" ? JSON.parse(value) : value))
  .optional();

export const paging = { limit: z.coerce.number().max(1000).default(100), cursor: z.coerce.number().default(0) };

export function page<T>(name: string, items: T[], { limit, cursor }: { limit: number; cursor: number }): object {
  const has_more = cursor + limit < items.length;
  const next_cursor = has_more ? String(cursor + limit) : "";
  return { [name]: items.slice(cursor, cursor + limit), has_more, response_metadata: { next_cursor } };
}

const SCOPES = {
  manage: ["channels:manage", "groups:write"],
  read: ["channels:read", "groups:read"],
  history: ["channels:history", "groups:history"],
} as const;

export const scopeTo = (what: keyof typeof SCOPES, { is_private }: Pick<Channel, "is_private">): string =>
  SCOPES[what][is_private ? 1 : 0];
