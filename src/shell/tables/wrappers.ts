// Programs that start another. Each is as safe as what it starts.
import { type Call, isListing, type Rule, risky, type Table } from "../rule.ts";
import { checkVariable } from "../variables.ts";
import { isKnown, texts, UNKNOWN, type Word } from "../words.ts";

const wrapper = (flags: string, check = (call: Call): void => call.runs(call.operands)): Rule => ({
  flags,
  wraps: true,
  check,
});

function checkEnv(call: Call): void {
  const start = call.operands.findIndex(({ text }) => !text.includes("="));
  if (start < 0) risky("env prints the environment, which may hold credentials");
  for (const word of call.operands.slice(0, start)) {
    const [name = "", ...value] = word.text.split("=");
    if (word.splits || word.glob) risky(`the shell could expand ${name} to a command`);
    checkVariable(name, { text: value.join("=") }, true);
  }
  if (start > 0) call.leaveToPerson("sets variables: put them before the command, without env");
  call.runs(call.operands.slice(start));
}

function checkXargs(call: Call): void {
  const [mark] = call.values("-I");
  const command = call.operands.length > 0 ? call.operands : [{ text: "echo" }];
  const opaque = !isListing(call.source?.names[0]);
  const fill = (word: Word): Word =>
    mark && word.text.includes(mark) ? { ...word, text: word.text.replaceAll(mark, UNKNOWN), opaque } : word;
  if (mark !== undefined && (call.values("-I").length > 1 || call.has("-n -L --max-args")))
    risky("xargs -I with -n or -L is not understood");
  call.runs(mark ? command.map(fill) : [...command, { text: UNKNOWN, splits: true, opaque }]);
  call.leaveToPerson("passes arguments that cannot be checked first");
}

export const WRAPPERS: Table = {
  env: wrapper("", checkEnv),
  timeout: wrapper("-v -s= -k= --signal= --kill-after= --preserve-status --foreground", (call) => {
    if (!/^[\d.]+[smhd]?$/.test(call.operands[0]?.text ?? "")) risky("timeout's duration is not spelt out");
    call.runs(call.operands.slice(1));
  }),
  nice: wrapper("-# -n="),
  ionice: wrapper("-t -c= -n="),
  stdbuf: wrapper("-i= -o= -e="),
  time: wrapper("-pv"),
  xargs: wrapper("-0rt -n= -L= -P= -d= -I=literal --null --no-run-if-empty --max-args=", checkXargs),
  // It joins its arguments and hands them to a shell.
  watch: wrapper("-dtc -n= --interval= --differences --no-title --color", (call) => {
    if (call.operands.some((word) => word.glob || !isKnown(word))) risky("what watch runs is not spelt out");
    call.runsScript({ text: texts(call.operands).join(" ") });
  }),
  "sh bash dash": {
    flags: "-ceu -o=",
    operands: "literal",
    check: (call) =>
      call.has("-c") && call.operands[0] && call.values("-o").every((option) => option === "pipefail")
        ? call.runsScript(call.operands[0])
        : risky(`${call.name} runs a script that cannot be judged`),
  },
  command: {
    flags: "-vV",
    operands: "text*",
    unfenced: "always",
    check: (call) => call.has("-v -V") || risky("command is read-only only with -v"),
  },
};
