import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Config } from "../../src/config/schema.ts";
import { redactEventFields } from "../../src/redaction/event-fields.ts";
import { fingerprintOf } from "../../src/redaction/fingerprints.ts";
import { spellingsOf } from "../../src/redaction/known.ts";
import { ownSecrets, secretsInEnvFile } from "../../src/redaction/own-secrets.ts";
import { createRedactor } from "../../src/redaction/redactor.ts";
import { redactStream } from "../../src/redaction/stream.ts";

const redact = createRedactor();
const MARK = "[REDACTED]";

// Joined at run time, so that no scanner takes this file for a leak.
const noise = (length) => "q7Zx4Lm9Tb2Vc8Rk5Wd3".repeat(9).slice(0, length);
const shaped = (...parts) => parts.join("");
const armour = (edge) => shaped("-----", edge, " RSA PRIVATE", " KEY-----");
const KEY = [armour("BEGIN"), ...Array(40).fill(noise(64)), "AbC9==", armour("END")].join("\n");

/** § stands for the secret. */
const PLACES = [
  "DB_PASSWORD=§ ./migrate",
  "export PGPASSWORD='§'",
  "level=error token=§ status=401",
  "GET /v1/items?api_key=§&page=2",
  "GET /maps?key=§ 400",
  "https://b.s3.amazonaws.com/f?X-Amz-Expires=60&X-Amz-Signature=§&x=1",
  "https://a.blob.core.windows.net/c?sv=2024&sig=§",
  "postgres://app:§@db:5432/shop?owner=a@b.example",
  "rediss://:§@cache:6379",
  "app:§@tcp(db:3306)/shop",

  "Server=db;User Id=sa;Password=§;Encrypt=true",
  "DefaultEndpointsProtocol=https;AccountKey=§;EndpointSuffix=core",
  "mysql -u root -p§ shop",
  "redis-cli -h cache -a § ping",
  "sshpass -p § ssh -p 22 host",
  "docker login -u ci -p § registry.example",
  "curl -su admin:§ https://example.com",
  "vault login --token § --no-print",
  "kubectl create secret generic db --from-literal=password=§",
  "ALTER ROLE app WITH PASSWORD '§';",
  "CREATE USER app IDENTIFIED BY '§';",
  "requirepass §",
  "the password is § for now",
  "Authorization: Bearer §",
  "curl -H 'Authorization: Token §' localhost",
  "X-Api-Key: §",
  "db:\n  password: §\n  pool: 20",
  "client_secret: |\n  §\nnext: 1",
  "env:\n- name: API_TOKEN\n  value: §\n- name: PORT\n  value: '80'",
  "apiVersion: v1\ndata:\n  anything: §\nkind: Secret",
  '{"name":"DB_PASSWORD","value":"§"}',
  '{"user":"app","clientSecret": "§"}',
  "{'password': '§'}",
  'config = { :password => "§" }',
  "<password>§</password>",
  "secret_thing=§",
  "SECRET_KEY_BASE=§",
  "STRIPE_KEY=§",
  "Invalid API key provided: §",
  "curl -b sid=§ localhost",
  "echo § | docker login --password-stdin",
  "kubectl exec mysql -- mysql -p§",
  "jdbc:oracle:thin:app/§@db:1521/shop",
  '{"password":{"value":"§"}}',
  "https://a.example/c?a=1&amp;sig=§",
  "https://a.example/run?code=§&x=1",
  "db:5432:shop:app:§",
  "Authorization: DPoP §",
  "[('Authorization', 'Token §')]",
  "session=§; Path=/",
  'args: ["--db-password", "§", "--port", "80"]',
  "args:\n  - --password\n  - §\n  - --verbose",
  "define('DB_PASSWORD', '§');",
  '{\n  "password":\n    "§"\n}',
  '{"Key":"db_password","Value":"§"}',
  "<name>db.password</name><value>§</value>",
  "user[password]=§&commit=1",
  "rabbitmqctl add_user app §",
  "htpasswd -b users app §",
  "the password is `§`",
  "*password:* §",
  "\x1b[36mpassword\x1b[0m=§",
  "{&quot;password&quot;:&quot;§&quot;}",
  "%7B%22password%22%3A%22§%22%7D",
  "postgres%3A%2F%2Fapp%3A§%40db",
  "cannot reach postgres://app:§…",
  "Recovery Key 3: §",
  "bao operator unseal -address=https://bao:8200 §",
  "vault token revoke §",
  "bao login §",
  "mc alias set store http://minio:9000 admin §",
  "echo deploy:§ | sudo chpasswd",
  "alter user app identified by '§';",
  "OTEL_EXPORTER_OTLP_HEADERS=x-honeycomb-team=§",
  "<soap:ApiToken>§</soap:ApiToken>",
  '<password encrypted="false">§</password>',
  '<token password="§"></token>',
  '+ admin_token = null -> "§"',
  '{"Name": "/shop/smtp", "Type": "SecureString", "Value": "§"}',
  '{"name": "MAIL_PASSWORD", "slotSetting": false, "value": "§"}',
  "[(b'x-auth-token', b'§')]",
  '[{db_password,"§"}]',
  '#{<<"api_key">> => <<"§">>}',
  "Settings(token=Secret('§'))",
  'client_secret: Some("§"),',
  'Token: (string) (len=22) "§"',
  'let password: &str = "§";',
  "api_key = u'§'",
  'builder.withClientSecret("§").build()',
  "requests.get(url, auth=('ops', '§'))",
  'new UsernamePasswordCredentials("ops", "§")',
  "['mysqldump', '-h', 'db', '-p§', 'shop']",
  '["curl","--user","ops:§","localhost"]',
  "redis-cli -h cache \\\n  -a § \\\n  ping",
  "ipmitool -U root -P § sel list",
  "snmpget -v3 -X § router",
  "https -a ops:§ example.com",
  "gh secret set NPM -b §",
  "ACL SETUSER worker on >§ +get",
  "SET PASSWORD FOR ops = '§';",
  "ALTER USER ops IDENTIFIED BY §;",
  "ConvertTo-SecureString -String '§'",
  "openssl enc -d -k § -in dump.enc",
  "valkey://§@cache",
  "connecting to ops:§@db.internal:3306",
  "https://mattermost.example/hooks/§",
  "https://events.eu.pagerduty.com/integration/§/enqueue",
  "| smtp_password | § |",
  "bindpw §",
  "wpa_psk=§",
  "MAILPASS=§",
  "APP_ENCRYPTIONKEY=§",
  "DB_PASS_A=§",
  "db:\n  password:\n    §\n  pool: 20",
  "<secret><![CDATA[§]]></secret>",
  '<entry key="db.password">§</entry>',
  'form-data; name="client_secret"\n\n§',
  '{"kty":"EC","crv":"P-256","d":"§"}',
  "the login is ops / §",
  "the pw is §",
  "the token for the canary is §",
  "Initial password for user ops@db: §",
  "new password -> §",
  "secret key (staging): §",
  "password: ```§```",
  "api key:\n```\n§\n```",
];

