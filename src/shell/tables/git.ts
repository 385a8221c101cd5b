import { type Call, NAMES, type Rule, risky, type Table } from "../rule.ts";
import { seeksCredential } from "../searches.ts";
import { shown } from "../words.ts";

/** An operand may be a revision, a path, or `revision:path`. */
function checkPaths(call: Call): void {
  for (const word of call.operands) {
    call.uses("path", { ...word, glob: false, variables: undefined, text: word.text.replace(/^[^:]*:/, "") });
  }
  for (const range of call.values("-L")) call.uses("path", { text: range.split(":").at(-1) ?? "" });
  if (call.values("-S -G").some(seeksCredential)) risky(`${call.name} searches for credentials`);
  // Given two paths and no repository, diff compares any files or folders.
  if (call.name === "git diff" && call.operands.length === 2) for (const word of call.operands) call.uses("tree", word);
}

const DIFF = `-pswbuzRMCW -U=? -S= -G= --patch --no-patch --stat=? --shortstat --numstat --dirstat=? --summary --raw --name-only
  --name-status --unified=? --color=? --no-color --word-diff=? --diff-filter= --ignore-all-space --check --exit-code --quiet
  --no-ext-diff --no-renames --compact-summary --patience --histogram --minimal --function-context --color-words=? --color-moved=?
  --find-renames=? --ignore-space-change --ignore-blank-lines --no-prefix --full-index`;
const LOG = `${DIFF} -# -igEm -L=literal -n= --max-count= --skip= --oneline --graph --decorate=? --no-decorate --all --branches=? --tags=?
  --remotes=? --since= --after= --until= --before= --author= --committer= --grep= --format=? --pretty=? --date= --abbrev-commit --invert-grep --full-history --simplify-by-decoration --date-order --source --parents
  --abbrev=? --merges --no-merges --first-parent --follow --reverse --left-right --cherry-pick --ancestry-path --topo-order
  --relative-date --regexp-ignore-case --no-walk=? --count --max-parents= --min-parents= --cherry --cherry-mark --boundary --not --all-match --no-abbrev-commit`;
const REFS =
  "--contains=? --no-contains=? --merged=? --no-merged=? --points-at= --sort= --format= --list --color=? --no-color";

const history = (flags: string): Rule => ({ flags, operands: "text*", check: checkPaths });

/** With a name and no flag that lists, these create a branch or a tag. */
const listing = (flags: string): Rule => ({
  flags: `${REFS} ${flags}`,
  operands: "text*",
  check: (call) =>
    call.operands.length === 0 ||
    call.has("-l --list --contains --no-contains --merged --no-merged --points-at") ||
    risky(`${call.name} with a name creates it`),
});

function checkApi(call: Call): void {
  if (call.values("-X --method").some((method) => method !== "GET")) risky("gh api is read-only only with GET");
  if (call.has("-f --raw-field") && !call.has("-X --method"))
    risky("gh api sends fields with POST unless told to use GET");
  if (call.values("-H --header").some((header) => /method/i.test(header)))
    risky("that header could turn the request into another");
  const path = call.operands[0]?.text ?? "";
  if (/graphql|token|secret|:\/\/|\.env/.test(path)) risky(`gh api ${shown(path)} is not known to be read-only`);
}

function checkJq(call: Call): void {
  if (call.values("-q --jq").some((filter) => /(?<![\w.])env\b|\$\s*ENV/.test(filter)))
    risky("gh --jq would print the environment");
  if (
    call.values("-R --repo").some((repo) => !/^[^/:@]+\/[^/:@]+$/.test(repo)) ||
    call.operands.some(({ text }) => text.includes("://"))
  ) {
    call.leaveToPerson("may name another host");
  }
}

const GH_READ: Rule = {
  ...NAMES,
  flags: `-L= --limit= -s= --state= --status= --label= -l= -A= --author= --assignee= -S= --search= -B= --base= --head= -b= --branch=
    --workflow= --event= --user= --commit= --created= --job= -j= --attempt= -c --comments --log --log-failed --exit-status --verbose
    --name-only --patch --required --all --yaml --draft --watch --exclude-drafts --merged --owner= -t=`,
};

