// Secrets known by their place in a URL or a connection string.
import { type Finder, matchesOf, matching, onLinesWith } from "./spans.ts";
import { isHash, isPlaceholder, looksRandom } from "./values.ts";

const WEBHOOK =
  /(?:hooks\.slack\.com\\?\/(?:services|workflows|triggers|actions|commands)|discord(?:app)?\.com\\?\/api\\?\/webhooks|webhook\.office\.com\\?\/webhookb2|hc-ping\.com)\\?\/((?:[\w@-]|\\?\/){12,400})/g;

/** The key of a self-hosted chat's webhook, or of a PagerDuty integration. */
const KEY_IN_PATH = /\/(?:hooks|integration)\\?\/([A-Za-z\d]{20,128})(?![\w-])/g;

/** Up to the colon after a user's name. A number and a slash after it would be a port and a path. */
const USER = String.raw`:\\?/\\?/[^\s:/"'[]{0,128}:(?!\d{1,5}(?:[/?,…]|\\/))`;
/** The last @ before the host ends the password, which may hold others. */
const PASSWORD = new RegExp(String.raw`${USER}([^\s@"]{1,256}(?:@[^\s@/?,"']{0,64}){0,4})(?=@[\w[$/{%…])`, "g");
/** A database's URL has no @ in its path, so its password may hold a slash too. */
const DATABASE_PASSWORD =
  /:\/\/(?<=(?:postgres(?:ql)?|mysql|mariadb|mongodb|amqps?|rediss?)(?:\+\w{1,12})?:\/\/)[^\s:/"'[]{0,128}:(?!\$[{(A-Z])([^\s"',;=|/?]{0,128}[/?][^\s"',;=|]{0,128})(?=@[\w[])/g;
const REDIS_PASSWORD = /:\/\/(?<=(?:redis|valkey)s?:\/\/)([^\s:@/"]{8,256})(?=@)/g;
const PASSWORD_CUT_SHORT = new RegExp(String.raw`${USER}([^\s@"…]{1,256})(?=…)`, "g");
const TOKEN_AS_USER = /:\/\/([\w.~%+=-]{20,256})(?=:?@)/g;
/** An OAuth grant, or the key of an Azure function. */
const CODE = /[?&]code=([\w.~%/=-]{20,2048})/g;

const ORACLE = /(?:jdbc:oracle:\w{1,8}:|(?:sqlplus|expdp|impdp) (?:-\w )?)\w{1,64}\/([^\s@"]{1,128})(?=@)/g;
const PGPASS = /:(?:[56]432|\*):[\w*-]{1,64}:[a-z_][\w-]{0,64}:([^\s"\\]{1,128})/g;
const GO_ADDRESS = /@(?:tcp|unix)\(/g;
/** `user:password@host:port`, with no scheme before it. An image's tag and digest look much the same. */
const BARE_LOGIN = /@(?<=(?:^|[\s"'=])[\w.-]{1,64}:([^\s:/@"']{8,128})@)(?!sha\d)[\w.-]{1,100}:\d{2,5}\b/g;

const goDataSources: Finder = function* (text) {
  for (const { index } of matchesOf(GO_ADDRESS, text)) {
    const password = /[\w-]:([^\s:"']+)$/.exec(text.slice(Math.max(0, index - 128), index))?.[1];
    if (password && !isPlaceholder(password)) yield [index - password.length, index];
  }
};

const looksLikePassword = (value: string): boolean => looksRandom(value, 8) && !isPlaceholder(value);
const bareLogins: Finder = function* (text) {
  for (const { index, 1: password = "" } of matchesOf(BARE_LOGIN, text)) {
    if (looksLikePassword(password)) yield [index - password.length, index];
  }
};

const passwordAt = (place: RegExp): Finder => matching(place, (value) => !isPlaceholder(value));

export const urlSecrets: readonly Finder[] = [
  matching(WEBHOOK),
  matching(KEY_IN_PATH, (value) => looksRandom(value) && !isHash(value)),
  onLinesWith(/@/g, [
    passwordAt(PASSWORD),
    passwordAt(ORACLE),
    matching(DATABASE_PASSWORD),
    matching(REDIS_PASSWORD, looksLikePassword),
    matching(TOKEN_AS_USER, looksRandom),
    goDataSources,
    bareLogins,
  ]),
  onLinesWith(/…/g, [passwordAt(PASSWORD_CUT_SHORT)]),
  passwordAt(PGPASS),
  matching(CODE, looksRandom),
];