const TOKENS = [
  shaped("xox", "b-1234567890-", noise(24)),
  shaped("xa", "pp-1-A0123-", noise(40)),
  shaped("gh", "p_", noise(36)),
  shaped("github_", "pat_", noise(60)),
  shaped("gl", "pat-", noise(20)),
  shaped("np", "m_", noise(36)),
  shaped("sk_", "live_", noise(24)),
  shaped("sk-", "ant-api03-", noise(80)),
  shaped("sk-", noise(48)),
  shaped("AI", "za", noise(35)),
  shaped("ya", "29.", noise(60)),
  shaped("AK", "IA", noise(16).toUpperCase()),
  shaped("secret", "_", noise(43)),
  shaped("$2b", "$12$", noise(53)),
  shaped("$argon2id", "$v=19$m=65536,t=3,p=4$", noise(22), "$", noise(43)),
  shaped("SCRAM-SHA-256", "$4096:", noise(22), "==$", noise(43), "=:", noise(43), "="),
  shaped("ey", "J", noise(17), ".ey", "J", noise(30), ".", noise(43)),
];

const HARMLESS = [
  "kubectl -n shop rollout undo deployment/token-service --to-revision=3",
  "kubectl set image deploy/token token=registry.example/auth/token:v1.2.3",
  "kubectl get secret db-credentials-7f9c6d -o jsonpath='{.data.password}'",
  "kubectl delete pod secret-manager-7d9f8b6c5-x2k4p",
  "kubectl taint nodes worker-1 key=value:NoSchedule",
  `kubectl patch deploy api -p '{"spec":{"volumes":[{"secret":{"secretName":"tls"}}]}}'`,
  "kubectl logs mongo -p --tail 3",
  `kubectl patch sts mysql -p'{"spec":{"replicas":2}}'`,
  "kubectl set image deploy/api-token api-token=api-token:v2",
  "kubectl annotate deploy api checksum/secret=4bf92f3577b34da6a3ce929d0e0e4736",
  "const token = await getToken(); const password = req.body.password; self.token = token",
  "const token = parse(input); const token = req.headers.authorization; secret = settings.signing",
  "def connect(secret=None): password = user.password",
  "cache key=feature.checkout.newFlowV2Enabled",
  "kubectl create token deployer --duration=10m",
  'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" http://token-service:8080/flags',
  shaped("PGPASSWORD=$", "{DB_PASSWORD} psql postgres://app:$", "{DB_PASSWORD}@db/shop"),
  'mysql -p"$MYSQL_PWD" --password=$(cat /run/pw) -P 3306',
  "docker login --password-stdin && docker run -p 8080:80 app",
  "gcloud secrets versions access latest --secret db-password",
  "password: {{ .Values.password }}",
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 fixes the token refresh",
  "idempotency_key=53a1b793-d5c0-4ef2-a26a-6dc0aa866545 trace_id=4bf92f3577b34da6a3ce929d0e0e4736",
  "invalid token: expired. The password was changed, and the secret is rotated weekly",
  "failed to read secret: permission denied",
  "error checking password: connection refused",
  '{"input_tokens":1200,"max_tokens":4096,"token_type":"Bearer","password":null,"key":"disk-full"}',
  "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-Ab12Cd",
  "PWD=/srv/app TOKEN_FILE=/run/token SECRET_NAME=db tests: pass=12 fail=0",
  "Authorization: denied by policy",
  "Authorization: failed request_id=4bf92f3577b34da6",
  "auth: 9fceb02d0ae598e95dc970b74767f19372d61af8 is deployed",
  "existingSecret: postgres-auth",
  "POST /reset-password: 502",
  "password:  16 bytes",
  '["username", "password", "email"]',
  "fetching http://api:80…",
  "credentials: same-origin",
  '{"Name": "/shop/region", "Type": "String", "Value": "eu-west-1"}',
  '~ token_ttl = "1h" -> "2h"',
  "duplicate key 2: orders_pkey",
  "vault operator unseal -migrate && vault token revoke -mode=path auth/approle/login",
  "Basic authentication is off; a Bearer token is required",
  "pulled https://registry.example:5000/app@sha256:abc123",
  "task-runner-configuration-for-the-nightly-batch",
  "apiVersion: v1\ndata:\n  mode: fast\nkind: ConfigMap",
  'rate(auth_token_errors_total{job="auth"}[5m]) > 0',
  'volume "tls-secret" : configmap "ca" not found',
  'cannot open "password": no such file',
  "+ admin_password = (sensitive value)",
  "secret: (unset)",
  "the token for build-4412 is in the vault",
  "password for ops2: rotated",
  "login failed / retry in 5s",
  "secret:\n  secretName: shop-tls2",
  "password:\n  valueFrom: x",
  "docker run --rm \\\n  -p 6379:6379 redis",
  "['kubectl', 'logs', 'mongo', '-p', 'app']",
  "https://registry.example:5000/team/app@sha256:abc123",
  "pulled cart:v1.2.3Build77@sha256:abc123",
  "BYPASS=always COMPASS=north",
  'getSecret("prod/db"); readToken("GITHUB_TOKEN"); password = getenv("DB_PASS2")',
  "https://git.example/hooks/pre-receive-check-commit-size",
  "| token | expired |",
];