export const GIT: Table = {
  git: {
    leadingFlags: "-P -C=cwd --no-pager --no-optional-locks --version",
    check(call) {
      if (call.values("-C").length > 1) call.leaveToPerson("moves more than once");
      call.uses("entry", { text: "." });
    },
    sub: {
      "log show whatchanged rev-list": history(LOG),
      shortlog: history(`${LOG} -e --numbered --email -n`),
      "diff diff-tree range-diff": history(`${DIFF} -r --cached --staged --merge-base --no-commit-id`),
      "blame annotate": history("-wsleMCf -L= --date= --porcelain --line-porcelain --show-email --show-name --since="),
      grep: {
        ...history("-inlwcEFvIhH -e= -A= -B= -C= --line-number --ignore-case --cached"),
        check(call) {
          checkPaths(call);
          if ([...call.values("-e"), call.operands[0]?.text ?? ""].some(seeksCredential))
            risky("git grep searches for credentials");
        },
      },
      "cat-file": history("-ptse"),
      status: { flags: "-sbvz -u=? --short --branch --porcelain=? --untracked-files=? --ignored", operands: "text*" },
      "rev-parse": {
        flags:
          "-q --short=? --abbrev-ref=? --verify --show-toplevel --git-dir --is-inside-work-tree --symbolic-full-name",
        operands: "text*",
      },
      describe: {
        flags: "--tags --always --long --all --contains --exact-match --abbrev=? --match= --dirty=?",
        operands: "text*",
      },
      "ls-files ls-tree": { flags: "-rlmodstcz --name-only --others --modified --exclude-standard", operands: "text*" },
      "merge-base name-rev show-branch check-ignore cherry show-ref count-objects": {
        flags: "-vH --is-ancestor --all --tags --heads",
        operands: "text*",
      },
      "for-each-ref": { flags: `${REFS} --count=`, operands: "text*" },
      branch: listing("-arvl --all --remotes --verbose --show-current"),
      tag: listing("-l -n=?"),
      remote: {
        flags: "-v --verbose",
        bare: true,
        sub: { "get-url": { operands: "text" }, show: { flags: "-n", operands: "text", unfenced: "always" } },
      },
      "ls-remote": {
        flags: "--heads --tags --refs",
        operands: "literal*",
        unfenced: "always",
        check: (call) => call.operands.some(({ text }) => text.includes("::")) && risky("a remote helper is a program"),
      },
      reflog: { flags: LOG, bare: true, sub: { "show HEAD": { operands: "text*" } } },
      stash: { sub: { "list show": history(LOG) } },
      bisect: { sub: { log: {} } },
      notes: { sub: { "list show": { operands: "text" } } },
      "symbolic-ref": { flags: "-q --short", operands: "literal" },
      worktree: { sub: { list: {} } },
      submodule: { sub: { status: {} } },
      config: {
        flags: "--get --global --local",
        operands: "literal",
        check: (call) =>
          /^(user\.(name|email)|remote\.\w+\.url|(core|branch|pull|init)\.[\w.]+)$/.test(
            call.operands[0]?.text ?? "",
          ) || risky("git config may print credentials"),
      },
      "verify-pack": { flags: "-vs", operands: "entry*" },
      fsck: { flags: "--full --strict --no-dangling --unreachable --connectivity-only --no-progress" },
      version: {},
    },
  },
  gh: {
    flags: "-R= --repo= --json= -q=literal --jq=literal --template= --version --help",
    check: checkJq,
    sub: {
      "pr issue release workflow repo label cache": { sub: { "list ls view status checks diff": GH_READ } },
      run: { sub: { "list ls": { ...GH_READ, flags: `${GH_READ.flags} -w= -u= -e= -c=` }, "view watch": GH_READ } },
      search: { sub: { "prs issues commits repos": GH_READ } },
      "secret ruleset": { sub: { "list ls": {} } },
      auth: { sub: { status: {} } },
      api: {
        flags:
          "-i -X=literal --method=literal -H=literal --header=literal -f= --raw-field= --paginate --include --slurp",
        operands: "literal",
        check: checkApi,
      },
      "status version": {},
    },
  },
};
