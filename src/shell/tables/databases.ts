import { namesSecret } from "../credentials.ts";
import { checkSql } from "../languages/sql.ts";
import { type Call, list, risky, type Table } from "../rule.ts";
import { isKnown, shown, texts } from "../words.ts";

/** Declares the server. With none named it is this machine's, which may be Sitrep's own. */
function usesServer(call: Call, hostFlags: string, portFlags: string, addresses: string[] = []): void {
  const urls = addresses.filter((text) => /:\/\/|=/.test(text));
  for (const url of urls) {
    if (url.includes("=")) call.leaveToPerson("has connection parameters that could name any host");
    call.uses("host", { text: url.replace(/\/\/[^/@]*@/, "//") });
  }
  const port = call.values(portFlags).at(-1);
  const hosts = call.values(hostFlags);
  if (hosts.length + urls.length === 0) hosts.push("localhost");
  for (const host of hosts) call.uses("host", { text: port ? `${host}:${port}` : host });
}

/** psql's listings. Not those of user mappings and subscriptions, which hold passwords. */
const PSQL_LISTING = /^\\(l|list|d[tivmsnfxugpbET]?S?|dconfig|z|conninfo|x|timing)\+?( +[\w.*]+)?;?$/;

function checkPsql(call: Call): void {
  const commands = call.values("-c --command");
  if (commands.length === 0 && !call.has("-l --list -V --version"))
    risky("psql without -c runs SQL that cannot be judged");
  for (const sql of commands) if (!PSQL_LISTING.test(sql.trim())) checkSql(sql);
  usesServer(call, "-h --host", "-p --port", [...call.values("-d --dbname"), ...texts(call.operands)]);
}

function checkMysql(call: Call): void {
  const commands = call.values("-e --execute");
  if (commands.length === 0 && !call.has("-V --version"))
    risky(`${call.name} without -e runs SQL that cannot be judged`);
  // The client joins several -e with a space.
  checkSql(commands.join(" ").replace(/\\G(?=\s*(;|$))/g, ";"));
  usesServer(call, "-h --host", "-P --port");
}

const MYSQL_LOGIN =
  "-h= --host= -P= --port= -u= --user= -p=? --password=? -S= --socket= --protocol= --connect-timeout= --ssl-mode=";

const REDIS_READS =
  list(`ping echo info time dbsize role lastsave get mget strlen getrange exists type ttl pttl keys scan randomkey
  llen lrange lindex hget hmget hgetall hkeys hvals hlen hexists hscan scard smembers sismember sscan zcard zcount zrange
  zrevrange zrangebyscore zrevrangebyscore zscore zmscore zrank zrevrank zscan xlen xrange xrevrange xpending xinfo object pubsub bitcount
  slowlog:get slowlog:len client:list client:info client:id memory:usage memory:stats memory:doctor memory:malloc-stats cluster:replicas cluster:slaves cluster:links cluster:countkeysinslot cluster:count-failure-reports latency:latest
  latency:history latency:doctor latency:histogram cluster:info cluster:nodes cluster:slots cluster:shards cluster:keyslot
  cluster:myid config:get command:count module:list acl:whoami sentinel:masters sentinel:master sentinel:replicas
  sentinel:slaves sentinel:sentinels sentinel:ckquorum sentinel:get-master-addr-by-name`);
const REDIS_MODES = "--scan --bigkeys --memkeys --hotkeys --stat --latency --latency-history --latency-dist --version";

/** After `--cluster`, the operand is a node's address. */
function checkRedisCluster(call: Call): void {
  const reports = call.values("--cluster").every((verb) => /^(check|info)$/.test(verb));
  if (!reports || !texts(call.operands).every((text) => /^\w[\w.-]*:\d+$/.test(text))) {
    risky(`${call.name} --cluster is read-only only as check or info, with a host and port`);
  }
}

