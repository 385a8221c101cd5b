import { type Call, list, type Rule, risky, type Table } from "../rule.ts";
import { checkPatterns } from "../searches.ts";
import { mayBecomeFlag, shown, texts, UNKNOWN, type Word } from "../words.ts";

const HERE: Word = { text: "." };

/** Shows the files that it is given. */
const shows = (flags: string): Rule => ({ flags, operands: "path*", expands: "anything" });

/** Shows only names and sizes; of the current folder, if it is given none. */
const lists = (rule: Rule, descends: (call: Call) => boolean = () => false): Rule => ({
  operands: "entry*",
  expands: "anything",
  check(call) {
    for (const path of call.operands.length > 0 ? call.operands : [HERE])
      call.uses(descends(call) ? "walk" : "entry", path);
  },
  ...rule,
});

function checkSearch(call: Call, recursive: boolean): void {
  const patternIsFlag = call.has("-e --regexp -f --file --files");
  const files = call.operands.slice(patternIsFlag ? 0 : 1);
  const patterns = patternIsFlag ? call.values("-e --regexp") : [call.operands[0]?.text ?? ""];
  for (const file of files) call.uses(recursive ? "tree" : "path", file);
  if (recursive && files.length === 0) call.uses("tree", HERE);
  for (const name of call.values("--include -g --glob")) {
    if (!name.startsWith("!")) call.uses("path", { text: name.replaceAll("*", "x") });
  }
  checkPatterns(call, patterns, texts(recursive && files.length === 0 ? [HERE] : files));
}

const SEARCH = `-e= -f=path -m= -A= -B= -C= --regexp= --file=path --max-count= --after-context= --before-context= --context=
  --ignore-case --invert-match --word-regexp --line-regexp --count --files-with-matches --files-without-match --quiet
  --only-matching --line-number --with-filename --no-filename --fixed-strings --text --line-buffered --null --no-messages`;

const GREP: Rule = {
  flags: `${SEARCH} -# -EFGPiyvwxcLloqsbHhnTZzaIrRU --extended-regexp --basic-regexp --perl-regexp --silent --recursive
    --dereference-recursive --byte-offset --null-data --color=? --colour=? --include= --exclude= --exclude-dir= --label=
    --binary-files= --no-group-separator --group-separator= --version`,
  operands: "text*",
  expands: "anything",
  unfenced: "-R --dereference-recursive",
  check: (call) => checkSearch(call, call.has("-r -R --recursive --dereference-recursive")),
};

const FIND_SWITCHES =
  list(`-print -print0 -ls -prune -quit -empty -readable -writable -executable -nouser -nogroup -true
  -false -depth -xdev -mount -daystart -noleaf -ignore_readdir_race -not -a -and -o -or ! ( ) ,`);
const FIND_TESTS =
  /^-(i?(name|path|wholename|regex|lname)|regextype|x?type|size|[acm](time|min)|newer[acm]t|(min|max)depth|user|group|[ug]id|perm|links|inum|fstype|printf)$/;

