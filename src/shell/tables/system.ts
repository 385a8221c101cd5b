import { ANY, type Call, NAMES, named, onlyWith, risky, type Table } from "../rule.ts";
import { isPrintable } from "../variables.ts";
import { texts } from "../words.ts";

/** BSD's `e` and macOS's `-E` show each process's environment. */
function checkPs(call: Call): void {
  const words = texts(call.args);
  const isValue = (text: string, before = ""): boolean =>
    /^(-[a-zA-Z]*[oOC]|[a-z]*[ok]|--(sort|format|user))$/.test(before) ||
    // With no such user, procps reads `-u eww` as BSD flags. It reads `-axe` that way too.
    (/^-[a-zA-Z]*[uUG]$/.test(before) && /[bdiqyz]/.test(text));
  const bsd = words.some(
    (text, index) =>
      /^[a-zA-Z]*e[a-zA-Z\d,]*$/.test(text.split(/(?<=[oOk])/)[0] ?? "") && !isValue(text, words[index - 1]),
  );
  if (bsd || words.some((text) => /environ|(^|[,\s])env\b|^-[a-zA-Z]*E|^-(?=[a-z]*x)[a-z]*e/.test(text))) {
    risky("ps would print environments, which may hold credentials");
  }
}

function checkSystemctlShow(call: Call): void {
  if (call.values("-p --property -P").some((name) => /environment|credential/i.test(name))) {
    risky("a unit's environment may hold credentials");
  }
}

