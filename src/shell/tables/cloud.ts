import { namesSecret } from "../credentials.ts";
import { type Call, type Rule, risky, type Table } from "../rule.ts";
import { checkSelectors } from "../searches.ts";
import { shown, texts } from "../words.ts";

/** These tools have thousands of flags, nearly all of them filters, so the few that are not are listed instead. */
const read = (except: string): Rule => ({ otherFlagsBut: except, operands: "text*", expands: "names" });

const AWS_READ = read(
  "--endpoint-url --ca-bundle --no-verify-ssl --debug --with-decryption --cli-input-json --cli-input-yaml --include-value --include-values --unmask --cli-auto-prompt",
);

/** Many `get-` operations mint credentials or write a file, so they are listed, while `describe-` and `list-` are not. */
const AWS_OPERATIONS = `describe-* list-* lookup-* search-* filter-log-events tail simulate-*-policy batch-get-builds
  get-caller-identity get-metric-* get-dashboard get-log-events get-log-group-fields get-query-results get-queue-attributes
  get-queue-url get-topic-attributes get-subscription-attributes get-bucket-* get-public-access-block head-bucket head-object
  get-object-attributes get-object-tagging get-role get-user get-group get-*-policy get-policy get-policy-version
  get-instance-profile get-account-summary get-account-settings get-access-key-last-used get-hosted-zone get-health-check*
  get-change get-distribution get-invalidation get-console-output get-cost-* get-service-quota get-trail-status get-deployment
  get-deployment-group get-pipeline-state get-pipeline-execution get-execution-history get-alias get-function-concurrency
  get-event-source-mapping get-provisioned-concurrency-config get-rest-apis get-stage get-stages get-apis get-resources
  get-trace-summaries get-service-graph get-findings get-web-acl get-send-quota get-send-statistics get-key-rotation-status
  get-query-execution get-job-run get-job-runs get-resource-metrics get-item query scan wait get-template
  get-template-summary get-command-invocation test-dns-answer get-databases get-tables get-table
  get-maintenance-window get-anomalies get-reservation-* get-dnssec get-certificate download-db-log-file-portion
  get-distribution-config get-*-status get-*-count get-*-limit get-*-summary get-*-statistics get-*-history get-*-health
  get-log-record get-insight* get-trail get-event-selectors get-sms-attributes get-ebs-encryption-by-default get-usage
  get-domain-name get-domain-names get-routes get-integrations get-deployments get-pipeline get-stack-policy get-detector
  get-sampled-requests get-ip-set get-partitions get-crawler get-work-group get-object-acl get-service
  batch-get-image batch-get-traces batch-get-item batch-get-deployments validate-template get-bootstrap-brokers`;
const AWS_REVEALS =
  /^describe-.*(credentials|password|token)|get-parameter|user-pool-client|identity-provider|vpn-connections|launch-template-versions|launch-configurations|^list-api-keys|^describe-(virtual-interfaces|router-configuration|directories)$|^userData$|=userData$|SecretString|Environment\.Variables/;

/** They print each function's or application's variables along with its name. */
const AWS_SHOWS_ENVIRONMENT =
  / (lambda list-(functions|versions-by-function)|amplify list-(apps|branches)|elasticbeanstalk describe-configuration-settings)$/;
/** `Functions[].Name`, or several such fields in a list or an object. */
const PICKS_FIELDS = /^\w+\[\*?\]\.(?!.*(environment|credentials|settings))[\w\s,:[\]{}]+$/i;

