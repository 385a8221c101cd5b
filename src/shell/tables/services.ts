// Brokers, secret stores, schedulers and monitoring.
import { NAMES, named, type Rule, risky, type Table } from "../rule.ts";

const kafka = (flags: string): Rule => ({
  flags: `--bootstrap-server=host --zookeeper=host --command-config=entry --list --describe ${flags}`,
  check: (call) => call.has("--list --describe") || risky(`${call.name} is read-only only with --list or --describe`),
});

const RABBIT = "-qs -p= --vhost= -n=host --node=host --formatter= --quiet --silent --no-table-headers --timeout=";
const HASHICORP = "-address=host -format= -namespace= -detailed -verbose -json -short";

export const SERVICES: Table = {
  "kafka-topics kafka-topics.sh": kafka(
    "--topic= --under-replicated-partitions --unavailable-partitions --under-min-isr-partitions --at-min-isr-partitions --topics-with-overrides --exclude-internal",
  ),
  "kafka-consumer-groups kafka-consumer-groups.sh": kafka(
    "--group= --all-groups --members --state --offsets --verbose --timeout=",
  ),
  "kafka-configs kafka-configs.sh": kafka("--entity-type= --entity-name= --topic= --broker= --all"),
  "kafka-log-dirs kafka-log-dirs.sh": kafka("--broker-list= --topic-list="),
  "kafka-reassign-partitions kafka-reassign-partitions.sh": kafka(""),
  "kafka-acls kafka-acls.sh": kafka("--topic= --group="),
  "kafka-broker-api-versions kafka-broker-api-versions.sh": { flags: "--bootstrap-server=host --command-config=entry" },
  "kafka-get-offsets kafka-get-offsets.sh": {
    flags: "--bootstrap-server=host --command-config=entry --topic= --time= --partitions=",
  },
  "kafka-metadata-quorum kafka-metadata-quorum.sh": {
    flags: "--bootstrap-server=host --command-config=entry",
    sub: { describe: { flags: "--status --replication --human-readable" } },
  },
  "kcat kafkacat": {
    flags: "-LJ -b=host -t=",
    check: (call) => call.has("-L") || risky(`${call.name} is read-only only with -L`),
  },
  rpk: { sub: { cluster: { sub: { "info health": {} } }, "topic group": { sub: { "list describe": NAMES } } } },
  rabbitmqctl: {
    flags: `${RABBIT} --online --offline --local`,
    sub: {
      [`status cluster_status ping list_queues list_exchanges list_bindings list_connections list_channels list_consumers list_vhosts
        list_users list_permissions list_policies list_unresponsive_queues node_health_check version`]: NAMES,
    },
  },
  "rabbitmq-diagnostics": {
    flags: RABBIT,
    sub: { "status cluster_status ping alarms listeners memory_breakdown is_running server_version check_*": NAMES },
  },
  "rabbitmq-queues": { flags: RABBIT, sub: { "quorum_status check_*": NAMES } },
  "rabbitmq-plugins": { flags: RABBIT, sub: { list: named("-eEmv") } },
  rabbitmqadmin: {
    flags: "-V= --vhost= -f= --format=",
    unfenced: "always",
    sub: { list: { sub: { "queues exchanges bindings connections channels consumers nodes vhosts": NAMES } } },
  },
  nats: { sub: { "stream consumer server": { sub: { "ls list info report": NAMES } } } },
  vault: {
    longFlags: true,
    flags: HASHICORP,
    sub: {
      "status version": {},
      kv: { sub: { list: { operands: "text" } } },
      "secrets auth audit": { sub: { list: {} } },
      policy: { sub: { list: {}, read: { operands: "text" } } },
      operator: {
        sub: { "members key-status": {}, raft: { sub: { "list-peers": {}, autopilot: { sub: { state: {} } } } } },
      },
    },
  },
  consul: {
    longFlags: true,
    flags: `${HASHICORP} -http-addr=host -wan -service= -tags -status= -stale -datacenter= -node=`,
    sub: {
      "members info version": {},
      catalog: { sub: { "services nodes datacenters": {} } },
      operator: { sub: { raft: { sub: { "list-peers": {} } } } },
    },
  },
  nomad: {
    longFlags: true,
    flags: HASHICORP.replace(" -json", ""),
    sub: {
      "status version": NAMES,
      "job node alloc deployment": {
        sub: { "status history list": NAMES, logs: { ...NAMES, flags: "-stderr -tail -n= -f" } },
      },
      server: { sub: { members: {} } },
    },
  },
  promtool: {
    sub: {
      check: { sub: { "config rules": { operands: "path*" } } },
      query: { flags: "--start= --end= --step= --time=", sub: { "instant range": { operands: "host text" } } },
    },
  },
  amtool: {
    flags: "--alertmanager.url=host -o= --output=",
    sub: { "alert silence": { bare: true, sub: { query: NAMES } }, "check-config": { operands: "path*" } },
  },
  ceph: {
    flags: "-s -f= --status --format=",
    bare: true,
    check: (call) =>
      call.name !== "ceph" || call.has("-s --status") || risky("ceph would take its commands from its input"),
    sub: {
      "status versions": {},
      "health df": { bare: true, sub: { detail: {} } },
      "osd mon mgr mds pg fs crash": {
        sub: {
          "stat status tree df perf ls ls-new info dump dump_stuck blocked-by find": { operands: "text*" },
          pool: { sub: { "ls stats get autoscale-status": { operands: "text*" } } },
        },
      },
    },
  },
  virsh: { sub: { "list dominfo domstate nodeinfo net-list pool-list": named("--all") } },
  "ovs-vsctl ovn-nbctl ovn-sbctl": { sub: { "show list-br": {} } },
  rbd: { flags: "-l -p= --pool=", sub: { "ls list info du status": NAMES } },
  certbot: { sub: { certificates: {} } },
};
