// Many programs exit 1 both for "no" and for "I could not ask". A "no" can start an inverse, so it must be a known one.
import type { SafeRun } from "../../src/incident/ports.ts";

interface Answer {
  /** The last program of the line, with its subcommands. */
  program: RegExp;
  exitCodes: number[];
  /** What it must say on stderr. Left out, it must say nothing. */
  says?: RegExp;
}

/** A refusal (401, 403, 429) says nothing of the service, and nor does a gateway that timed out. */
const HTTP_NO = [404, 410, 500, 502, 503];

const ANSWERS: Answer[] = [
  { program: /^(?:[efz]?grep|rg|pgrep|pidof|test|\[|false|cmp|diff|which|mountpoint|findmnt)$/, exitCodes: [1] },
  { program: /^git (?:diff|grep|merge-base|rev-parse|show-ref)\b/, exitCodes: [1] },
  { program: /^(?:jq|yq)$/, exitCodes: [1, 4] },
  { program: /^(?:ls|stat|cat)$/, exitCodes: [1, 2], says: /: No such file or directory$/ },
  { program: /^(?:systemctl (?:is-\w+|status)|service)\b/, exitCodes: [3, 4] },
  { program: /^systemctl is-(?:enabled|failed)\b/, exitCodes: [1] },
  { program: /^pg_isready$/, exitCodes: [1] },
  { program: /^curl$/, exitCodes: [22], says: new RegExp(`returned error: (?:${HTTP_NO.join("|")})`) },
  { program: /^wget$/, exitCodes: [8], says: new RegExp(`ERROR (?:${HTTP_NO.join("|")})`) },
  { program: /^(?:kubectl|oc) /, exitCodes: [1], says: /^Error from server \(NotFound\): \S+ "[^"]+" not found$/ },
  {
    program: /^(?:kubectl|oc) (?:wait|rollout status)\b/,
    exitCodes: [1],
    says: /^(?:error: )?(?:timed out waiting for the condition|deployment "[^"]+" exceeded its progress deadline)/,
  },
  { program: /^(?:docker|podman) (?:\w+ )?inspect\b/, exitCodes: [1], says: /no such (?:object|container|image)/i },
];

/** Said on stderr when all is well: notices, and the progress of curl and wget. */
const HARMLESS =
  /^(?:No resources found|Warning: |Defaulted container |% Total|Dload |[\d.:kMG -]+$|--\d{4}-|(?:Resolving|Connecting to) .*(?:connected\.|\d)$|HTTP request sent, awaiting response\.\.\. \d)/;

/** redis-cli prints the server's errors as if they were answers, and exits 0. */
const REDIS_ERROR =
  /^(?:\(error\) )?(?:ERR|NOAUTH|WRONGPASS|NOPERM|LOADING|BUSY|MASTERDOWN|CLUSTERDOWN|MOVED|TRYAGAIN|DENIED)\b/;

export function isDefiniteFailure({ result, programs, stderr, piped, httpStatus = 200 }: SafeRun): boolean {
  if (httpStatus >= 400 && !HTTP_NO.includes(httpStatus)) return false;
  const complaints = stderr
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line && !HARMLESS.test(line));
  if (programs[0]?.startsWith("redis-cli") && REDIS_ERROR.test(piped)) return false;
  return ANSWERS.some(
    ({ program, exitCodes, says }) =>
      program.test(programs.at(-1) ?? "") &&
      exitCodes.some((code) => code === result.exitCode) &&
      (says ? complaints.length > 0 && complaints.every((line) => says.test(line)) : complaints.length === 0),
  );
}
