import { z } from "zod";

export const Severity = z.enum(["sev1", "sev2", "sev3", "sev4"]);
export type Severity = z.infer<typeof Severity>;

export const Status = z.enum(["investigating", "remediating", "monitoring", "resolved", "aborted"]);
export type Status = z.infer<typeof Status>;

export const isOpen = ({ status }: { status: Status }): boolean => status !== "resolved" && status !== "aborted";

export const BlastRadius = z.enum(["safe", "risky"]);
export type BlastRadius = z.infer<typeof BlastRadius>;

export const Instant = z.iso.datetime();

export const TimeWindow = z.object({ start: Instant, end: Instant });
export type TimeWindow = z.infer<typeof TimeWindow>;

export const Person = z.object({ kind: z.literal("person"), id: z.string(), name: z.string() });
export type Person = z.infer<typeof Person>;

export const Actor = z.discriminatedUnion("kind", [
  Person,
  z.object({ kind: z.enum(["system", "monitoring", "diagnoser", "deployer", "postmortemer", "fixer"]) }),
]);
export type Actor = z.infer<typeof Actor>;

export const SYSTEM: Actor = { kind: "system" };

export const nameOf = (actor: Actor): string => (actor.kind === "person" ? actor.name : actor.kind);

/** The schema of one kind of event. */
export const event = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> => z.object({ type: z.literal(type), ...shape });

/** One plain line for each kind of event. The actor is shown beside it, so it has no subject. */
export type Summaries<Schemas extends readonly z.ZodType<{ type: string }>[]> = {
  [Event in z.infer<Schemas[number]> as Event["type"]]: (event: Event) => string;
};