function checkRedis(call: Call): void {
  const [verb = "", ...rest] = texts(call.operands).map((text) => text.toLowerCase());
  if (!verb && !call.has(REDIS_MODES)) risky(`${call.name} without a command takes them from its input`);
  if (verb && (verb.includes(":") || !(REDIS_READS.includes(verb) || REDIS_READS.includes(`${verb}:${rest[0]}`)))) {
    risky(`the Redis command ${shown(verb.toUpperCase())} is not known to be read-only in this form`);
  }
  const settings = verb === "config" ? call.operands.slice(1) : [];
  const wide = settings.some(
    (word) => !isKnown(word) || /^(?!maxmem|append|slowlog|repl-|client-|lazyfree).*[*?[]/i.test(word.text),
  );
  const showsValues = /^(config|[hm]?get|hmget|hgetall|hvals|[hsz]scan|smembers|lindex|\w+range\w*)$/.test(verb);
  if (
    wide ||
    (showsValues && rest.some((name) => namesSecret(name.replace(/(^|[:_-])keys?\b/, "")) || /^sess/.test(name)))
  ) {
    risky(`${call.name} ${verb.toUpperCase()} could print credentials`);
  }
  usesServer(call, "-h", "-p", call.values("-u"));
}

const MONGO_REPORT =
  /^(db\.(serverStatus|stats|currentOp|version|hello|isMaster|getCollectionNames)|rs\.(status|conf|printReplicationInfo|printSecondaryReplicationInfo)|sh\.status|db\.\w+\.(stats|countDocuments|getIndexes))\(\)(\.\w+)*;?$/;

export const DATABASES: Table = {
  psql: {
    flags: `-AtxqXHwlV1 -c=literal --command=literal -h= --host= -p= --port= -U= --username= -d=login --dbname=login -F= -P= --pset= -v= --set= --csv
      --no-align --tuples-only --expanded --quiet --no-psqlrc --no-password --list --version --field-separator=`,
    operands: "login text",
    check: checkPsql,
  },
  pg_isready: {
    flags: "-q -h= --host= -p= --port= -U= --username= -d=login --dbname=login -t= --timeout=",
    check: (call) => usesServer(call, "-h --host", "-p --port", call.values("-d --dbname")),
  },
  pg_lsclusters: {},
  pg_controldata: { flags: "-D=entry", operands: "entry" },
  pgbackrest: { flags: "--stanza= --output=", unfenced: "always", sub: { "info version": {} } },
  patronictl: { flags: "-c=entry", unfenced: "always", sub: { "list history topology": { operands: "text" } } },
  "mysql mariadb": {
    flags: `${MYSQL_LOGIN} -BNstEvrAV -e=literal --execute=literal -D= --database= --batch --skip-column-names --silent --table --vertical --version`,
    operands: "text",
    unfenced: "-S --socket --protocol",
    check: checkMysql,
  },
  "mysqladmin mariadb-admin": {
    flags: `${MYSQL_LOGIN} -vsr -i= -c= --verbose --silent --relative --sleep= --count=`,
    operands: "literal*",
    unfenced: "-S --socket --protocol",
    check(call) {
      const other = texts(call.operands).find(
        (text) => !/^(ping|status|extended-status|processlist|variables|version)$/.test(text),
      );
      if (other !== undefined) risky(`${call.name} ${shown(other)} is not known to be read-only`);
      usesServer(call, "-h --host", "-P --port");
    },
  },
  "redis-cli valkey-cli": {
    flags: `${REDIS_MODES} -c -h= -p= -s= -n= -u=login -a=login -i= -r= --user= --pass=login --tls --cacert=entry --raw --no-raw --csv
      --json --no-auth-warning --pattern= --count= --cluster=literal`,
    flagsFirst: true,
    operands: "text*",
    unfenced: "-c -s --cluster",
    check: (call) => (call.has("--cluster") ? checkRedisCluster(call) : checkRedis(call)),
  },
  "mongosh mongo": {
    flags: "--quiet --host= --port= --eval=literal",
    operands: "literal",
    unfenced: "always",
    check: (call) =>
      (call.has("--eval") &&
        call.values("--eval").every((code) => MONGO_REPORT.test(code.trim())) &&
        !call.operands.some(({ text }) => /\.\w*js$/i.test(text))) ||
      risky(`${call.name} runs JavaScript`),
  },
  nodetool: {
    sub: {
      "status info ring tpstats compactionstats netstats tablestats cfstats describecluster gossipinfo proxyhistograms version":
        { operands: "text*" },
    },
  },
};
