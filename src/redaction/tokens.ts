// Secrets known by their own shape.
import { type Finder, ifHolds, matching } from "./spans.ts";
import { isWord, looksRandom } from "./values.ts";

/** Each vendor's prefix, and what follows it. */
const VENDORS: [prefix: string, rest: RegExp][] = [
  // Slack
  [String.raw`xox[a-z](?:\.xox[a-z])?-`, /[\w%-]{8,}/],
  ["x(?:app|wfp)-", /\d[\w-]{8,}/],
  // Code hosts and registries
  ["gh[pousr]_", /[A-Za-z\d]{16,}/],
  ["github_pat_", /\w{16,}/],
  ["gl(?:pat|dt|rt|cbt|ptt|ft|imt|agent|soat|oas|ffct)-", /[\w-]{12,}(?:\.[\w-]+){0,2}/],
  ["gl(?:sa|c)_", /[\w+/=-]{24,}/],
  ["GR1348941", /[\w-]{16,}/],
  ["npm_", /[A-Za-z\d]{24,}/],
  ["pypi-AgE", /[\w-]{20,}/],
  ["dckr_pat_", /[\w-]{16,}/],
  ["(?:AKCp|ATATT3|ATCTT3)", /[\w=-]{40,}/],
  // Stripe, Square and Shopify
  ["[sr]k_(?:live|test|prod)_", /[A-Za-z\d]{8,}/],
  ["whsec_", /[A-Za-z\d+/=]{12,}/],
  ["sq0(?:atp|csp)-", /[\w-]{20,}/],
  ["shp(?:at|ca|pa|ss)_", /[a-f\d]{24,}/],
  // Models
  ["sk-(?:ant|proj|svcacct|admin|or)-", /[\w-]{10,}/],
  ["sk-", /[A-Za-z\d]{20,}[\w-]*/],
  ["(?:hf|gsk)_", /[A-Za-z\d]{30,}/],
  // Clouds
  ["AIza", /[\w-]{20,}/],
  [String.raw`ya29\.`, /[\w-][\w.-]{14,}[\w-]/],
  ["GOCSPX-", /[\w-]{12,}/],
  ["1//0", /[\w-]{30,}/],
  ["A[KS]IA", /[A-Z\d]{16,}/],
  ["LTAI", /[A-Za-z\d]{12,}/],
  ["do[por]_v1_", /[a-f\d]{32,}/],
  // Vault, age, Doppler, Tailscale and PlanetScale
  [String.raw`hv[sbr]\.`, /[\w-]{20,}/],
  ["AGE-SECRET-KEY-", /[A-Z\d]{20,}/],
  [String.raw`dp\.(?:pt|st|sa|ct)\.`, /[\w.-]{30,}\w/],
  ["(?:tskey-[a-z]{3,8}-|pscale_(?:pw|tkn)_)", /[\w-]{24,}/],
  // SendGrid, Sentry, New Relic, Postman, Notion and Linear
  [String.raw`SG\.`, /[\w-]{16,64}\.[\w-]{16,}/],
  ["sntry[su]_", /[\w+/=]{24,}/],
  ["NRAK-", /[A-Z\d]{20,}/],
  ["PMAK-", /[a-f\d-]{40,}/],
  ["(?:ntn|lin_api)_", /[A-Za-z\d]{30,}/],
  // Databricks, Pulumi, Supabase and RubyGems
  ["(?:dapi|pul-|sbp_|rubygems_)", /[a-f\d]{32,}/],
  // A private key in base64, as a kubeconfig or a Kubernetes secret holds one.
  ["LS0tLS1CRUdJTiB(?!DRVJU|QVUJM)", /[A-Za-z\d+/=]{20,}/],
];

/** V8 keeps a stack entry for each repeat of `{n,}`, and throws after some millions. */
const bounded = ({ source }: RegExp): string => source.replaceAll(",}", ",65536}");

/** The start of a word, which may follow an escape or a terminal's colour. */
const START = String.raw`(?:^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2}|\[[\d;]{1,20}m)`;
/** What is left of a token in a text that was shortened. */
const CUT_SHORT = String.raw`(?=[a-z_-]{0,40}[A-Z\d])[\w-]{6,40}(?=…|"\.\.\.)`;

/** The start is tested after the prefix, so that the search can skip ahead. */
const token = (prefix: string, rest: RegExp): string =>
  `${prefix}(?<=${START}${prefix})(?:${bounded(rest)}|${CUT_SHORT})`;

/** V8 skips through a text quickly only while a pattern has few ways to begin. */
const VENDORS_IN_A_PATTERN = 6;
const VENDOR_TOKENS = Array.from({ length: Math.ceil(VENDORS.length / VENDORS_IN_A_PATTERN) }, (_, index) => {
  const group = VENDORS.slice(index * VENDORS_IN_A_PATTERN, (index + 1) * VENDORS_IN_A_PATTERN);
  return new RegExp(group.map(([prefix, rest]) => token(prefix, rest)).join("|"), "g");
});

/** It has no shape of its own, so it is known by the id before it. */
const AWS_SECRET = /A[KS]IA[A-Z\d]{16}["']?[\s,:/]{1,8}["']?([A-Za-z\d+/]{40})(?![\w+/])/g;
/** The secret part of a token of Terraform, Entra or Telegram. */
const MARKED_INSIDE = /(?:\.atlasv1\.|\dQ~|\d:AA(?<=\d{8}:AA))([\w.~-]{30,200})/g;

const JWT = /eyJ[\w-]{8,65536}(?:={0,2}\.[\w-]*[\w-]){0,4}/g;

/** A password's hash can be cracked: bcrypt, crypt and Argon2, and PostgreSQL's SCRAM. */
const PASSWORD_HASH = /\$(?:2[aby]|[156y]|apr1|argon2i?d?)\$[\w./+=,$]{20,200}[\w/+=]/g;
const SCRAM_HASH = /SCRAM-SHA-256\$\d{1,8}:[\w+/=$:]{40,200}/g;

const PREFIXED = new RegExp(token("secret_", /[\w-]{6,}/), "g");
/** A mention of `secret_key` or `secret_v2_rotation` has no long run of letters and digits. */
const hasRandomPart = (value: string): boolean =>
  value.split(/[_-]/).some((part) => looksRandom(part, 6) || part.length >= 20);

const BEARER = /(?:[Bb]earer|BEARER|Basic)(?: {1,8}|%20)([\w.~+/=-]{7,65536}[\w=])/g;

export const tokens: readonly Finder[] = [
  ...VENDOR_TOKENS.map((pattern) => matching(pattern)),
  matching(AWS_SECRET),
  matching(MARKED_INSIDE),
  ifHolds("$", matching(PASSWORD_HASH)),
  ifHolds("$", matching(SCRAM_HASH)),
  matching(JWT, (value) => value.includes(".") || value.startsWith("eyJhbGci") || value.startsWith("eyJrIjoi")),
  matching(PREFIXED, hasRandomPart),
  matching(BEARER, (value) => !isWord(value) && (looksRandom(value, 8) || value.length >= 24)),
];
