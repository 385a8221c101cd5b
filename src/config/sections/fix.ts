import { z } from "zod";
import { problemWithPath, USUAL_DEPENDENCIES } from "../../incident/fix/files.ts";

const command = z.string().trim().min(1);

const Folder = z
  .string()
  .transform((path) => path.replace(/\/$/, ""))
  .refine((path) => !problemWithPath(path), "must be a plain path from the repository's root");

const ServiceFix = z.strictObject({
  ref: z.string().optional().describe("The branch to fix. By default, the one that is checked out."),
  test: command.optional().describe("Runs chosen tests, which replace {tests} or go at the end."),
  suite: command.optional().describe("Runs every test. If set, it must pass before and after a fix."),
  lint: command.optional().describe("Runs after each edit. {file} is the edited file."),
  testPaths: z.array(Folder).default([]).describe("Files and folders that hold tests, beyond the usual names."),
  dependencies: z
    .array(Folder)
    .prefault(USUAL_DEPENDENCIES)
    .describe("Untracked folders of the checkout that the tests may read, by path or by name at any depth."),
  remote: z.string().default("origin").describe("The checkout's remote that a fix is pushed to."),
  pullRequest: z
    .strictObject({
      open: command.describe("Opens a pull request. Takes {branch}, {base}, {title} and {body}."),
      close: command.describe("Closes it again."),
    })
    .optional()
    .describe("With these, a fix can be offered as a pull request."),
});

export const serviceFixSettings = { fix: ServiceFix.prefault({}).describe("How the fixer tests this repository.") };

export const fixSettings = {
  fix: z
    .strictObject({
      mode: z
        .enum(["auto", "on", "off"])
        .default("auto")
        .describe("Offer a fix when the incident looks like a code bug, always, or never."),
      gate: z
        .enum(["blocking", "advisory"])
        .default("blocking")
        .describe('Withhold a fix that fails the regression gate, or report it as "not proven".'),
      sandbox: z
        .union([z.enum(["bubblewrap", "none"]), z.array(z.string()).min(1)])
        .default("bubblewrap")
        .describe("What tests run in: bubblewrap, none, or a command's words, where {dir} is the folder to run in."),
      readable: z.array(z.string()).default([]).describe("Toolchains outside /usr that tests may read."),
      timeoutSeconds: z.number().positive().max(86_400).default(300).describe("The time limit of each test run."),
      rootCauseModel: z.string().optional().describe("Finds the root cause. By default, the strongest of the agents'."),
      tracker: z.string().optional().describe("The name of the MCP provider that holds work items."),
      author: z
        .strictObject({
          name: z.string().min(1).default("Sitrep").describe("The name on a fix's commit."),
          email: z.string().min(1).default("sitrep@localhost").describe("The address on a fix's commit."),
        })
        .prefault({})
        .describe("Who a fix's commit is from."),
    })
    .prefault({})
    .describe("Bug-fix mode."),
};