export const SYSTEM: Table = {
  [`uptime w whoami id groups uname arch nproc pwd free vmstat iostat mpstat lsmem lsusb lsmod lsscsi lsipc lslocks
    lsns ipcs pstree pidof getconf getenforce getsebool aa-status sestatus lsb_release numastat locale tty cal which whereis systemd-cgls`]:
    ANY,
  who: {
    flags: "-abHqruT",
    operands: "text text",
    check: (call) => call.operands.length === 1 && risky("who would read that file"),
  },
  lspci: { flags: "-vnktD -s= -d=" },
  exit: { operands: "text", unfenced: "always" },
  set: {
    flags: "-eu -o=literal",
    unfenced: "always",
    check: (call) =>
      (call.has("-e -u -o") && call.values("-o").every((option) => /^(pipefail|errexit|nounset)$/.test(option))) ||
      risky("set prints the shell's variables, or changes how it reads commands"),
  },
  type: { ...ANY, unfenced: "always" },
  cd: { operands: "path", expands: "names", unfenced: "always" },
  ulimit: { flags: "-aHSnucfmsvl", unfenced: "always" },
  ps: { ...ANY, expands: "names", check: checkPs },
  pgrep: named(
    "-aflcinovxw -u= -U= -P= -g= -G= -t= -d= --full --list-full --list-name --count --exact --newest --oldest",
  ),
  top: named("-# -bcHiS -n= -d= -p= -u= -U= -o= -w=? -E= -e= -l="),
  pidstat: named("-druwtlhvsIR -p= -C= -G= -T= --human"),
  sar: { flags: "-ABbdqrRSuvwWpHh -n= -P= -I= -s= -e= -f=entry --human", operands: "text*" },
  iotop: named("-boPaktq -n= -d= -p= -u="),
  "pmap pwdx": named("-xXdqp"),
  slabtop: { flags: "-o -s= --once --sort=" },
  lscpu: { flags: "-abcJ -e=? -p=? --extended=? --json" },
  df: { otherFlagsBut: "--sync", flags: "-t= -x= -B=", operands: "text*", expands: "names" },
  lsblk: named("-abdfJlmnpPrStD -o= -e= --output= --fs --json --all"),
  blkid: named("-o= -s= -L= -U="),
  findmnt: named("-ADJlnru -t= -o= -T= -S= --target= --types= --json --df"),
  mountpoint: named("-qd"),
  mount: { flags: "-l -t=" },
  swapon: onlyWith("--show -s --summary", { flags: "-s --summary --show=? --bytes --noheadings" }),
  fdisk: onlyWith("-l --list", { flags: "-l --list", operands: "text*" }),
  "pvs vgs lvs pvdisplay vgdisplay lvdisplay": { flags: "-av -o= --units= --noheadings", operands: "text*" },
  smartctl: {
    flags: "-aAHix -d= -l=literal --all --health --info --attributes --scan",
    operands: "text",
    check: (call) => call.values("-l").some((log) => log.includes(",")) && risky("smartctl -l can change settings"),
  },
  mdadm: onlyWith("--detail -D --examine -E", { flags: "-DE --detail --examine --scan", operands: "text*" }),
  xfs_info: { operands: "entry" },
  btrfs: { sub: { "filesystem fi device": { sub: { "usage df show stats": { flags: "-hT", operands: "entry*" } } } } },
  dmidecode: { flags: "-q -t= -s= --type= --string=" },
  zpool: { flags: "-vxHp", sub: { "status list iostat": NAMES } },
  zfs: { flags: "-rHp -o= -t= -s=", sub: { "list get": NAMES } },
  nvme: { sub: { "list smart-log": NAMES } },
  "nvidia-smi": { longFlags: true, flags: "-L -q -i= -d= --query-gpu= --query-compute-apps= --format=" },
  numactl: { flags: "-Hs --hardware --show" },
  sensors: { flags: "-Afuj" },
  lsof: {
    flags: "-nPtalRwUNV -i=? -p= -u= -c= -d= -s=? -F=?",
    operands: "text*",
    expands: "names",
    check: (call) =>
      call.operands.some(({ text }) => /^\+(?!L\d*$|[Ddc]$)/.test(text)) &&
      risky("that + option of lsof is not known to be read-only"),
  },
  fuser: { flags: "-vmua -n=", operands: "text*" },
  dmesg: {
    flags:
      "-THkuxtewWLPr -l= -f= --ctime --human --kernel --decode --follow --level= --facility= --since= --until= --time-format= --color=? --nopager",
  },
  "last lastb": named("-# -aFiwxRd -n= -s= -t="),
  lastlog: { flags: "-u= -t=" },
  date: {
    flags: "-uR -d= -I=? -r=entry --utc --date= --iso-8601=? --rfc-3339= --rfc-email",
    operands: "text",
    check: (call) =>
      call.operands.some(({ text }) => !text.startsWith("+")) && risky("date with an argument sets the clock"),
  },
  hostname: { flags: "-fsiIdA --fqdn --short --ip-address --all-ip-addresses" },
  "hostnamectl timedatectl localectl": {
    flags: "--no-pager",
    bare: true,
    sub: { "status show timesync-status show-timesync list-timezones": {} },
  },
  chronyc: { flags: "-nvca", sub: { "tracking sources sourcestats activity": {} } },
  ntpq: onlyWith("-p", { flags: "-pn" }),
  ntpstat: {},
  sysctl: {
    flags: "-anNe --all --values",
    operands: "literal*",
    check: (call) =>
      call.operands.some((word) => word.glob || word.text.includes("=")) &&
      risky("sysctl name=value changes the kernel"),
  },
  getent: {
    sub: { "passwd group services protocols": NAMES, "hosts ahosts ahostsv4 ahostsv6": { operands: "host*" } },
  },
  printenv: {
    operands: "literal*",
    check: (call) =>
      (call.operands.length > 0 && call.operands.every(({ text }) => isPrintable(text))) ||
      risky("printenv may print credentials"),
  },
  crontab: onlyWith("-l", { flags: "-l -u=" }),
  systemctl: {
    flags: `-alq --all --full --quiet --no-pager --no-legend --plain --failed --user --system --value --reverse -t= --type=
      --state= -p= -P= --property= -n= --lines= -o= --output= --version`,
    bare: true,
    sub: {
      "status is-active is-enabled is-failed is-system-running list-* cat get-default": NAMES,
      show: { ...NAMES, check: checkSystemctlShow },
    },
  },
  service: {
    flags: "--status-all",
    operands: "literal literal",
    check: (call) =>
      call.operands.length === 0 ||
      (call.operands[1]?.text === "status" && /^[\w@.-]+$/.test(call.operands[0]?.text ?? "")) ||
      risky("service is read-only only with status"),
  },
  journalctl: {
    operands: "text*",
    flags: `-# -xefrkqalm -b=? -n=? -u= -p= -t= -g= -o= -S= -U= -F= -D=entry --unit= --user-unit= --priority= --identifier=
    --grep= --output= --output-fields= --since= --until= --lines=? --boot=? --follow --reverse --dmesg --no-pager --pager-end
    --catalog --utc --no-hostname --quiet --all --full --no-tail --user --system --disk-usage --list-boots --verify --header
    --facility= --case-sensitive=? --directory=entry --file=entry --merge`,
  },
  "systemd-analyze": { flags: "--no-pager", bare: true, sub: { "time blame critical-chain": NAMES } },
  "systemd-cgtop": { flags: "-1bmcit -n= -d=" },
  loginctl: { flags: "--no-pager", bare: true, sub: { "list-* session-status user-status": NAMES } },
  coredumpctl: { flags: "--no-pager --since=", sub: { "list info": NAMES } },
  supervisorctl: { sub: { "status pid version avail": NAMES, tail: named("-# -f") } },
  pm2: { sub: { "list ls status": {}, "describe show": NAMES, logs: named("--lines= --nostream --err") } },
  jps: { flags: "-lq" },
  jstat: { longFlags: true, flags: "-gc -gcutil -gccause -gccapacity -class -t", operands: "text*", expands: "names" },
  jstack: named("-l"),
  jcmd: {
    flags: "-l",
    operands: "text literal",
    check: (call) =>
      /^(Thread\.print|GC\.heap_info|VM\.(version|uptime|flags)|)$/.test(call.operands[1]?.text ?? "") ||
      risky("that command of jcmd is not known to be read-only"),
  },
  haproxy: onlyWith("-c -v", { flags: "-cvV -f=entry", unfenced: "-c" }),
  nginx: onlyWith("-t -T -v -V", { flags: "-tTvVq", unfenced: "-t -T" }),
  "apachectl apache2ctl": {
    leadingFlags: "-tSMvV",
    bare: true,
    sub: { "configtest status": {} },
    check: (call) => call.args.length === 1 || risky(`${call.name} could start the server`),
  },
  dpkg: onlyWith("-l -L -s -S --list", { flags: "-lLsS --list", operands: "text*" }),
  "dpkg-query": { flags: "-lLsSW -f= --list --show --showformat=", operands: "text*" },
  rpm: {
    flags: "-qailf --last",
    operands: "literal*",
    check: (call) =>
      /^-q[^%]*$/.test(texts(call.args).join(" ")) || risky("rpm is read-only only with -q first, and no macros"),
  },
  apt: { sub: { "list show policy": { flags: "--installed --upgradable", operands: "text*" } } },
  "pip pip3": { sub: { "list show": { operands: "text*" } } },
  "apt-cache": { sub: { "policy show madison": { operands: "text*" } } },
  "node python python3 ruby npm java": {
    longFlags: true,
    flags: "--version -version",
    check: (call) => (call.args.length === 1 && call.has("--version -version")) || risky(`${call.name} runs code`),
  },
};
