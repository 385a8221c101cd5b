import { createHash } from "node:crypto";

export interface Dice {
  between(low: number, high: number): number;
  pick<T>(choices: readonly T[]): T;
  fork(): Dice;
}

/** The same seed gives the same choices. When each takes effect is still up to the machine. */
export function createDice(seed: string): Dice {
  let throws = 0;
  const fraction = (): number => createHash("sha256").update(`${seed} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low: number, high: number): number => low + Math.floor(fraction() * (high - low + 1));
  return {
    between,
    pick: <T>(choices: readonly T[]) => choices[between(0, choices.length - 1)] as T,
    fork: () => createDice(`${seed}/${throws++}`),
  };
}