/** find has a grammar of its own: folders, then an expression. */
function checkFind(call: Call): void {
  const rest = [...call.args];
  if (rest.some(mayBecomeFlag)) risky("the shell could expand an argument of find to an action such as -delete");
  while (/^-[HLP]$/.test(rest[0]?.text ?? ""))
    if (rest.shift()?.text !== "-P") call.leaveToPerson("would follow links");
  const folders: Word[] = [];
  while (rest[0] && !/^[-(!]/.test(rest[0].text)) folders.push(rest.shift() as Word);
  for (const folder of folders.length > 0 ? folders : [HERE]) call.uses("walk", folder);

  for (let word = rest.shift(); word; word = rest.shift()) {
    if (FIND_TESTS.test(word.text)) rest.shift();
    else if (/^-([ac]?newer|samefile)$/.test(word.text)) call.uses("entry", rest.shift() ?? HERE);
    else if (word.text === "-exec") {
      const end = rest.findIndex(({ text }, index) => text === ";" || (text === "+" && rest[index - 1]?.text === "{}"));
      if (end < 0) risky("find -exec has no end");
      const command = rest.splice(0, end + 1).slice(0, -1);
      call.runs(
        command.map((each) =>
          each.text.includes("{}") ? { text: each.text.replaceAll("{}", UNKNOWN), opaque: true } : each,
        ),
      );
      call.leaveToPerson("-exec starts programs on files that cannot be checked first");
    } else if (!FIND_SWITCHES.includes(word.text)) risky(`find ${shown(word.text)} is not known to be read-only`);
  }
}

/** Only the listing mode. In `tar tvf a.tar` the first word is flags without a dash. */
function checkTar(call: Call): void {
  const [first, archive] = call.args;
  const bundled = first && !first.text.startsWith("-");
  if (bundled && !/^[vzjJ]*t[vzjJ]*f?[vzjJ]*$/.test(first.text)) risky("tar is read-only only when it lists (-t)");
  if (!bundled && !call.has("-t --list")) risky("tar is read-only only when it lists (-t)");
  const archives = [...call.values("-f --file"), ...(bundled && first.text.includes("f") ? [archive?.text ?? ""] : [])];
  if (archives.some((name) => /[:\0]|^-./.test(name))) risky("tar would fetch the archive through a remote shell");
  for (const text of archives) call.uses("entry", { text });
}

const decompressor: Rule = {
  flags: "-cdltvkq --stdout --decompress --list --test --verbose",
  operands: "path*",
  check: (call) =>
    call.has("-c -l -t --stdout --list --test") ||
    call.operands.length === 0 ||
    risky(`${call.name} replaces the file`),
};

export const FILES: Table = {
  cat: shows("-AbeEnstTuv --number --number-nonblank --show-all --squeeze-blank"),
  "zcat bzcat xzcat zstdcat": { ...shows("-fq"), expands: undefined },
  "tac rev": shows(""),
  head: shows("-# -qvz -n= -c= --lines= --bytes= --quiet"),
  tail: shows("-# -qvzfF -n= -c= -s= --lines= --bytes= --quiet --follow=? --retry --pid="),
  nl: shows("-b= -n= -w= -s= -v="),
  cut: shows(
    "-sz -b= -c= -d= -f= --bytes= --characters= --delimiter= --fields= --complement --only-delimited --output-delimiter=",
  ),
  paste: shows("-s -d= --serial --delimiters="),
  join: shows("-i -1= -2= -a= -e= -j= -o= -t= -v="),
  comm: shows("-123"),
  column: shows("-txnJ -s= -o= -c= -N= --table --separator="),
  "fold fmt expand": shows("-s -w= -t="),
  strings: shows("-a -n= -t= -e="),
  od: shows("-abcdfilosvx -A= -t= -N= -j= -w=?"),
  hexdump: shows("-bcCdovx -n= -s="),
  // The second operand of xxd and of uniq is where they write.
  xxd: { longFlags: true, flags: "-p -ps -u -b -i -l= -s= -c= -g=", operands: "path" },
  base64: shows("-diD -w= --decode --wrap="),
  cmp: shows("-bls -n= --silent"),
  diff: {
    ...shows(
      "-ucyqsiwbBaNr -U= -C= -W= -I= --unified=? --brief --side-by-side --suppress-common-lines --color=? --ignore-all-space --recursive",
    ),
    // Given a folder, it follows the links inside.
    check: (call) => {
      for (const file of call.operands) {
        call.uses("file", file);
        if (call.has("-r --recursive")) call.uses("tree", file);
      }
    },
  },
  sort: {
    flags:
      "-bdfghiMnRrVcCsuz -k= -t= -S= --key= --field-separator= --numeric-sort --human-numeric-sort --general-numeric-sort --version-sort --reverse --unique --stable --ignore-case",
    operands: "path*",
  },
  uniq: {
    flags: "-cdDiuz -f= -s= -w= --count --repeated --unique --ignore-case",
    operands: "path",
  },
  "less more": {
    ...shows("-NSRrFXin"),
    expands: undefined,
    unfenced: "always",
    check: (call) =>
      call.operands.some(({ text }) => /^\+(?![FG]$)/.test(text)) && risky(`${call.name} + runs a command`),
  },
  "grep egrep fgrep": GREP,
  "zgrep zegrep bzgrep xzgrep": { ...GREP, expands: undefined },
  rg: {
    flags: `${SEARCH} -FPiSsvwxcloqbHINnaUu0z -g= -t= -T= -M= --glob= --type= --type-not= --color= --smart-case --hidden
      --no-ignore --no-heading --heading --json --stats --files --max-depth= --multiline --pcre2 --sort= --count-matches`,
    operands: "text*",
    check: (call) => checkSearch(call, true),
  },
  wc: { flags: "-clmwL --lines --words --bytes --chars", operands: "entry*", expands: "anything" },
  "md5sum sha1sum sha256sum sha512sum cksum": { flags: "-bt", operands: "entry*", expands: "anything" },
  ls: lists(
    {
      flags: `-1aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxXZ -I= -w= --all --almost-all --directory --human-readable --inode --reverse
      --recursive --size --full-time --group-directories-first --color=? --sort= --time= --time-style= --block-size= --ignore=`,
      unfenced: "-L",
    },
    (call) => call.has("-R --recursive"),
  ),
  du: lists(
    {
      flags: `-abchkmsxSHP0 -d= -t= -B= --max-depth= --threshold= --exclude= --all --total --summarize --human-readable
      --apparent-size --one-file-system --inodes --si --time=? --block-size=`,
    },
    () => true,
  ),
  tree: lists({ flags: "-adfhpsugDFCix -L= -I= -P= --du --dirsfirst --noreport", expands: undefined }, () => true),
  stat: lists({ flags: "-Lft -c= --format= --printf= --dereference --file-system --terse" }),
  file: lists({ flags: "-biLhs --brief --mime --mime-type", expands: "names" }),
  "readlink realpath": lists({ flags: "-femnsqv" }),
  "getfacl lsattr namei": lists({ flags: "-adlmopnx" }),
  "test [": {
    otherFlagsBut: "",
    operands: "text*",
    expands: "names",
    check(call) {
      if (call.args.some(({ text }) => /^-[vR]$/.test(text))) risky("test -v evaluates its argument");
      for (const [index, { text }] of call.args.entries()) {
        const [before, after] = [call.args[index - 1], call.args[index + 1]];
        if (after && /^-([b-hkprsuwxGLNOSa]|nt|ot|ef)$/.test(text)) call.uses("entry", after);
        if (before && /^-(nt|ot|ef)$/.test(text)) call.uses("entry", before);
      }
    },
  },
  find: { longFlags: true, otherFlagsBut: "", operands: "text*", expands: "anything", check: checkFind },
  tar: {
    flags: "-tvzjJa -f= --list --verbose --gzip --bzip2 --xz --zstd --file= --wildcards --exclude=",
    operands: "text*",
    check: checkTar,
  },
  "gzip gunzip bzip2 xz zstd": decompressor,
  unzip: {
    flags: "-ltvq",
    operands: "entry",
    check: (call) => /^-q*[ltv]/.test(call.args[0]?.text ?? "") || risky("unzip extracts files"),
  },
  tee: {
    flags: "-a",
    operands: "literal",
    check: (call) =>
      call.operands.some(({ text }) => !/^\/dev\/(null|stderr)$/.test(text)) && risky("tee writes to a file"),
  },
  zipinfo: { flags: "-1lmsvht", operands: "entry" },
};
