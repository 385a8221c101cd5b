import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { parse as parseDotenv } from "dotenv";
import { decodeFile } from "../lib/decode.ts";
import { InputError, messageOf, problemsOf } from "../lib/errors.ts";
import { parseConfig } from "./config-file.ts";
import {
  Environment,
  missingModelSettings,
  missingSlackSettings,
  misspeltSettings,
  truncatedSettings,
  type Variables,
} from "./environment.ts";
import { referencesIn } from "./expand.ts";
import type { Config } from "./schema.ts";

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
  /** What `.env` itself holds, even where the environment overrides it. */
  envFileVariables: Variables;
}

export interface LoadOptions {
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

const readTextFile = (path: string): string => decodeFile(readFileSync(path), basename(path)).replace(/\r\n?/g, "\n");

/** Only the default file may be absent: running without a config that was meant would drop its privacy rules. */
function readConfigText(cwd: string, named: string | undefined): { text: string; problem?: string } {
  if (named === undefined && !existsSync(resolve(cwd, DEFAULT_CONFIG))) {
    const lookalike = readdirSync(cwd).find((file) => /^sitrep\.ya?ml(?:\.txt)?$/i.test(file));
    return { text: "", problem: lookalike && `${lookalike}: not read; rename it to ${DEFAULT_CONFIG}` };
  }
  try {
    return { text: readTextFile(resolve(cwd, named ?? DEFAULT_CONFIG)) };
  } catch (error) {
    return { text: "", problem: `SITREP_CONFIG (${named ?? DEFAULT_CONFIG}): ${messageOf(error)}` };
  }
}

const unsetForProviders = ({ providers }: Config, variables: Variables): string[] =>
  providers.flatMap((provider) =>
    referencesIn(
      JSON.stringify(Object.entries(provider).filter(([key]) => /^(?:headers|env|username|password)$/.test(key))),
    )
      .filter((name) => !variables[name])
      .map((name) => `${name}: not set, and the provider ${provider.name} refers to it`),
  );

function envTextIn(cwd: string): string {
  const path = resolve(cwd, ".env");
  try {
    // A folder of that name is somebody's Python environment.
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readTextFile(path) : "";
  } catch (error) {
    throw new InputError(`Cannot read .env: ${messageOf(error)}`);
  }
}

/** The environment wins over `.env`. */
const merged = (envText: string, given: Variables): Variables => ({
  ...cleaned(parseDotenv(envText)),
  ...cleaned(given),
});

export const readVariables = (cwd: string, given: Variables): Variables => merged(envTextIn(cwd), given);

const listing = (problems: string[]): string[] => [
  "These settings need attention:",
  ...problems.map((problem) => `  - ${problem}`),
];

export const configFileOf = ({ configDir, env }: Settings): string =>
  resolve(configDir, basename(env.SITREP_CONFIG ?? DEFAULT_CONFIG));

/** Reads the config file again. One that is gone or blank is refused, since that would drop every rule in it. */
export function reloadSettings(settings: Settings): Settings {
  const file = configFileOf(settings);
  const text = readTextFile(file);
  if (text.trim() === "") throw new InputError(`${file} is empty.`);
  const { config, problems } = parseConfig(text, basename(file));
  if (config) problems.push(...unsetForProviders(config, settings.variables));
  if (!config || problems.length > 0) throw new InputError(listing(problems).join("\n"));
  return { ...settings, config };
}

/** Throws one InputError that lists every problem. */
export function loadSettings({ cwd, variables: given, needsSlack }: LoadOptions): Settings {
  const envFile = resolve(cwd, ".env");
  const envText = envTextIn(cwd);
  const variables = merged(envText, given);
  const env = Environment.safeParse(variables);
  const name = variables.SITREP_CONFIG ?? DEFAULT_CONFIG;
  const file = readConfigText(cwd, variables.SITREP_CONFIG);
  const { config, problems: configProblems } = parseConfig(file.text, name);

  const problems = [
    ...missingModelSettings(variables),
    ...(needsSlack ? missingSlackSettings(variables) : []),
    ...misspeltSettings(envText, variables, referencesIn(file.text)),
    ...truncatedSettings(envText),
    ...(env.error ? problemsOf(env.error) : []),
    ...(file.problem ? [file.problem] : []),
    ...configProblems,
    ...(config ? unsetForProviders(config, variables) : []),
  ];
  if (!env.data || !config || problems.length > 0) {
    const advice = needsSlack && !variables.SLACK_BOT_TOKEN ? ["", FIRST_STEPS] : [];
    throw new InputError([...listing(problems), ...advice].join("\n"));
  }
  return {
    env: env.data,
    config,
    variables,
    configDir: dirname(resolve(cwd, name)),
    dataDir: resolve(cwd, env.data.SITREP_DATA_DIR),
    envFile,
    envFileVariables: parseDotenv(envText),
  };
}
