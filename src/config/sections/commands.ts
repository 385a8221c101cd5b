import { z } from "zod";

const Words = z
  .string()
  .trim()
  .regex(/^\w[\w.+-]*(\s+\w[\w.:-]*)*$/, "must be a program and its subcommands, like `deployctl status`");

const SafeForm = z.strictObject({
  command: Words.describe("The program and its subcommands."),
  flags: z
    .array(z.string().regex(/^--?\w[\w.-]*(=(path|host)?)?$/, "must be like --all, --env=, --file=path or --url=host"))
    .default([])
    .describe("The flags that it may take. One that takes a value ends in `=`, `=path` or `=host`."),
  operands: z
    .enum(["none", "text", "path", "host"])
    .default("none")
    .describe("What its other arguments are. Paths and hosts are held to the lists when it runs."),
});
export type SafeForm = z.infer<typeof SafeForm>;

const Host = z
  .string()
  .toLowerCase()
  .regex(/^((\*\.)?[\w.-]+|\[[0-9a-f:]+\])(:\d+)?$/, "must be like api.internal, *.example.com or 10.0.0.5:9090");

const variables = (description: string) =>
  z
    .record(
      z.string().regex(/^[A-Za-z_]\w*$/, "must be a variable's name"),
      z.union([z.string(), z.number(), z.boolean()]).transform(String),
    )
    .default({})
    .describe(description);

const Commands = z.strictObject({
  paths: z
    .array(z.string().min(1))
    .default([])
    .describe("The files and folders that safe commands may read. They start in the first folder."),
  hosts: z.array(Host).default([]).describe("The hosts that safe commands may name, with or without a port."),
  timeoutSeconds: z.number().positive().max(3600).default(20).describe("A safe command is stopped after this long."),
  maxOutputBytes: z.int().positive().default(1_000_000).describe("A safe command is stopped after this much output."),
  env: variables("Variables for every command. `$NAME` in a value is read from Sitrep's environment."),
  readEnv: variables("Variables for safe commands only, such as read-only credentials."),
  writeEnv: variables("Variables for approved commands only."),
  safe: z.array(SafeForm).default([]).describe("Read-only forms to add to the classifier's tables."),
  risky: z.array(Words).default([]).describe("Programs or subcommands that always need approval."),
});
export type CommandSettings = z.infer<typeof Commands>;

export const commandSettings = { commands: Commands.prefault({}) };
