import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse as parseDotenv } from "dotenv";
import { parse as parseYaml } from "yaml";
import type { z } from "zod";
import { InputError } from "../incident/errors.ts";
import { messageOf, problemsOf } from "../incident/text.ts";
import { Environment, missingSlackSettings, type Variables } from "./environment.ts";
import { Config } from "./schema.ts";

export interface Settings {
  env: Environment;
  config: Config;
  /** Every variable, `.env` included, for the config's references to them. */
  variables: Variables;
  /** Paths in the config are relative to this folder. */
  configDir: string;
  dataDir: string;
  envFile: string;
}

export interface Surroundings {
  cwd: string;
  variables: Variables;
  needsSlack?: boolean;
}

/** `.env` fills in what the environment lacks. A blank value counts as unset. */
function readVariables(envFile: string, given: Variables): Variables {
  const fromFile = existsSync(envFile) ? parseDotenv(readFileSync(envFile)) : {};
  const entries = [...Object.entries(fromFile), ...Object.entries(given)];
  return Object.fromEntries(entries.map(([name, value]) => [name, value?.trim()]).filter(([, value]) => value));
}

/** Throws one InputError that lists every problem. */
export function loadSettings({ cwd, variables: given, needsSlack }: Surroundings): Settings {
  const envFile = resolve(cwd, ".env");
  const variables = readVariables(envFile, given);
  const problems = needsSlack ? missingSlackSettings(variables) : [];
  const check = <T>(schema: z.ZodType<T>, value: unknown, where = ""): T | undefined => {
    const { data, error } = schema.safeParse(value);
    problems.push(...(error ? problemsOf(error).map((problem) => where + problem) : []));
    return data;
  };

  const env = check(Environment, variables);
  const name = variables.SITREP_CONFIG ?? "sitrep.yml";
  const path = resolve(cwd, name);
  let config: Config | undefined;
  try {
    const text = name === "sitrep.yml" && !existsSync(path) ? "" : readFileSync(path, "utf8");
    config = check(Config, parseYaml(text) ?? {}, `${name}: `);
  } catch (error) {
    problems.push(`SITREP_CONFIG (${name}): ${messageOf(error).split("\n")[0]}`);
  }

  if (!env || !config || problems.length > 0) {
    throw new InputError(["These settings need attention:", ...problems.map((problem) => `  - ${problem}`)].join("\n"));
  }
  return { env, config, variables, configDir: dirname(path), dataDir: resolve(cwd, env.SITREP_DATA_DIR), envFile };
}
