// What an incident and a day may spend, whichever agent spends it and on whichever worker.
import type Anthropic from "@anthropic-ai/sdk";
import { type TokenBudget, type TokenLedger, whyNoTokens } from "../incident/tokens.ts";
import { utcDay } from "../lib/time.ts";

/** Held for the answer, until its real length is known. */
const ANSWER_ESTIMATE = 4000;
const CHARACTERS_PER_TOKEN = 3;
/** A token that is read from the cache costs a tenth. */
const CACHED_SHARE = 0.1;

export class BudgetSpent extends Error {}

const billed = (usage: Anthropic.Usage): number =>
  usage.input_tokens +
  usage.output_tokens +
  (usage.cache_creation_input_tokens ?? 0) +
  Math.ceil((usage.cache_read_input_tokens ?? 0) * CACHED_SHARE);

/** Runs a request if the budget has room for it. `spend` notes what it really used. Throws BudgetSpent if there is none. */
export type Meter = <T>(
  incidentId: string,
  characters: number,
  request: (spend: (usage: Anthropic.Usage) => void) => Promise<T>,
) => Promise<T>;

export const unmetered: Meter = (_incidentId, _characters, request) => request(() => {});

/** An estimate is booked first, so that requests which start together cannot all take the same room. */
export const meterOn =
  (ledger: TokenLedger, budget: TokenBudget): Meter =>
  async (incidentId, characters, request) => {
    const estimate = Math.ceil(characters / CHARACTERS_PER_TOKEN) + ANSWER_ESTIMATE;
    const day = utcDay(new Date());
    const over = await ledger.book({ incidentId, day, tokens: estimate }, budget);
    if (over) throw new BudgetSpent(whyNoTokens(over, budget));
    let used = 0;
    try {
      return await request((usage) => {
        used += billed(usage);
      });
    } finally {
      await ledger.adjust({ incidentId, day, tokens: used - estimate });
    }
  };
