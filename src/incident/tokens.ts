import { z } from "zod";

export const TokenBudget = z.strictObject({
  perIncident: z
    .int()
    .nonnegative()
    .default(2_000_000)
    .describe("The most tokens that all agents use on one incident."),
  perDay: z.int().nonnegative().default(20_000_000).describe("The most tokens in one UTC day, across all workers."),
});
export type TokenBudget = z.infer<typeof TokenBudget>;

/** What has been used, against each limit. */
export type TokensUsed = Record<keyof TokenBudget, number>;

export interface Booking {
  incidentId: string;
  /** In UTC, as 2026-03-05. */
  day: string;
  tokens: number;
}

export interface TokenLedger {
  /** Adds the tokens; or adds nothing, and names the limit that they would pass. */
  book(booking: Booking, budget: TokenBudget): Promise<keyof TokenBudget | undefined>;
  /** Corrects a booking, up or down. */
  adjust(booking: Booking): Promise<void>;
}

const tokens = (amount: number): string => amount.toLocaleString("en-US");

export const whyNoTokens = (limit: keyof TokenBudget, budget: TokenBudget): string =>
  `${limit === "perDay" ? "today's" : "this incident's"} budget of ${tokens(budget[limit])} tokens is spent (tokenBudget.${limit})`;

export const describeTokens = (used: TokensUsed, budget: TokenBudget): string =>
  `Claude's tokens: ${tokens(used.perIncident)} of ${tokens(budget.perIncident)} for this incident, ${tokens(used.perDay)} of ${tokens(budget.perDay)} today`;
