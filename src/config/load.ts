import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse as parseDotenv } from "dotenv";
import { InputError } from "../incident/errors.ts";
import { messageOf, problemsOf } from "../incident/text.ts";
import { parseConfig } from "./config-file.ts";
import { Environment, missingSlackSettings, misspeltSettings, type Variables } from "./environment.ts";
import type { Config } from "./schema.ts";
import { readTextFile } from "./text-file.ts";

const DEFAULT_CONFIG = "sitrep.yml";
const FIRST_STEPS = "To see Sitrep work without Slack, run `npx sitrep demo`. To set it up, run `npx sitrep init`.";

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

/** A blank value counts as unset. Some tools, such as `docker run --env-file`, leave the quotes on. */
const cleaned = (variables: Variables): Variables =>
  Object.fromEntries(
    Object.entries(variables)
      .map(([name, value = ""]) => [
        name,
        name in Environment.shape ? value.trim().replace(/^["'“‘](.*)["'”’]$/, "$1") : value,
      ])
      .filter(([, value]) => value),
  );

function readConfig(path: string, name: string): ReturnType<typeof parseConfig> {
  try {
    return parseConfig(name === DEFAULT_CONFIG && !existsSync(path) ? "" : readTextFile(path), name);
  } catch (error) {
    return { problems: [`SITREP_CONFIG (${name}): ${messageOf(error)}`] };
  }
}

const envTextIn = (cwd: string): string => (existsSync(resolve(cwd, ".env")) ? readTextFile(resolve(cwd, ".env")) : "");

/** The environment wins over `.env`. */
export const readVariables = (cwd: string, given: Variables): Variables => ({
  ...cleaned(parseDotenv(envTextIn(cwd))),
  ...cleaned(given),
});

/** Throws one InputError that lists every problem. */
export function loadSettings({ cwd, variables: given, needsSlack }: Surroundings): Settings {
  const envFile = resolve(cwd, ".env");
  const variables = readVariables(cwd, given);
  const env = Environment.safeParse(variables);
  const name = variables.SITREP_CONFIG ?? DEFAULT_CONFIG;
  const path = resolve(cwd, name);
  const { config, problems: configProblems } = readConfig(path, name);

  const missing = needsSlack ? missingSlackSettings(variables) : [];
  const problems = [
    ...missing,
    ...misspeltSettings(envTextIn(cwd)),
    ...(env.error ? problemsOf(env.error) : []),
    ...configProblems,
  ];
  if (!env.data || !config || problems.length > 0) {
    const advice = needsSlack && !variables.SLACK_BOT_TOKEN ? ["", FIRST_STEPS] : [];
    throw new InputError(
      ["These settings need attention:", ...problems.map((problem) => `  - ${problem}`), ...advice].join("\n"),
    );
  }
  return {
    env: env.data,
    config,
    variables,
    configDir: dirname(path),
    dataDir: resolve(cwd, env.data.SITREP_DATA_DIR),
    envFile,
  };
}
