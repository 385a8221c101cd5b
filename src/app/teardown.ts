export interface Teardown {
  add(step: () => Promise<unknown>): void;
  /** Undoes the start, last step first. A step that fails does not keep the rest from running. */
  run(): Promise<void>;
}

export function createTeardown(onError: (error: unknown) => void): Teardown {
  const steps: (() => Promise<unknown>)[] = [];
  return {
    add: (step) => void steps.push(step),
    async run() {
      for (const step of steps.splice(0).reverse()) await step().catch(onError);
    },
  };
}
