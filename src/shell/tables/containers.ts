import { type Call, NAMES, type Rule, risky, type Table } from "../rule.ts";

const FORMAT = "--format=literal --no-trunc";

function checkFormat(call: Call): void {
  if (call.values("-f --format --template").some((format) => /env/i.test(format))) {
    risky("a container's environment may hold credentials");
  }
}

/** The whole of a container's description, or a part of it that holds the environment. */
const HOLDS_ENVIRONMENT = /(?<![\w)])[.$](?![\w.])|\$\.(?!\w)|\.(config|\w*spec|tasktemplate|info|process)(?![\w.])/i;

/** A container has no reference to a secret, as a pod has: its passwords are in its environment. */
function checkContainerFormat(call: Call): void {
  checkFormat(call);
  const formats = call.values("-f --format --template");
  if (formats.length === 0 || formats.some((format) => !format.includes("{{") || HOLDS_ENVIRONMENT.test(format))) {
    risky(`${call.name} prints the environment, which may hold credentials, unless a template picks other fields`);
  }
}

function checkCriContainer(call: Call): void {
  const output = call.values("-o --output").join();
  if (output === "table") return;
  if (output !== "go-template") risky(`${call.name} prints the environment, except with -o table or -o go-template`);
  checkContainerFormat(call);
}

const LIST: Rule = {
  ...NAMES,
  flags: `${FORMAT} -aqsl -n= -f= --all --quiet --size --latest --last= --filter= --digests --pod`,
};
const INSPECT: Rule = { ...NAMES, flags: "-s -f=literal --format=literal --type= --size", check: checkFormat };
const INSPECT_CONTAINER: Rule = { ...INSPECT, check: checkContainerFormat };
const CRI_INSPECT: Rule = { ...NAMES, flags: "-q -o= --output= --template=literal", check: checkFormat };
const LOGS: Rule = {
  ...NAMES,
  flags: "-ft -n= --follow --timestamps --details --tail= --since= --until= --no-color --no-log-prefix",
};
const EVENTS: Rule = { flags: `${FORMAT} -f= --filter= --since= --until=` };
const INFO: Rule = { flags: `${FORMAT} -f=literal` };

const CONTAINER: Table = {
  "ps ls list": LIST,
  inspect: INSPECT_CONTAINER,
  logs: LOGS,
  stats: { ...NAMES, flags: `${FORMAT} -a --all --no-stream` },
  top: {
    operands: "text literal",
    expands: "names",
    // The second operand goes to ps.
    check: (call) => /[^auxfw]/.test(call.operands[1]?.text ?? "") && risky("ps could print environments"),
  },
  "port diff": NAMES,
};

// Not `config`, which prints the file with its variables filled in.
const COMPOSE: Rule = {
  leadingFlags: "-f=entry --file=entry -p= --project-name= --profile=",
  sub: {
    "ps ls images": { ...LIST, flags: `${LIST.flags} --services --status=` },
    logs: LOGS,
    "top port version": NAMES,
  },
};

export const CONTAINERS: Table = {
  "docker podman nerdctl": {
    leadingFlags: "--context= --namespace= --version --help",
    sub: {
      ...CONTAINER,
      images: LIST,
      history: LIST,
      events: EVENTS,
      "info version": INFO,
      container: { sub: CONTAINER },
      "image volume network node context pod plugin manifest": {
        sub: { "ls list ps history": LIST, inspect: INSPECT, show: {} },
      },
      "service stack": {
        sub: { "ls list ps services": LIST, inspect: INSPECT_CONTAINER, logs: LOGS },
      },
      "secret config": { sub: { "ls list": LIST } },
      system: { sub: { df: { flags: `${FORMAT} -v --verbose` }, info: INFO, events: EVENTS } },
      "buildx builder": { sub: { "ls du version": {} } },
      compose: COMPOSE,
    },
  },
  "docker-compose": COMPOSE,
  crictl: {
    flags: "--version -r=host --runtime-endpoint=host",
    sub: {
      "ps pods images img image stats statsp": {
        ...NAMES,
        flags:
          "-aqvl --all --quiet --verbose --latest --no-trunc --digests --image= --last= --name= --namespace= --state= --label= --id= --pod= -p= -o= --output=",
      },
      inspect: { ...CRI_INSPECT, check: checkCriContainer },
      "inspectp inspecti info imagefsinfo version": CRI_INSPECT,
      logs: { ...NAMES, flags: "-fpt --follow --previous --timestamps --tail= --since=" },
    },
  },
  ctr: {
    flags: "-n= --namespace=",
    sub: { "containers c images i tasks t namespaces ns": { sub: { "ls list": { flags: "-q" } } }, version: {} },
  },
};
