import { namesSecret } from "./credentials.ts";
import { list, matches, risky } from "./rule.ts";
import { mayBecomeFlag, shown, type Word } from "./words.ts";

/** They choose a format, an account or a server. Others, like PAGER or LD_PRELOAD, can choose what runs. */
const HARMLESS = `LANG LANGUAGE LC_* TZ TERM COLUMNS LINES NO_COLOR SYSTEMD_COLORS AWS_PROFILE AWS_REGION
  AWS_DEFAULT_REGION AWS_DEFAULT_OUTPUT CLOUDSDK_CORE_PROJECT HELM_NAMESPACE ETCDCTL_API PGHOST PGUSER
  PGPASSWORD PGSSLMODE PGCONNECT_TIMEOUT MYSQL_PWD REDISCLI_AUTH VAULT_ADDR`;
/** Names that a script gives its own variables, and that no program reads. */
const LOCAL = /^([a-z][a-z0-9_]*(?<!proxy)|[A-Z]|(\w+_)?(POD|PODS|NS|NAMESPACE|NODE|NAME|PID|SVC|SERVICE|APP|ID))$/;

/** How the name of a variable ends when it stands for one thing, as in a runbook's `-n $NAMESPACE`. */
const ONE_THING = new RegExp(
  `(${list(`^NS _NS NAMESPACE POD NODE NAME ID SVC SERVICE APP HOST ^IP _IP ADDR ADDRESS PORT URL URI ENDPOINTS? SERVERS? BROKERS?
    DIR PATH FILE CERT REPO SHA COMMIT REF TAG BRANCH VERSION REVISION CONTEXT CTX CLUSTER PROJECT REGION ZONE PROFILE ENV USER
    DB DATABASE TABLE GROUP TOPIC QUEUE BUCKET UNIT CONTAINER JOB DEPLOYMENT RELEASE DOMAIN INSTANCE ARN IMAGE DISK DEVICE
    INTERFACE IFACE PVC? VOLUME LABEL SELECTOR SINCE DATE TIME HOME`).join("|")})$`,
  "i",
);

export const namesOneThing = (name: string): boolean => ONE_THING.test(name);

export const isScriptVariable = (name: string): boolean => LOCAL.test(name);

/** Any variable of the environment could be a credential, so only these may be printed. */
export const isPrintable = (name: string): boolean =>
  !namesSecret(name) &&
  (LOCAL.test(name) ||
    /^(PATH|HOME|USER|SHELL|LANG|TZ|HOSTNAME|PWD|\w+_(ENV|REGION|HOME|PROFILE|LEVEL|VERSION))$/.test(name));

/** After `export`, programs see it too, and they read names such as `npm_config_name` or `GIT_NAMESPACE`. */
export function checkExport(name: string, value: Word): void {
  if (name.includes("_") || !LOCAL.test(name)) checkVariable(name, value, true);
}

/** `exported` is for `NAME=value command`; otherwise the variable is the shell's own. */
export function checkVariable(name: string, value: Word, exported: boolean): void {
  if (/PAGER$/.test(name) && /^(cat)?$/.test(value.text)) return;
  if (!matches(HARMLESS, name) && (exported || !LOCAL.test(name)))
    risky(`setting ${name} can change what a program does`);
  if (/^(TZ|TERM|L[AC]\w+)$/.test(name) && /^:?[/.]|\.\./.test(value.text)) risky(`${name} is set to a file`);
  if (exported) return;
  if (value.opaque || /^-|\s/.test(value.text) || (value.glob && mayBecomeFlag(value)))
    risky(`${name} is set to ${shown(value.text)}, which could become a flag`);
  if (value.variables?.some((each) => !isPrintable(each))) risky(`${name} is set to what may be a credential`);
}
