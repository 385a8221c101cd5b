import type { Variables } from "./environment.ts";

const REFERENCE = /\$\{([A-Za-z_]\w*)\}|\$([A-Za-z_]\w*)/g;

export const referencesIn = (text: string): string[] =>
  [...text.matchAll(REFERENCE)].map(([, braced, bare]) => braced ?? bare ?? "");

/** Fills in `$NAME` and `${NAME}`. Throws for one that is unset. */
export const expand = (text: string, variables: Variables): string =>
  text.replace(REFERENCE, (_whole, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? "";
    const found = variables[name];
    if (found === undefined) throw new Error(`the environment variable ${name} is not set`);
    return found;
  });

export const expandEach = (values: Record<string, string>, variables: Variables): Record<string, string> =>
  Object.fromEntries(Object.entries(values).map(([key, text]) => [key, expand(text, variables)]));