const inJson = (text) => JSON.stringify({ msg: text, level: "info" });

describe("secrets", () => {
  test.each(PLACES)("%j", (place) => {
    const text = place.replace("§", noise(22));
    expect(redact(text)).toBe(place.replace("§", MARK));
  });

  test.each(PLACES.filter((place) => !place.includes("\n")))("inside JSON, and JSON in JSON: %j", (place) => {
    const [text, expected] = [noise(22), MARK].map((value) => inJson(place.replace("§", value)));
    expect(redact(text)).toBe(expected);
    expect(redact(inJson(text))).toBe(inJson(expected));
  });

  test.each(PLACES.filter((place) => place.includes("\n")))("over several lines, inside JSON: %j", (place) => {
    const clean = redact(inJson(place.replace("§", noise(22))));
    expect(JSON.parse(clean).msg).toBe(place.replace("§", MARK));
  });

  test.each(TOKENS.map((token, index) => [index, token]))("token %i goes wherever it stands", (_, token) => {
    expect(redact(`refused ${token}.`)).toBe(`refused ${MARK}.`);
    expect(redact(inJson(`line\n${token}`))).toBe(inJson(`line\n${MARK}`));
  });

  test.each([
    ["password=p@ss&w0rd;x next", `password=${MARK} next`],
    ['password: "two \\" words"', `password: "${MARK}"`],
    ["password: correct horse battery # old", `password: ${MARK} # old`],
    ["amqp://app:p@ss@mq/", `amqp://app:${MARK}@mq/`],
    ["Cookie: theme=dark; sid=abc123\nHost: x", `Cookie: ${MARK}\nHost: x`],
    ['{"password":12345678,"ok":true}', `{"password":"${MARK}","ok":true}`],
    ['~ db_password = "two words" -> "tulip"', `~ db_password = "${MARK}" -> "${MARK}"`],
    [`"api_keys": ["${noise(20)}", "${noise(21)}"], "n": "x"`, `"api_keys": ["${MARK}", "${MARK}"], "n": "x"`],
    [
      `"unseal_keys_b64": [\n  "${noise(44)}",\n  "${noise(43)}"\n]`,
      `"unseal_keys_b64": [\n  "${MARK}",\n  "${MARK}"\n]`,
    ],
    ["amqp://app:p@s/s?#1@mq:5672/shop", `amqp://app:${MARK}@mq:5672/shop`],
    ["mysql://app:2024/Spring@db/shop", `mysql://app:${MARK}@db/shop`],
    [`stats auth ops:${noise(12)}`, `stats auth ${MARK}`],
    ["PROXY_AUTH=ops:tulipfield", `PROXY_AUTH=${MARK}`],
    ["password: frosted", `password: ${MARK}`],
    ["DB_PASSWORD=abc(def)", `DB_PASSWORD=${MARK}`],
    ["TZ=UTC\nPASSWORD=two words\nPORT=80", `TZ=UTC\nPASSWORD=${MARK}\nPORT=80`],
    ["Password=two words;Server=db", `Password=${MARK};Server=db`],
    [`since ${TOKENS[2].slice(0, 12)}…`, `since ${MARK}…`],
    ['{"password":"cut sho', `{"password":"${MARK}`],
  ])("%j goes whole", (text, expected) => expect(redact(text)).toBe(expected));

  test("a password that is a plain word goes from the middle of a sentence", () => {
    expect(redact('login with "password": swordfish from here')).toBe(`login with "password": ${MARK} from here`);
  });

  test("a private key goes, whole or cut at either end, and lines keep their numbers", () => {
    const lines = KEY.split("\n");
    const marks = (count) => Array(count).fill(MARK).join("\n");
    expect(redact(`before\n${KEY}\nafter all`)).toBe(`before\n${marks(lines.length)}\nafter all`);
    expect(redact(`${lines.slice(0, 3).join("\n")}\nq7Zx\nconnection lost`)).toBe(`${marks(4)}\nconnection lost`);
    expect(redact(`the tail:\n${lines.slice(-4).join("\n")}`)).toBe(`the tail:\n${marks(4)}`);
    const logged = (rows) => rows.map((row) => `api | ${row}\n`).join("");
    expect(redact(logged([...lines.slice(0, 3), "q7Zx", "all is well"]))).toBe(
      logged([...marks(4).split("\n"), "all is well"]),
    );
    expect(redact(inJson(KEY))).toBe(inJson(MARK));
    expect(redact(inJson(KEY.slice(0, 200)))).toBe(inJson(MARK));
  });
});

