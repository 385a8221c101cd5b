/** Thrown by a job that was told how long to wait. It does not count as a failure. */
export class RetryLater extends Error {
  readonly delayMs: number;

  constructor(delayMs: number) {
    super(`Retry in ${delayMs} ms`);
    this.delayMs = delayMs;
  }
}
