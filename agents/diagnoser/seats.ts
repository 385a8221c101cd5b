/** Claude takes minutes and triage takes seconds, and they share workers. Seats keep some workers free for triage. */
export interface Seats {
  full(): boolean;
  /** Does the work if a seat is free. */
  take<T>(work: () => Promise<T>): Promise<T | undefined>;
}

/** When a job that found no seat runs again. */
export const nextTry = (): Date => new Date(Date.now() + 5000);

export function createSeats(total: number): Seats {
  let taken = 0;
  return {
    full: () => taken >= total,
    async take(work) {
      if (taken >= total) return undefined;
      taken++;
      return work().finally(() => taken--);
    },
  };
}