test.each(HARMLESS)("leaves alone %j", (text) => {
  expect(redact(text)).toBe(text);
  expect(redact(inJson(text))).toBe(inJson(text));
});

test("a label is judged with its name, and its name is redacted too", () => {
  const labels = { db_password: "tulip", [TOKENS[2]]: "", id: TOKENS[0], pod: "api-7d9f8b6c5-x2k4p" };
  expect(redactEventFields({ labels }, redact).labels).toEqual({
    ...labels,
    [TOKENS[2]]: undefined,
    db_password: MARK,
    [MARK]: "",
    id: MARK,
  });
});

test("an action's parameter is redacted whatever its name, and never for its name", () => {
  const parameters = { path: TOKENS[2], secret: "db-credentials" };
  expect(redactEventFields({ parameters }, redact).parameters).toEqual({ ...parameters, path: MARK });
});

test("a field that is named like an id or a path is spared only if it holds one", () => {
  const own = {
    id: "U0123456",
    incidentId: "inc-20260504-errors",
    actionId: "a12",
    path: "evidence/d1-20260504.json",
    at: "2026-05-04T10:00:00Z",
  };
  expect(redactEventFields(own, createRedactor({ patterns: ["\\d{2,}"] }))).toEqual(own);
  for (const name of ["id", "senderId", "path", "editPath", "kind", "createdAt"]) {
    expect(redactEventFields({ [name]: `x/${TOKENS[2]}.json` }, redact)[name]).not.toContain(TOKENS[2]);
  }
});

