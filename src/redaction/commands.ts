// Passwords that a program takes by position, or after a flag of one letter.
import { type Encoding, through } from "./decoding.ts";
import { endOfLine, type Finder, matchesOf, nextMatch, onLinesWith } from "./spans.ts";
import { isPlaceholder, valueAt } from "./values.ts";

const ARGUMENTS = String.raw`(?= )[^\n|;&]{0,300}?`;
const WORD = String.raw`[^\s|;&]{1,100}`;

/** As a program, where `kubectl logs mysql -p` names a pod. */
const program = (names: string): string =>
  String.raw`(?:${names})(?= )(?<!(?:logs|exec|patch|sts|statefulset|deploy|deployment|svc|service|pods?|-n|-c|-it|--name|--namespace)[ /=][\w-]{1,60})`;

const TAKE_DASH_P =
  "sshpass|cqlsh|cypher-shell|rabbitmqadmin|mongo(?:sh|dump|restore)?|(?:docker|podman|registry|az|oc) login";
/** `-p 8080:80` is a port. */
const NO_PORT = String.raw`(?= [^\d-]| \d+[^\d\s:]|[^\s\d-])`;

const BEFORE_PASSWORD = new RegExp(
  [
    String.raw`${program("(?:mysql|mariadb)[a-z]{0,8}")}${ARGUMENTS} -p(?=[^\s-])`,
    `${program(TAKE_DASH_P)}(?: (?!-p)${WORD}){0,12}? -p${NO_PORT} ?`,
    `(?:redis|valkey)-cli${ARGUMENTS} -a +`,
    `ldap(?:search|add|modify)${ARGUMENTS} -w +`,
    `(?:sqlcmd|zip|ipmitool)${ARGUMENTS} -P +`,
    `snmp(?:bulk)?(?:get|walk)${ARGUMENTS} -[AXc] +`,
    `openssl enc${ARGUMENTS} -[kK] +`,
    `gh secret set${ARGUMENTS} (?:-b|--body) +`,
    `kubeadm${ARGUMENTS} --certificate-key[ =]`,
    String.raw`https? -a [^\s:"']{1,100}:`,
    `ConvertTo-SecureString (?:-String )?(?!-)`,
    `(?:SETUSER|setuser)${ARGUMENTS} >(?! )`,
    `(?:SET PASSWORD FOR|set password for) ${WORD} = (?=['"])`,
    String.raw`smbclient${ARGUMENTS} -U ?[\w.\\/-]{1,100}%`,
    String.raw`(?:curl|etcdctl)${ARGUMENTS} (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}:`,
    String.raw`curl${ARGUMENTS} -b ["']?[\w.-]{1,80}=`,
    String.raw`(?:vault|bao) (?:login|(?:operator )?unseal|token (?:lookup|renew|revoke))(?: -no-print| -(?!mode)[\w-]{1,20}=${WORD}){0,4} (?=[\w.+/-]{16})(?!-)`,
    `rabbitmqctl (?:add_user|change_password|authenticate_user) ${WORD} `,
    `(?:htpasswd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3}|mc alias set ${WORD}) ${WORD} ${WORD} (?![|>])`,
    String.raw`echo (?:-n )?(?=\S{1,200} ?\|[^\n|]{1,200}--password-stdin)`,
    String.raw`echo ["']?[\w-]{1,40}:(?=\S{1,200} ?\| ?(?:sudo )?chpasswd)`,
    String.raw`(?:IDENTIFIED|identified) (?:(?:WITH|with) \w{1,40} )?(?:BY|by) (?=['"])`,
    "IDENTIFIED BY (?!PASSWORD|RANDOM|VALUES)",
  ].join("|"),
  "g",
);

/** Each form above holds one of these, which are far quicker to search for. A new form with no flag needs its own. */
const CUE =
  / -[-a-zA-Z]|-stdin|vault |bao |rabbitmqctl|mc alias|chpasswd|IDENTIFIED|identified|-Secure|SET[U ]|setuser|set pass/g;

const passwordsInLine: Finder = function* (text) {
  let reached = 0;
  for (const match of matchesOf(BEFORE_PASSWORD, text)) {
    if (match.index < reached) continue;
    const { span } = valueAt(text, match.index + match[0].length);
    reached = span[1];
    if (!isPlaceholder(text.slice(...span))) yield span;
  }
};

const inPlainCommands = onLinesWith(CUE, [passwordsInLine]);

/** A flag that starts a continued line, or an item of a list. */
const FLAG_APART = /(?:\\\r?\n|\\{3}n)[ \t]{0,40}-|, ?\\{0,3}["']-/g;

/** Each line with such a flag, with the lines that it continues and that continue it. */
function* splitCommands(text: string): Generator<{ start: number; line: string }> {
  const continuesAt = (index: number): boolean => /\\\r?\n$/.test(text.slice(Math.max(0, index - 3), index));
  for (let at = nextMatch(FLAG_APART, text, 0), end = 0; at < text.length; at = nextMatch(FLAG_APART, text, end)) {
    let start = text.lastIndexOf("\n", at) + 1;
    while (start > end && continuesAt(start)) start = text.lastIndexOf("\n", start - 2) + 1;
    end = endOfLine(text, at);
    while (end < text.length && continuesAt(end + 1)) end = endOfLine(text, end + 1);
    yield { start, line: text.slice(start, end) };
  }
}

/** A command over several lines, or as the list of arguments that a stack trace or a manifest shows. */
const SPLIT: Encoding = {
  linesOf: splitCommands,
  unit: / ?(?:\\\r?\n|\\{3}n)[ \t]{0,40}|\\{0,3}["'], ?\\{0,3}["']/g,
  decoded: () => " ",
};

export const commandPasswords: readonly Finder[] = [inPlainCommands, through(SPLIT, [inPlainCommands])];
