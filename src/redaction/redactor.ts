import type { Redact } from "../incident/ports.ts";

const MARK = "[REDACTED]";

/** A first group, where there is one, is the label before the secret, and stays. */
const PATTERNS: readonly RegExp[] = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\w+/=\s\\]*(?:-----END [A-Z ]{0,30}PRIVATE KEY-----)?/g,
  /()\b(?:xox[a-z]|xapp|sk-ant|glpat)-[\w-]{10,}/g,
  /()\b(?:gh[pousr]_[A-Za-z0-9]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16})\b/g,
  /(\bauthorization["']?: ?["']?(?:bearer|basic) )[\w.~+/=-]+/gi,
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@$]{1,200}(?=@)/g,
  /((?:password|token|secret|api_?key|[?&]key)=)[^\s&"'$[][^\s&"']*/gi,
];

export interface RedactorOptions {
  /** The bot's own secrets, removed wherever they appear. */
  secrets?: readonly string[];
}

export function createRedactor({ secrets = [] }: RedactorOptions = {}): Redact {
  const known = secrets.filter((secret) => secret.length >= 8);
  return (text) => {
    const withoutOwn = known.reduce((rest, secret) => rest.replaceAll(secret, MARK), text);
    return PATTERNS.reduce((rest, pattern) => rest.replace(pattern, `$1${MARK}`), withoutOwn);
  };
}
