// Secrets known by their own shape, or by their place in a URL or a command.
import { type Finder, matching } from "./spans.ts";
import { isPlaceholder, isWord, looksRandom, valueAt } from "./values.ts";

/** V8 keeps a stack entry for each repeat of `{n,}`, and throws after some millions. */
const bounded = ({ source }: RegExp): string => source.replaceAll(",}", ",65536}");

/** A prefix at the start of a word, or after an escape. It is tested last so that the search can skip ahead. */
const token = (prefix: string, rest: RegExp): string =>
  String.raw`${prefix}(?<=(?:^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2})${prefix})${bounded(rest)}`;

const anyOf = (...sources: string[]): RegExp => new RegExp(sources.join("|"), "g");

const VENDOR_TOKENS = anyOf(
  token("xox", /[a-z](?:\.xox[a-z])?-[\w%-]{8,}/),
  token("xapp-", /\d[\w-]{8,}/),
  token("gh[pousr]_", /[A-Za-z\d]{16,}/),
  token("github_pat_", /\w{16,}/),
  token("gl", /(?:pat|dt|rt|cbt|ptt|ft|imt|agent|soat|oas)-[\w-]{12,}(?:\.[\w-]+){0,2}/),
  token("gl", /(?:sa|c)_[\w+/=-]{24,}/),
  token("npm_", /[A-Za-z\d]{24,}/),
  token("pypi-", /AgE[\w-]{20,}/),
  token("[sr]k_", /(?:live|test|prod)_[A-Za-z\d]{8,}/),
  token("whsec_", /[A-Za-z\d+/=]{12,}/),
  token("sk-", /(?:(?:ant|proj|svcacct|admin|or)-[\w-]{10,}|[A-Za-z\d]{20,}[\w-]*)/),
  token("AIza", /[\w-]{20,}/),
  token("ya29\\.", /[\w-][\w.-]{14,}[\w-]/),
  token("GOCSPX-", /[\w-]{12,}/),
  token("1//0", /[\w-]{30,}/),
  token("A[KS]IA", /[A-Z\d]{16,}/),
  token("LTAI", /[A-Za-z\d]{12,}/),
  token("SG\\.", /[\w-]{16,64}\.[\w-]{16,}/),
  token("hv[sbr]\\.", /[\w-]{20,}/),
  token("hf_", /[A-Za-z\d]{30,}/),
  token("do[por]_v1_", /[a-f\d]{32,}/),
  token("dckr_pat_", /[\w-]{16,}/),
  token("shp", /(?:at|ca|pa|ss)_[a-f\d]{24,}/),
  token("sntry[su]_", /[\w+/=]{24,}/),
  token("NRAK-", /[A-Z\d]{20,}/),
  token("ntn_", /[A-Za-z\d]{30,}/),
  token("AGE-SECRET-KEY-", /[A-Z\d]{20,}/),
  // A private key in base64, as a kubeconfig or a Kubernetes secret holds one.
  token("LS0tLS1CRUdJTiB", /(?!DRVJU|QVUJM)[A-Za-z\d+/=]{20,}/),
);

const JWT = /eyJ[\w-]{8,65536}(?:={0,2}\.[\w-]*[\w-]){0,4}/g;

/** A mention of `secret_key` or `secret_v2_rotation` has no long run of letters and digits. */
const PREFIXED = anyOf(token("secret_", /[\w-]{6,}/));
const hasRandomPart = (value: string): boolean =>
  value.split(/[_-]/).some((part) => looksRandom(part, 6) || part.length >= 20);

const WEBHOOK =
  /(?:hooks\.slack\.com\\?\/(?:services|workflows|triggers|actions|commands)|discord(?:app)?\.com\\?\/api\\?\/webhooks|webhook\.office\.com\\?\/webhookb2)\\?\/((?:[\w@-]|\\?\/){12,400})/g;