describe("any text", () => {
  const piece = fc.constantFrom(
    ...["password", "token", "Cookie", "Authorization", "Bearer ", "--password ", "://u:", "@h", "ACME-1", MARK],
    ...["=", ":", ": ", '"', "'", "\\", " ", "\n", ",", ";", "&", "{", "}", "12", "$A", noise(18), TOKENS[2]],
    armour("BEGIN"),
  );
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(""));
  const greedy = createRedactor({ patterns: ["ACME-\\S+", "RED"] });

  test("is changed once only", () => {
    fc.assert(
      fc.property(text, (value) => void expect(greedy(greedy(value))).toBe(greedy(value))),
      { numRuns: 500, seed: 1 },
    );
  });

  test("may hold a word of ten megabytes", () => {
    expect(redact(TOKENS[0] + "a".repeat(1e7)).startsWith(MARK)).toBe(true);
  });

  test("stays valid JSON", () => {
    const line = fc.dictionary(text, fc.oneof(text, fc.integer(), fc.array(text)), { maxKeys: 3 });
    fc.assert(
      fc.property(line, (value) => void expect(() => JSON.parse(greedy(JSON.stringify(value)))).not.toThrow()),
      { numRuns: 300, seed: 1 },
    );
  });
});

describe("the team's own", () => {
  test("secrets are those named so, and what the config passes on unless it is a plain setting", () => {
    const variables = {
      SLACK_BOT_TOKEN: "one-1111",
      DATABASE_URL: "postgres://app:two%402222@db/shop",
      REDIS_URL: "redis://:postgres@cache",
      LOKI: "three-333",
      FLAGS: noise(20),
      UNUSED: noise(21),
      AWS_REGION: "eu-west-1",
      TOKEN_FILE: "/run/token",
    };
    const config = {
      providers: [{ headers: { authorization: "Bearer $LOKI" } }],
      actions: { env: ["FLAGS", "AWS_REGION"] },
    };
    expect(ownSecrets(variables, config)).toEqual(["one-1111", "two%402222", "two@2222", "three-333", noise(20)]);
  });

  test("secrets go in each spelling", () => {
    const secret = 'odd "one" &1';
    const text = [secret, JSON.stringify(secret), encodeURIComponent(secret), btoa(secret)].join(" ");
    expect(createRedactor({ secrets: [secret] })(text)).toBe(`${MARK} "${MARK}" ${MARK} ${MARK}`);
    expect(createRedactor({ secrets: [secret] })(`${secret.slice(0, 8)}…`)).toBe(`${MARK}…`);
  });

  test("secrets are all that .env holds, but for plain settings", () => {
    const secret = { BILLING: "plum-kettle-42", DOOR: "83920174", ROLE_ID: noise(24) };
    const plain = {
      AWS_REGION: "eu-west-1",
      LOG_LEVEL: "info",
      SITREP_CONFIG: "shop.yml",
      MAX_BYTES: "1000000",
      RUNBOOKS: "./runbooks",
      NO_PROXY: "10.0.0.0/8,localhost:40431,k8s-api.eu-west-1.internal",
      PROMETHEUS_URL: "http://prometheus:9090",
    };
    const found = secretsInEnvFile({ ...secret, ...plain, CHAT_URL: `https://chat.example/hooks/${noise(26)}` });
    expect(found).toEqual([...Object.values(secret), noise(26)]);
  });

  test.each([
    ["secrets", (secret) => ({ secrets: [secret] })],
    ["scrubbed values", (secret) => ({ scrubbed: spellingsOf(secret).map(fingerprintOf) })],
  ])("%s go from base64, whatever surrounds them and wherever its lines break", (_, knowing) => {
    const secret = "plum?kettle>42~teapot";
    const hide = createRedactor(knowing(secret));
    expect(hide(`a${secret}b ${secret.slice(0, -1)}`)).toBe(`a${MARK}b ${secret.slice(0, -1)}`);
    for (let before = 0; before < 60; before++) {
      const bytes = Buffer.from(`${"x".repeat(before)}${secret} and some more text, which fills a second line`);
      const wrapped = bytes.toString("base64").replace(/.{76}/g, "$&\n");
      for (const text of [bytes.toString("base64"), bytes.toString("base64url"), wrapped, JSON.stringify(wrapped)]) {
        const left = hide(text)
          .replace(/\\n|\n|"/g, "")
          .split(MARK);
        expect(left.join("").length).toBeLessThanOrEqual(bytes.toString("base64").length - 26);
      }
    }
  });

  test("pattern cannot backtrack, and a bad one is refused by name", () => {
    const text = `${"a".repeat(5000)}! aab`;
    expect(createRedactor({ patterns: ["(a+)+b"] })(text)).toBe(text.replace("aab", MARK));
    expect(Config.safeParse({ redaction: { patterns: ["("] } }).error.message).toContain("RE2 syntax");
    expect(Config.safeParse({ redaction: { patterns: ["x*"] } }).error.message).toContain("empty text");
  });
});

describe("a stream", () => {
  async function streamed(bytes, size) {
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
      bytes.subarray(n * size, (n + 1) * size),
    );
    return buffer(redactStream(Readable.from(chunks), redact));
  }

  test.each([7, 100, 1e6])("gives the same result in chunks of %i bytes", async (size) => {
    const places = PLACES.filter((place) => !place.includes("kind: Secret")).map((place) =>
      place.replace("§", noise(22)),
    );
    const text = ["", "héllo 🔥\r", KEY, ...places, "", KEY, "no newline"].join("\n");
    expect(String(await streamed(Buffer.from(text), size))).toBe(redact(text));
  });

  test("marks a bad byte, and goes on", async () => {
    const bytes = Buffer.from("caf\xe9 token=abc123\nnext\n", "latin1");
    expect(String(await streamed(bytes, 5))).toBe(`caf\ufffd token=${MARK}\nnext\n`);
  });

  test("finds the secrets in a log that PowerShell saved as UTF-16", async () => {
    const bytes = Buffer.from("\ufeffcafé token=abc123\r\n", "utf16le");
    expect(String(await streamed(bytes, 5))).toBe(`café token=${MARK}\r\n`);
  });
});
