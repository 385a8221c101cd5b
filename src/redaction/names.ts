// What the name of a field says about its value.

/** How little it takes. `password`: even a word. `token`: more than talk. `maybe`: a value that looks generated. */
export type Secrecy = "password" | "token" | "maybe";

/** Every name that `secrecyOf` accepts holds one of these. */
export const NAME_STEMS = "pass|pw|secret|token|key|auth|cred|sig|sess|sid|cookie|salt|_pat|psk|honeycomb";

const oneOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join("|")})$`);

const PASSWORD =
  /(?:password|passwd|passphrase|passcode)$|^(?:(?:require|db|root|admin|store|key|smtp|mail|ftp|ldap|bind|user|ssh|mysql|pg|redis)?(?:pass|pwd?)|masterauth)$/;
const TOKEN = /(?:secret|token|credentials?)$|^(?:psk|sid|(?:j|php)?sess(?:ion)?id)$/;
const MAYBE = oneOf("key keys auth sig signature creds secrets tokens passwords session salt pat");

const SECRET_KEYS = oneOf(`api access secret private signing encryption master license account shared auth client app
  application session hmac subscription admin integration insert ingest jwt ssh tls deploy consumer unseal recovery`);

/** Tokens that are a place in a list or a piece of text. */
const HARMLESS_TOKENS = oneOf(`page next continuation pagination sync cursor resume idempotency cancellation fencing
  unexpected max min num per first last eos bos pad stop`);
const HARMLESS_KEYS = oneOf(`cache partition sort primary foreign idempotency public pub object row hash group dedup
  alert shard lock message issue project span trace s3 host`);

/** A last word that makes the field a fact about a secret. */
const ABOUT = oneOf(`id ids name names ref file path dir url uri endpoint arn type kind count length len size limit ttl
  age timeout expiry expires expiration at in ms seconds days time version policy stdin env var header field enabled
  required used usage total rate bucket status state error source provider manager store service namespace prefix
  format method mode scope scopes hint rotation changed reset fingerprint algorithm alg issuer audience owner user`);

/** A last word that leaves the field a secret. Letters and numbers are words of their own, as in `KEY_A` and `key_b64`. */
const SAME = oneOf(`value data base [a-z] hash string prod production staging dev live test old new previous
  readonly ro rw admin root primary secondary replica \\d+`);

/** As an environment's variables are written. */
export const isVariable = (name: string): boolean => /^[A-Z][A-Z\d_]*$/.test(name);

function wordsOf(name: string): string[] {
  const spaced = name.replace(/[a-z](?=[A-Z\d])|[A-Z](?=\d)/g, "$& ").replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2");
  return (
    spaced
      .toLowerCase()
      .replace(/\bs 3\b/g, "s3")
      .match(/[a-z\d]+/g) ?? []
  );
}

function secrecyOfEnding(words: string[]): Secrecy | undefined {
  const [last = "", before = ""] = words.toReversed();
  if (PASSWORD.test(last))
    return /^(?:pass|pw)$/.test(last) && /^(?:|first|second|tests?)$/.test(before) ? "token" : "password";
  if (last === "secret" && /^(?:existing|pull|tls)$/.test(before)) return "maybe";
  if (last === "team" && before === "honeycomb") return "token";
  if (last === "sid" && before !== "connect") return "maybe";
  if (TOKEN.test(last)) return last === "token" && HARMLESS_TOKENS.test(before) ? undefined : "token";
  if (last.endsWith("key") && SECRET_KEYS.test(last.slice(0, -"key".length) || before)) return "token";
  if (last === "key" && HARMLESS_KEYS.test(before)) return undefined;
  return MAYBE.test(last) ? "maybe" : undefined;
}

export function secrecyOf(name: string): Secrecy | undefined {
  const words = wordsOf(name);
  while (words.length > 1 && SAME.test(words.at(-1) ?? "")) words.pop();
  const byEnding = secrecyOfEnding(words);
  if (byEnding || ABOUT.test(words.at(-1) ?? "")) return byEnding;
  if (/^secret_/i.test(name)) return "token";
  return words.some((word) => /^(?:password|secret)$/.test(word)) || words[0] === "token" ? "maybe" : undefined;
}
