import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Config } from "../../src/config/schema.ts";
import { createClassifier } from "../../src/shell/classify.ts";
import { CHANGES, CREDENTIALS, EXPANDING, SAFE } from "./commands.ts";
import { calledSafe, classify, quote } from "./verdicts.ts";

const RISKY = [...CHANGES, ...EXPANDING, ...CREDENTIALS];

describe("the rules", () => {
  it("refuse what the shell could turn into something else", () => expect(calledSafe(EXPANDING)).toEqual([]));

  it("judge a name whose ending could be read in countless ways", () => {
    const name = `tls.key${"-1".repeat(60)}`;
    expect([name, `${name}x`].map((file) => classify(`cat ${file}`).blastRadius)).toEqual(["risky", "safe"]);
  });

  it("refuse what is empty, broken, hidden or huge", () => {
    const odd = [
      "",
      " \n",
      "# ls",
      "ls |",
      "echo 'a",
      "echo $(ls |)",
      "ls\u202e",
      "ls\u00a0-l",
      "ls\r",
      "echo a\u202eb",
      `${"echo $(".repeat(9)}ls${")".repeat(9)}`,
      "ls &",
      "export; ls",
      "export -p; ls",
      "declare a=1; ls",
      "ls -d .en*; echo $(< $(ls))",
      "ls /etc/ssl/private/a.ke? | xargs cat",
      "TZ+=x date",
      "a[0]=1; ls",
      "a=(1); ls",
      "ls\0",
      "constructor",
      "f() { ls; }",
    ];
    expect(calledSafe([...odd, `ls ${"a".repeat(10_000)}`, `${"( ".repeat(2000)}ls`])).toEqual([]);
  });

  it.each(["ls; ls", "ls && ls", "! ls", "ls |& cat", `ls${" | cat".repeat(12)}`])(
    "leave %s to a person",
    (command) => {
      expect(classify(command).findings.obstacles).not.toEqual([]);
    },
  );

  it("know the host that a variable names", () => {
    const { reaches } = classify("PGHOST=db.test psql -c 'select 1'").findings;
    expect(reaches).toContainEqual(expect.objectContaining({ kind: "host", target: "db.test" }));
  });

  it("give a reason that names the cause", () => {
    expect(classify("kubectl get pods | grep x").reason).toBe("read-only: kubectl get, grep");
    expect(classify("ls; kubectl -n a delete pod b").reason).toBe("kubectl delete is not known to be read-only");
    expect(classify("ls > out.txt").reason).toBe("the redirect > writes to out.txt");
    expect(classify("kubectl logs <pod>").reason).toBe("<pod> must be filled in: to a shell it is a redirect");
  });
});

describe("the config", () => {
  const { commands } = Config.parse({
    commands: {
      safe: [
        { command: "deployctl status", flags: ["--all", "--env="], operands: "text" },
        { command: "kubectl neat" },
      ],
      risky: ["kubectl logs", "dig"],
    },
  });
  const judge = (command) => createClassifier(commands)(command).blastRadius;

  it("adds exactly the forms that it lists", () => {
    for (const command of ["deployctl status cart --env prod --all", "kubectl get po -o yaml | kubectl neat"]) {
      expect(judge(command), command).toBe("safe");
    }
    for (const command of [
      "deployctl",
      "deployctl push",
      "deployctl status --fix",
      "deployctl status $X",
      "kubectl neat x",
    ]) {
      expect(judge(command), command).toBe("risky");
    }
  });

  it("takes forms away, however they are written", () => {
    for (const command of ["kubectl -n a logs b", "timeout 5 /usr/bin/kubectl logs b", "echo $(dig x)"]) {
      expect(judge(command), command).toBe("risky");
    }
  });
});

describe("properties", () => {
  const seeded = { seed: 4, numRuns: 300 };
  const safe = fc.constantFrom(...SAFE);
  const combinations = [
    (a, b) => `${a}; ${b}`,
    (a, b) => `${b}\n${a}`,
    (a, b) => `${b} && ${a}`,
    (a, b) => `${a} || ${b}`,
    (a, b) => `${b} # note\n${a}`,
    (a, b) => `if ${b}; then ${a}; fi`,
    (a, b) => `while ${a}; do ${b}; done`,
    (a) => `( ${a} )`,
    (a) => `{ ${a}; } 2>&1 | head`,
    (a) => `sh -c ${quote(a)}`,
    (a) => `timeout 5 nice env TZ=UTC bash -c ${quote(a)}`,
    (a) => `echo "$( ${a} )"`,
    (a) => `wc -l <( ${a} )`,
  ];
  const hidingPlaces = [
    (a, b) => `${b} | ${a}`,
    (a, b) => `${b} & ${a}`,
    (a) => `echo \`${a.replace(/[\\`$]/g, "\\$&")}\``,
    (a) => `echo \${x:-$( ${a} )}`,
    (a) => `echo $(( $( ${a} ) ))`,
    (a) => `ls [$( ${a} )]`,
    (a) => `TZ=$( ${a} ) date`,
    (a) => `wc < "$( ${a} )"`,
    (a) => `cat <<EOF\n$( ${a} )\nEOF\nls`,
    (a) => `cat <<< "$( ${a} )"`,
    (a) => `for x in $( ${a} ); do ls; done`,
    (a) => `watch ${quote(a)}`,
    (a) => `find . -exec sh -c ${quote(a)} ';'`,
  ];
  const layers = (forms) => fc.array(fc.tuple(fc.constantFrom(...forms), safe), { minLength: 1, maxLength: 3 });
  const wrap = (command, around) => around.reduce((inner, [form, other]) => form(inner, other), command);

  it("a risky command stays risky however it is wrapped or combined", () => {
    fc.assert(
      fc.property(fc.constantFrom(...RISKY), layers([...combinations, ...hidingPlaces]), (command, around) => {
        expect(calledSafe([wrap(command, around)])).toEqual([]);
      }),
      seeded,
    );
  });

  it("safe commands stay safe together", () => {
    fc.assert(
      fc.property(safe, layers(combinations), (command, around) => {
        const line = wrap(command, around);
        // What one command names can make another's unknown files suspect.
        fc.pre(!/xargs|-exec|for f in|\$SHA|\$LOG_FILE/.test(line));
        expect(classify(line).reason).toMatch(/^read-only/);
      }),
      { ...seeded, numRuns: 200 },
    );
  });

  it("quoting changes no verdict", () => {
    const plain = [...SAFE, ...RISKY].filter((command) => /^[a-z][\w ./:=,-]*$/.test(command));
    const styles = [
      quote,
      (word) => `"${word}"`,
      (word) => `\\${word}`,
      (word) => `${word[0]}''${word.slice(1)}`,
      (word) => `$'${word}'`,
    ];
    fc.assert(
      fc.property(
        fc.constantFrom(...plain),
        fc.array(fc.constantFrom(...styles), { minLength: 1 }),
        (command, chosen) => {
          const quoted = command.replace(/\S+/g, (word, at) => chosen[at % chosen.length](word));
          expect(classify(quoted).blastRadius, quoted).toBe(classify(command).blastRadius);
        },
      ),
      seeded,
    );
  });

  it("any text gets a verdict and a one-line reason", () => {
    const piece = fc.oneof(
      safe,
      fc.string({ unit: "binary", maxLength: 3 }),
      fc.constantFrom(..."'\"`$(){}[]<>|&;\\\n #*=-"),
    );
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        expect(classify(pieces.join("")).reason).toMatch(/^(?!it could not be parsed)[^\n\0]+$/);
      }),
      { ...seeded, numRuns: 500 },
    );
  });
});
