import { namesSecret, showsEnvironment } from "../credentials.ts";
import { checkAwk } from "../languages/awk.ts";
import { checkSed } from "../languages/sed.ts";
import { ANY, type Call, risky, type Table } from "../rule.ts";
import { checkPatterns } from "../searches.ts";
import { isPrintable } from "../variables.ts";
import { shown, texts } from "../words.ts";

/** For programs whose first operand is a script, unless a flag gives it, and whose other operands are files. */
function scriptOf(call: Call, flags = ""): string {
  const [first, ...rest] = call.operands;
  const inFlags = call.has(flags);
  if (first && !inFlags) call.uses("literal", first);
  for (const file of inFlags ? call.operands : rest) call.uses("path", file);
  return inFlags ? call.values(flags).join("\n") : (first?.text ?? "");
}

function checkFilter(call: Call, filter: string, reachesOut: RegExp): void {
  const word = reachesOut.exec(filter)?.[0];
  if (word) risky(`${call.name}'s ${word} can read the environment or other files`);
  if (call.source?.names.some(showsEnvironment) && /\benvs?\b/i.test(filter)) {
    risky("a container's environment may hold credentials");
  }
  const field = filter
    .match(/(?<=\.\[?"?)[\w-]+/g)
    ?.find(
      (name) =>
        !/^keys?$|(name|ref)$|^(max|total|input|output|prompt|completion)_tokens$/i.test(name) && namesSecret(name),
    );
  if (field) risky(`${call.name} would print ${shown(field)}, which may be a credential`);
}

function checkJq(call: Call): void {
  // `--arg name value` takes two words, and the second is read here as an operand.
  const values = call.args.filter((_, index) => /^--arg(json)?$/.test(call.args[index - 2]?.text ?? ""));
  if (values.some(({ text }) => text.startsWith("-"))) risky("a value of jq --arg looks like a flag");
  const filter = scriptOf({ ...call, operands: call.operands.filter((word) => !values.includes(word)) });
  checkFilter(call, filter, /(?<![\w.])(env|import|include|modulemeta|get_search_list)\b|\$\s*(ENV|#)|(?<=\.\.)env\b/);
}

function checkYq(call: Call): void {
  const operands = call.operands.slice(/^(e|eval|ea|eval-all)$/.test(call.operands[0]?.text ?? "") ? 1 : 0);
  // The first operand is a file if one of that name exists.
  const [first] = operands;
  if (first && /^[\w./~*-]+$/.test(first.text)) call.uses("path", first);
  const filter = scriptOf({ ...call, operands });
  checkFilter(call, filter, /(?<![\w.])(env\w*|strenv|\w*load\w*|eval|system|import|include)\b|\$\s*ENV/);
}

function checkPrinted(call: Call): void {
  const name = call.args.flatMap((word) => word.variables ?? []).find((each) => !isPrintable(each));
  if (name) risky(`$${name} may hold a credential`);
}

export const TEXT: Table = {
  "true false : seq tr sleep": ANY,
  "echo basename dirname expr numfmt": { ...ANY, check: checkPrinted },
  printf: {
    flags: "",
    operands: "literal text*",
    expands: "anything",
    check(call) {
      if (/%[^a-z%]*n/i.test(call.operands[0]?.text ?? "")) risky("printf %n sets a variable");
      checkPrinted(call);
    },
  },
  sed: {
    flags: "-nErsuz -e=literal --expression=literal --quiet --silent --regexp-extended --null-data --unbuffered",
    operands: "text*",
    check(call) {
      const script = scriptOf(call, "-e --expression");
      checkSed(script);
      checkPatterns(call, [script], texts(call.operands).slice(call.has("-e --expression") ? 0 : 1));
    },
  },
  "awk gawk mawk nawk": {
    flags: "-F= -v= --field-separator= --assign=",
    flagsFirst: true,
    operands: "text*",
    check(call) {
      const program = scriptOf(call);
      checkAwk(program);
      checkPatterns(call, program.match(/\/[^/]*\/|(?<=[=~] ?)"[^"]*"/g) ?? [], texts(call.operands).slice(1));
    },
  },
  jq: {
    flags: `-rcsnejaSCMR --raw-output --compact-output --slurp --null-input --exit-status --join-output --sort-keys --tab
      --raw-input --color-output --monochrome-output --unbuffered --stream --indent= --arg= --argjson= --version`,
    operands: "text*",
    check: checkJq,
  },
  yq: {
    flags: "-rePCMNyj -o= -p= -I= --output-format= --input-format= --prettyPrint --no-colors --no-doc --exit-status",
    operands: "text*",
    check: checkYq,
  },
};
