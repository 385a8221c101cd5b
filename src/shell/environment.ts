import { secretsOf, type Variables } from "../config/environment.ts";
import { expand } from "../config/expand.ts";
import type { Settings } from "../config/load.ts";
import { InputError, messageOf } from "../lib/errors.ts";
import { list } from "./rule.ts";

/** Where things are, and none of them a secret. */
const INHERITED = list(`PATH HOME USER LANG TZ TMPDIR KUBECONFIG KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT
  AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION`);
/** Shorter ones, like the password "postgres", turn up in harmless values too. */
const TELLING_LENGTH = 12;

export type ChildEnvironment = Record<string, string>;

function inheritedFrom(variables: Variables): ChildEnvironment {
  return Object.fromEntries(INHERITED.flatMap((name) => (variables[name] ? [[name, variables[name]]] : [])));
}

/** Throws an InputError if the config refers to a variable that is unset, or hands over one of the bot's secrets. */
export function childEnvironment({ config, env, variables }: Settings, side: "readEnv" | "writeEnv"): ChildEnvironment {
  const secrets = [...secretsOf(env), env.DATABASE_URL, env.REDIS_URL].filter((secret) => secret !== undefined);
  const configured = (["env", side] as const).flatMap((key) =>
    Object.entries(config.commands[key]).map(([name, template]) => {
      const refuse = (why: string): never => {
        throw new InputError(`commands.${key}.${name}: ${why}`);
      };
      let value = "";
      try {
        value = expand(template, variables);
      } catch (error) {
        refuse(messageOf(error));
      }
      const leaks = (secret: string): boolean =>
        secret.length >= TELLING_LENGTH
          ? value.includes(secret)
          : value === secret && /PASS|PWD|TOKEN|SECRET|KEY|AUTH/i.test(name);
      if (secrets.some(leaks)) refuse("holds one of Sitrep's own secrets. Give commands credentials of their own.");
      return [name, value];
    }),
  );
  return { ...inheritedFrom(variables), ...Object.fromEntries(configured) };
}