const BEARER = /(?:[Bb]earer|BEARER|Basic)(?: {1,8}|%20)([\w.~+/=-]{7,65536}[\w=])/g;

// The last @ before the host ends the password, which may hold others. A number and a slash are a port and a path.
const URL_PASSWORD =
  /:\\?\/\\?\/[^\s:/"'[]{0,128}:(?!\d{1,5}(?:[/?,]|\\\/))([^\s@"]{1,256}(?:@[^\s@/?,"']{0,64}){0,4})(?=@[\w[$/{%])/g;
const URL_TOKEN = /:\/\/([\w.~%+=-]{20,256})(?=:?@)/g;
const ORACLE_PASSWORD = /jdbc:oracle:\w{1,8}:\w{1,64}\/([^\s@"]{1,128})(?=@)/g;
const DSN_PASSWORD = /@(?:tcp|unix)\(/g;

const dataSourceNames: Finder = function* (text) {
  for (const { index } of text.matchAll(DSN_PASSWORD)) {
    const password = /[\w-]:([^\s:"']+)$/.exec(text.slice(Math.max(0, index - 128), index))?.[1];
    if (password && !isPlaceholder(password)) yield [index - password.length, index];
  }
};

/** What stands before a password in programs whose flag for it is one letter. */
const ARGUMENTS = "[^\\n|;&]{0,300}?";
/** As a program, where `kubectl logs mysql -p` names a pod. */
const program = (names: string): string =>
  String.raw`(?:${names})(?= )(?<!(?:logs|exec|patch|sts|statefulset|deploy|deployment|svc|service|pods?|-n|-c|-it|--name|--namespace)[ /=][\w-]{1,60})`;
const BEFORE_PASSWORD = anyOf(
  `${program("(?:mysql|mariadb)[a-z]{0,8}")}${ARGUMENTS} -p(?=[^\\s-])`,
  `(?:redis|valkey)-cli(?= )${ARGUMENTS} -a +`,
  `${program("sshpass|mongo(?:sh|dump|restore)?|(?:docker|podman|registry|az|oc) login")}(?: (?!-p)[^\\s|;&]{1,100}){0,12}? -p(?= [^\\d-]| \\d+[^\\d\\s:]|[^\\s\\d-]) ?`,
  `ldap(?:search|add|modify)(?= )${ARGUMENTS} -w +`,
  `curl(?= )${ARGUMENTS} -b ["']?[\\w.-]{1,80}=`,
  "vault login (?=[\\w.-]{16})(?!-)",
  "echo (?:-n )?(?=\\S{1,200} ?\\|[^\\n|]{1,200}--password-stdin)",
  `sqlcmd(?= )${ARGUMENTS} -P +`,
  `curl(?= )${ARGUMENTS} (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?[^\\s:"']{0,100}:`,
  "(?:IDENTIFIED|identified) (?:(?:WITH|with) \\w{1,40} )?(?:BY|by) (?=['\"])",
);

const commandPasswords: Finder = function* (text) {
  let reached = 0;
  for (const match of text.matchAll(BEFORE_PASSWORD)) {
    if (match.index < reached) continue;
    const { span } = valueAt(text, match.index + match[0].length);
    reached = span[1];
    if (!isPlaceholder(text.slice(...span))) yield span;
  }
};

export const shapes: readonly Finder[] = [
  matching(VENDOR_TOKENS),
  matching(JWT, (value) => value.includes(".") || value.startsWith("eyJhbGci") || value.startsWith("eyJrIjoi")),
  matching(PREFIXED, hasRandomPart),
  matching(WEBHOOK),
  matching(BEARER, (value) => !isWord(value) && (looksRandom(value, 8) || value.length >= 24)),
  matching(URL_PASSWORD, (value) => !isPlaceholder(value)),
  matching(ORACLE_PASSWORD, (value) => !isPlaceholder(value)),
  matching(URL_TOKEN, looksRandom),
  dataSourceNames,
  commandPasswords,
];
