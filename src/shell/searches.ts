// Settings hold credentials among much else. Showing them may be safe, but picking those parts out is not.
import { CREDENTIAL_FIELD, namesSecret, showsEnvironment } from "./credentials.ts";
import { type Call, risky } from "./rule.ts";
import { shown } from "./words.ts";

const LOG_PATH = /(^|[/._-])(sys)?logs?([/._-]|$)/;
/** Their output also names secrets and workloads, as in `token-service`, so it takes a credential's own field. */
const SHOWS_RESOURCES = /^(kubectl|oc) (get|describe|config)|^(aws|gcloud|az) (?!.*\b(logs?|logging)\b)/;

export const seeksCredential = (pattern: string): boolean => namesSecret(pattern) || /AKIA|PRIVATE/.test(pattern);

/** For a JSONPath, a template or a query. */
export function checkSelectors(call: Call, selectors: string[]): void {
  const field = CREDENTIAL_FIELD.exec(selectors.join(" "))?.[0];
  if (field) risky(`${call.name} would print ${shown(field)}, which may be a credential`);
}

/** With no files, it searches what the pipeline has shown. */
export function checkPatterns(call: Call, patterns: string[], files: string[]): void {
  const source = files.length === 0 ? call.source : undefined;
  const inSettings = (source?.files ?? files).some((path) => !LOG_PATH.test(path));
  const inEnvironment = source?.names.some(showsEnvironment);
  if (
    ((inSettings || inEnvironment) && patterns.some(seeksCredential)) ||
    (inEnvironment && /env/i.test(patterns.join()))
  ) {
    risky(`${call.name} searches for credentials`);
  }
  if (source?.names.some((name) => SHOWS_RESOURCES.test(name))) checkSelectors(call, patterns);
}
