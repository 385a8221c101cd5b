// Passwords that a program takes by position, or after a flag of one letter.
import { type Finder, matchesOf, onLinesWith } from "./spans.ts";
import { isPlaceholder, valueAt } from "./values.ts";

const ARGUMENTS = String.raw`(?= )[^\n|;&]{0,300}?`;
const WORD = String.raw`[^\s|;&]{1,100}`;

/** As a program, where `kubectl logs mysql -p` names a pod. */
const program = (names: string): string =>
  String.raw`(?:${names})(?= )(?<!(?:logs|exec|patch|sts|statefulset|deploy|deployment|svc|service|pods?|-n|-c|-it|--name|--namespace)[ /=][\w-]{1,60})`;

const TAKE_DASH_P = "sshpass|cqlsh|cypher-shell|mongo(?:sh|dump|restore)?|(?:docker|podman|registry|az|oc) login";
/** `-p 8080:80` is a port. */
const NO_PORT = String.raw`(?= [^\d-]| \d+[^\d\s:]|[^\s\d-])`;

const BEFORE_PASSWORD = new RegExp(
  [
    String.raw`${program("(?:mysql|mariadb)[a-z]{0,8}")}${ARGUMENTS} -p(?=[^\s-])`,
    `${program(TAKE_DASH_P)}(?: (?!-p)${WORD}){0,12}? -p${NO_PORT} ?`,
    `(?:redis|valkey)-cli${ARGUMENTS} -a +`,
    `ldap(?:search|add|modify)${ARGUMENTS} -w +`,
    `(?:sqlcmd|zip)${ARGUMENTS} -P +`,
    String.raw`smbclient${ARGUMENTS} -U ?[\w.\\/-]{1,100}%`,
    String.raw`(?:curl|etcdctl)${ARGUMENTS} (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}:`,
    String.raw`curl${ARGUMENTS} -b ["']?[\w.-]{1,80}=`,
    String.raw`(?:vault|bao) (?:login|(?:operator )?unseal|token (?:lookup|renew|revoke))(?: -no-print| -(?!mode)[\w-]{1,20}=${WORD}){0,4} (?=[\w.+/-]{16})(?!-)`,
    `rabbitmqctl (?:add_user|change_password|authenticate_user) ${WORD} `,
    `(?:htpasswd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3}|mc alias set ${WORD}) ${WORD} ${WORD} (?![|>])`,
    String.raw`echo (?:-n )?(?=\S{1,200} ?\|[^\n|]{1,200}--password-stdin)`,
    String.raw`echo ["']?[\w-]{1,40}:(?=\S{1,200} ?\| ?(?:sudo )?chpasswd)`,
    String.raw`(?:IDENTIFIED|identified) (?:(?:WITH|with) \w{1,40} )?(?:BY|by) (?=['"])`,
  ].join("|"),
  "g",
);

/** Each form above holds one of these, which are far quicker to search for. A new form with no flag needs its own. */
const CUE = / -[-a-zA-Z]|-stdin|vault |bao |rabbitmqctl|mc alias|chpasswd|IDENTIFIED|identified/g;

const passwordsInLine: Finder = function* (text) {
  let reached = 0;
  for (const match of matchesOf(BEFORE_PASSWORD, text)) {
    if (match.index < reached) continue;
    const { span } = valueAt(text, match.index + match[0].length);
    reached = span[1];
    if (!isPlaceholder(text.slice(...span))) yield span;
  }
};

export const commandPasswords = onLinesWith(CUE, [passwordsInLine]);
