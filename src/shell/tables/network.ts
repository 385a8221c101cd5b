import { type Call, NAMES, type Rule, risky, type Table } from "../rule.ts";
import { shown, texts } from "../words.ts";

const RECORD_TYPE = /^(a|aaaa|any|caa|cname|dnskey|ds|in|mx|ns|ptr|soa|srv|txt)$/i;

/** A name that is looked up is sent to its owner's servers, so it counts as a host. */
function checkLookup(call: Call): void {
  if (call.operands.length === 0 && !call.has("-x")) risky(`${call.name} would take its commands from its input`);
  for (const word of call.operands) {
    if (/^\+(tls|https?)-/.test(word.text)) risky(`${call.name} ${shown(word.text)} is not known to be read-only`);
    if (word.text === "+trace") call.leaveToPerson("+trace asks servers that are not listed");
    if (word.text.startsWith("+") || RECORD_TYPE.test(word.text)) continue;
    call.uses("host", { ...word, text: word.text.replace(/^@|\.$/g, "") });
  }
}

function checkPortProbe(call: Call): void {
  const [host, ...ports] = call.operands;
  if (!host || !call.has("-z")) risky(`${call.name} without -z sends data`);
  for (const port of ports) call.uses("host", { text: `${host.text}:${port.text}` });
}

/** `ip` takes abbreviations, and `ip link s` means set, so only these spellings pass. */
const IP_OBJECT: Rule = { bare: true, sub: { "show sh list ls get": { operands: "text*" } } };

const firewall: Rule = {
  flags: "-LSnvxw -t= --list --list-rules --numeric --verbose --line-numbers --table=",
  operands: "text*",
  check: (call) => call.has("-L -S --list --list-rules") || risky(`${call.name} is read-only only with -L or -S`),
};

const READ_PEM = "-in=entry -inform= -noout -text";

export const NETWORK: Table = {
  dig: { flags: "-46 -t= -p= -x=host", operands: "text*", expands: "names", check: checkLookup },
  host: { flags: "-46avT -t= -W=", operands: "text*", expands: "names", check: checkLookup },
  nslookup: {
    longFlags: true,
    flags: "-type=? -query=? -q=? -timeout=? -debug",
    operands: "text*",
    expands: "names",
    check: (call) =>
      call.operands[0]?.text === "-" ? risky("nslookup would take its commands from its input") : checkLookup(call),
  },
  resolvectl: { bare: true, sub: { "status statistics": NAMES, query: { operands: "host*" } } },
  "ping ping6": { flags: "-46nqDO -c= -i= -W= -w= -s= -t= -M= -I=", operands: "host", expands: "names" },
  "traceroute traceroute6 tracepath": { flags: "-46nITUb -m= -p= -q= -w=", operands: "host", expands: "names" },
  mtr: {
    flags: "-46rwnbzTu -c= -P= -i= --report --report-wide --report-cycles= --no-dns --tcp --port=",
    operands: "host",
  },
  whois: { operands: "text", unfenced: "always" },
  "nc ncat netcat": { flags: "-zvnu46 -w=", operands: "text*", check: checkPortProbe },
  ss: {
    flags: `-ahtulnpsexiom46Hrw -f= -A= --all --tcp --udp --listening --numeric --processes --summary --info --no-header`,
    operands: "text*",
  },
  netstat: { otherFlagsBut: "", operands: "text*", expands: "names" },
  nstat: { flags: "-asz", operands: "text*" },
  ip: {
    longFlags: true,
    leadingFlags: "-4 -6 -s -stats -br -brief -c -color -d -details -j -json -p -pretty -o -oneline -h",
    sub: {
      "a addr address": { bare: true, sub: { "s show sh list ls": { operands: "text*" } } },
      "l link r ro route n neigh neighbor neighbour rule maddr tunnel": IP_OBJECT,
      netns: { bare: true, sub: { list: {} } },
    },
  },
  nmcli: {
    flags: "-t",
    sub: { "general device dev d connection con c": { bare: true, sub: { "status show": NAMES } } },
  },
  networkctl: { flags: "--no-pager", bare: true, sub: { "list status": NAMES } },
  ifconfig: { flags: "-as", operands: "text" },
  route: { flags: "-ne46" },
  arp: { flags: "-anev -i=" },
  ethtool: { flags: "-Sikgacl --statistics --driver", operands: "text" },
  tc: { flags: "-sdj", sub: { "qdisc class filter": { bare: true, sub: { "show ls list": { operands: "text*" } } } } },
  bridge: { flags: "-sdj", sub: { "fdb link vlan": { bare: true, sub: { show: { operands: "text*" } } } } },
  conntrack: { flags: "-LSC -p= -s= -d= --dport= --state= --count --stats" },
  "iptables ip6tables": firewall,
  "iptables-save ip6tables-save": { flags: "-c -t=" },
  ipvsadm: { flags: "-Llnc --stats --rate" },
  nft: {
    flags: "-anj",
    sub: {
      list: {
        operands: "literal*",
        check: (call) =>
          texts(call.operands).some((text) => !/^[\w-]+$/.test(text)) &&
          risky("nft could read that as a second command"),
      },
    },
  },
  ufw: { sub: { status: { bare: true, sub: { "verbose numbered": {} } } } },
  "firewall-cmd": { flags: "--state --list-all --list-ports --list-services --get-active-zones --zone=" },
  // Only what is public: no rsa, pkey, pkcs12 or enc, and no -out.
  openssl: {
    longFlags: true,
    sub: {
      x509: {
        flags: `${READ_PEM} -dates -enddate -startdate -subject -issuer -serial -fingerprint -md5 -sha1 -sha256 -sha512 -email -certopt= -checkend= -checkhost=
          -ext= -modulus -pubkey -hash -subject_hash -issuer_hash -purpose -nameopt= -ocsp_uri -outform=`,
      },
      crl: { flags: `${READ_PEM} -lastupdate -nextupdate -issuer` },
      req: { flags: `${READ_PEM} -subject -verify` },
      verify: { flags: "-CAfile=entry -CApath=entry -untrusted=entry -verbose -show_chain", operands: "entry*" },
      s_client: {
        flags: `-connect=host -servername= -showcerts -brief -status -starttls= -alpn= -tls1 -tls1_1 -tls1_2 -tls1_3 -CAfile=entry
          -verify= -verify_return_error -verify_hostname= -cipher= -4 -6`,
        operands: "host",
        check(call) {
          if (!call.has("-connect") && call.operands.length === 0) risky("openssl s_client needs -connect");
          call.sendsInput();
        },
      },
      "md5 sha1 sha256 dgst": { flags: "-sha256 -sha1 -md5", operands: "entry*" },
      version: { flags: "-a" },
      ciphers: { flags: "-v", operands: "text" },
    },
  },
};