function checkQuery(call: Call, flag: string): void {
  checkSelectors(call, call.values(flag));
  if (call.values(flag).some((query) => /environment_?variables|[.[,:] ?env(ironment)?\b/i.test(query))) {
    risky(`${call.name} would print an environment, which may hold credentials`);
  }
}

function checkAz(call: Call): void {
  if (texts(call.args).some((text) => /(^|=)@/.test(text))) risky("az would read a parameter from a file");
  if (/ (vpn-connection|express-route( peering)?|app-insights component) (show|list)$/.test(call.name)) {
    risky(`${call.name} prints a shared key`);
  }
  checkQuery(call, "--query");
}

function checkAws(call: Call): void {
  const words = texts(call.args);
  if (/fileb?:\/\/|(?<!--queue-url)[ =]https?:\/\//.test(words.join(" "))) {
    risky("aws would read a parameter from a file or a URL");
  }
  const word = words.find((text) => AWS_REVEALS.test(text));
  if (word) risky(`aws ${shown(word)} can print credentials`);
  checkQuery(call, "--query");
  if (AWS_SHOWS_ENVIRONMENT.test(call.name) && !PICKS_FIELDS.test(call.values("--query").at(-1) ?? "")) {
    risky(`${call.name} prints environments, which may hold credentials, unless --query picks other fields`);
  }
  if (/ dynamodb (scan|query|(batch-)?get-item)$/.test(call.name)) {
    const table = call.values("--table-name").find((name) => namesSecret(name) || /session/i.test(name));
    if (table) risky(`the table ${shown(table)} may hold credentials`);
  }
}

/** Any path through known groups that ends in a read-only verb. No group's name is also a verb. */
function groups(names: string, verbs: Table, depth = 4): Rule {
  return { sub: depth === 0 ? verbs : { ...verbs, [names]: groups(names, verbs, depth - 1) } };
}

const GCLOUD_READ = read(
  "--log-http --flags-file --access-token-file --impersonate-service-account --trace-token --verbosity --show-credentials",
);
const GCLOUD_GROUPS = groups(
  `instances instance-groups managed unmanaged instance-templates disks snapshots images networks subnets firewall-rules routes
  routers nats addresses forwarding-rules backend-services health-checks url-maps target-pools target-http-proxies target-https-proxies target-tcp-proxies backend-buckets network-endpoint-groups vpn-tunnels
  vpn-gateways interconnects peerings resource-policies reservations disk-types users domain-mappings certificates tags ssl-certificates
  security-policies regions zones machine-types project-info operations node-pools services revisions jobs executions versions
  databases backups topics subscriptions buckets objects managed-zones record-sets service-accounts roles policies channels
  dashboards uptime sinks metrics logs repositories docker queues triggers releases rollouts configurations
  clusters node-groups node-templates target-ssl-proxies target-grpc-proxies target-instances http-health-checks
  https-health-checks ssl-policies service-attachments machine-images commitments accelerator-types packet-mirrorings
  network-firewall-policies firewall-policies org-policies rules dns-keys keyrings schemas tiers flags
  views exclusions snoozes packages files connectors workflows environments accounts budgets maps entries tables`,
  {
    "list describe list-instances list-errors get-health get-status get-iam-policy get-serial-port-output tail-serial-port-output get-server-config get-nat-mapping-info get-effective-firewalls get-named-ports get-ancestors list-usable":
      GCLOUD_READ,
  },
);
const GCLOUD_LOGS: Table = { logs: { sub: { "read tail list": GCLOUD_READ } } };

const GCLOUD: Table = {
  "app functions": { sub: { ...GCLOUD_LOGS, ...GCLOUD_GROUPS.sub } },
  logging: { sub: { "read tail": GCLOUD_READ, ...GCLOUD_GROUPS.sub } },
  builds: { sub: { log: GCLOUD_READ, ...GCLOUD_GROUPS.sub } },
  config: { sub: { "get get-value": GCLOUD_READ, ...GCLOUD_GROUPS.sub } },
  storage: { sub: { "ls du": GCLOUD_READ, ...GCLOUD_GROUPS.sub } },
  run: { sub: { services: { sub: { ...GCLOUD_LOGS, ...GCLOUD_GROUPS.sub } }, ...GCLOUD_GROUPS.sub } },
  [`compute container sql pubsub dns deploy projects monitoring redis spanner artifacts scheduler tasks dataflow services secrets
    dataproc filestore bigtable memcache alloydb firestore composer organizations billing certificate-manager workflows eventarc`]:
    GCLOUD_GROUPS,
  kms: { sub: { keys: { sub: { "list describe": GCLOUD_READ } }, ...GCLOUD_GROUPS.sub } },
  iam: {
    sub: {
      "service-accounts": { sub: { keys: { sub: { list: GCLOUD_READ } }, ...GCLOUD_GROUPS.sub } },
      ...GCLOUD_GROUPS.sub,
    },
  },
  asset: { sub: { "search-all-resources search-all-iam-policies": GCLOUD_READ } },
  auth: { sub: { list: {} } },
  "version info": {},
};

const AZ_READ = read("--debug --show-secrets --show-values --include-user-data --expand --result-file");
const AZ_GROUPS = groups(
  `nodepool vnet subnet nsg rule nic lb probe public-ip dns zone record-set application-gateway vpn-connection vnet-gateway express-route nat gateway firewall address-pool traffic-manager profile parameter
  firewall-rule backup identity extension route-table route metrics alert
  activity-log log-analytics workspace account container server db flexible-server replica group plan slot deployment operation
  log logs app-insights autoscale diagnostic-settings blob share endpoint peering private-dns revision repository namespace queue topic subscription eventhub assignment definition
  front-door origin origin-group custom-domain private-endpoint private-link-service watcher flow-log backend-pool http-listener
  inbound-nat-rule outbound-rule waf-policy policy link vpn-gateway local-gateway a cname action-group
  scheduled-query component elastic-pool failover-group op consumer-group ingress ssl hostname certificate boot-diagnostics`,
  {
    "list show list-instances list-ip-addresses list-usage list-locations list-definitions list-sizes list-skus show-tags show-usage show-backend-health get-instance-view get-upgrades get-versions query tail list-deleted list-vm-resize-options show-health list-usages list-replicas list-effective-nsg show-effective-route-table show-status get-boot-log":
      AZ_READ,
  },
);

export const CLOUD: Table = {
  aws: {
    flags: "--region= --profile= --output= --query= --table-name= --color= --no-cli-pager --no-paginate --version",
    check: checkAws,
    sub: {
      s3: { sub: { ls: AWS_READ } },
      configure: { sub: { "list list-profiles": {} } },
      "*": { sub: { [AWS_OPERATIONS]: AWS_READ } },
    },
  },
  gcloud: {
    flags: "--project= --format= --region= --zone= --configuration= --account= --billing-project= --quiet -q --version",
    check: (call) => checkQuery(call, "--format"),
    sub: { "alpha beta": { sub: GCLOUD }, ...GCLOUD },
  },
  gsutil: {
    leadingFlags: "-mq",
    check: (call) =>
      call.operands.every(({ text }) => text.startsWith("gs://")) || risky("gsutil is given a local path"),
    sub: {
      "ls du stat": { flags: "-lLrRhsabcd", operands: "text*" },
      "acl defacl iam lifecycle versioning cors label logging retention": { sub: { get: { operands: "text*" } } },
    },
  },
  az: {
    flags: "--query= --version",
    check: checkAz,
    sub: {
      keyvault: { sub: { "secret key": { sub: { "list list-versions": AZ_READ } }, ...AZ_GROUPS.sub } },
      [`account group resource vm vmss disk aks acr network monitor storage sql postgres mysql redis cosmosdb webapp functionapp
        appservice cdn afd containerapp container deployment servicebus eventhubs graph role apim snapshot image identity provider lock advisor
        backup eventgrid search signalr`]: AZ_GROUPS,
      version: {},
    },
  },
  // Not plan, which runs providers and takes the state's lock, nor show, output or state pull, which print secrets.
  "terraform tofu": {
    longFlags: true,
    flags: "-chdir=cwd -no-color -version --version",
    check: (call) => call.uses("entry", { text: "." }),
    sub: {
      version: { flags: "-json" },
      validate: { flags: "-json", unfenced: "always" },
      "providers graph": { unfenced: "always" },
      state: { sub: { list: { operands: "text*" } } },
      workspace: { sub: { "list show": {} } },
      fmt: {
        flags: "-check -diff -recursive",
        flagsFirst: true,
        operands: "entry*",
        unfenced: "-diff",
        check: (call) =>
          (call.has("-check") && !call.args.some(({ text }) => text.startsWith("-check="))) ||
          risky("terraform fmt rewrites files"),
      },
    },
  },
};
