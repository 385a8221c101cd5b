import { type Call, list, risky, type Table } from "../rule.ts";
import { shown, UNKNOWN, type Word } from "../words.ts";

/** A GET should change nothing, but these words in a path or query say that it does. */
const ACTS = new RegExp(
  `^(${list(`delete remove destroy drop purge flush[a-z]* clear reset restart reboot reload refresh shutdown quit[a-z]* stop start kill
    terminate drain enable disable toggle pause resume trigger run exec execute invoke rollback deploy promote failover migrate
    invalidate evict cancel revoke rotate create update set insert truncate alter logout gc forcemerge build(withparameters)?
    action cmd command hooks? webhooks? method scale resize retry requeue replay resend send publish reindex rebuild rebalance
    resync optimize compact vacuum repair restore rename attach detach grant abort approve unlock (un)?cordon (de|un)register
    (de)?activate suspend decommission upgrade install expire wipe prune cleanup on off`).join(
    "|",
  )})(all|caches?|config|now)?$`,
);
const HOLDS_CREDENTIALS =
  /169\.254\.|metadata\.google|^(\w+:\/\/)?metadata\b|100\.100\.100\.200|fd00:ec2|\/(secrets?|[\w-]*credentials?|creds|tokens?|env|\.env|heapdump|configprops|config_dump|api-?keys?)([/?.]|$)|\/v1\/(kv|auth|cubbyhole)\//i;
/** RabbitMQ's password hashes, Kafka Connect's settings, Docker's and PHP's environments, and files that are served as they are. */
const PATH_TO_CREDENTIALS =
  /^\/api\/(definitions|users)\/?$|^\/connectors(\/[^/?]+(\/(config|tasks))?\/?(\?|$)|\/?\?.*expand=info)|\/containers\/[^/]+\/json|phpinfo|\/\.(git|ssh|aws)\/|\/id_(rsa|ecdsa|ed25519)$|\.(tfstate|tfvars|key|p12|pfx|jks)(\?|$)/i;
/** Endpoints whose query is a read-only language, where any word may appear. */
const QUERY_API = /\/(api\/v1\/(query(_range)?|series|labels?)|_search|_count)(\?.*)?$/;

function checkUrl(call: Call, word: Word): void {
  const url = word.text.replace(/%([2-7][0-9a-f])/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  if (url.startsWith(UNKNOWN) && !(word.named && url.includes("/"))) risky(`the URL of ${call.name} is not spelt out`);
  const [, scheme = "http", authority = "", rest = ""] = /^(?:([^/:]*):\/+)?([^/?]*)(.*)$/s.exec(url) ?? [];
  if (!/^https?$/i.test(scheme) || /^(dict|ftp|imap|ldap|pop3|smtp)\./i.test(url))
    risky(`${call.name} is read-only only over HTTP`);
  if (/[{}]/.test(authority + rest.split("?")[0])) risky(`${call.name} would expand the braces in its URL`);
  if (HOLDS_CREDENTIALS.test(url) || PATH_TO_CREDENTIALS.test(rest) || /^(0x|\d{6})/.test(authority))
    risky(`${shown(url)} may answer with credentials`);
  const words = rest
    .replace(QUERY_API, "")
    .replace(/\b(start|refresh)=|\blast[A-Z]\w+/g, "")
    .replace(/([a-z])([A-Z])/g, "$1 $2");
  const act = words
    .toLowerCase()
    .split(/[^a-z]+/)
    .find((each) => ACTS.test(each));
  if (act) risky(`"${act}" in the URL suggests that the request changes something`);
  call.uses("host", word);
}

function checkHeaders(headers: string[]): void {
  if (headers.some((text) => /method|^\s*metadata|\n/i.test(text)))
    risky("that header could turn the request into another");
}

function checkCurl(call: Call): void {
  if (call.args.some((word) => word.opaque)) risky("curl would send a command's output to a host");
  const method = call.values("-X --request").find((name) => !/^(GET|HEAD|OPTIONS)$/.test(name));
  if (method !== undefined) risky(`curl -X ${shown(method)} can change something`);
  const data = call.values("-d --data --data-urlencode");
  if (data.length > 0 && !call.has("-G --get")) risky("curl with data sends a POST");
  const output = call.values("-o --output -D --dump-header").find((file) => file !== "/dev/null" && file !== "-");
  if (output !== undefined) risky(`curl would write to ${shown(output)}`);
  const [headers, formats] = [call.values("-H --header"), call.values("-w --write-out")];
  if ([...headers, ...formats].some((text) => text.startsWith("@")) || data.some((text) => /^[^=]*@/.test(text))) {
    risky("curl would read a local file named after @");
  }
  if (formats.some((text) => text.includes("%output"))) risky("curl's %output writes to a file");
  checkHeaders(headers);
  if (call.values("-A --user-agent -e --referer").some((text) => text.includes("\n")))
    risky("a header holds a line break");
  for (const url of [...call.operands, ...call.values("--url").map((text) => ({ text }))]) {
    checkUrl(call, data.length > 0 ? { ...url, text: `${url.text}?${data.join("&")}` } : url);
  }
}

function checkWget(call: Call): void {
  const outputs = call.values("-O --output-document");
  if (outputs.some((file) => file !== "-" && file !== "/dev/null") || (outputs.length === 0 && !call.has("--spider"))) {
    risky("wget saves what it fetches to a file");
  }
  checkHeaders(call.values("--header"));
  for (const url of call.operands) checkUrl(call, url);
  if (call.values("--max-redirect").join() !== "0")
    call.leaveToPerson("follows redirects, unless given --max-redirect=0");
}

export const HTTP: Table = {
  curl: {
    flags: `-sSfiIkvLG46gNVq0 --silent --show-error --fail --fail-with-body --include --head --insecure --verbose --location
      --get --ipv4 --ipv6 --globoff --no-buffer --compressed --http1.0 --http1.1 --http2 --tlsv1.2 --tlsv1.3 --version
      --no-progress-meter -X=literal --request=literal -H= --header= -A= --user-agent= -e= --referer= -m= --max-time=
      --connect-timeout= --retry= --retry-delay= --retry-connrefused --max-redirs= -o= --output= -D= --dump-header= -w=literal
      --write-out=literal -d=literal --data=literal --data-urlencode=literal -u= --user= -r= --range= --url= --resolve=
      --noproxy= -x= --proxy= --connect-to= --tlsv1 --tlsv1.1 --http3 --raw --no-alpn --digest --basic --trace-time
      --retry-max-time= --retry-all-errors --path-as-is --no-keepalive --http2-prior-knowledge --limit-rate= --tls-max= --cacert=entry --cert=entry --key=entry`,
    operands: "text*",
    unfenced: "-L --location --resolve -x --proxy --connect-to",
    check: checkCurl,
  },
  wget: {
    flags:
      "-qS46 -O= -T= -t= --quiet --spider --server-response --output-document= --timeout= --tries= --max-redirect= --no-check-certificate --header=literal",
    operands: "text*",
    check: checkWget,
  },
};
