import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const common = {
  globalSetup: ["test/support/global-setup.ts"],
  isolate: false,
  hookTimeout: 120_000,
  experimental: { fsModuleCache: true },
};

/** These measure real services by the clock, and a busy machine would pass for a fault. */
const REAL_TIME = ["test/system/bench/estate.test.ts", "test/system/demo/demo.test.ts"];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...common,
          name: "fast",
          include: ["test/**/*.test.ts"],
          exclude: ["test/system/**"],
          testTimeout: 60_000,
          maxWorkers: availableParallelism(),
        },
      },
      {
        test: {
          ...common,
          name: "system",
          include: ["test/system/**/*.test.ts"],
          exclude: REAL_TIME,
          testTimeout: 240_000,
          // They spend much of their time waiting.
          maxWorkers: availableParallelism() + 1,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          ...common,
          name: "system in real time",
          include: REAL_TIME,
          testTimeout: 240_000,
          maxWorkers: 2,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
