import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { cp, mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Variables } from "../config/environment.ts";
import { isWithin } from "../incident/fix/files.ts";

/** A folder of the checkout that git does not hold and the tests need, such as `node_modules`. */
export interface Loan {
  from: string;
  name: string;
}

export interface Sandbox {
  env: Variables;
  /** Readies the folder, and gives the words to put before a command so that it runs there. */
  enter(dir: string, loans: readonly Loan[]): Promise<string[]>;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
const SYSTEM_SETTINGS = ["alternatives", "ld.so.cache", "passwd", "group", "hosts", "localtime", "ssl/certs"];
const WORKDIR = "/repo";

const cleanEnvironment = ({ PATH }: Variables): Variables => ({ PATH, HOME: "/tmp", LANG: "C.UTF-8", CI: "true" });

export interface Walls {
  /** Toolchains that live outside `/usr`. */
  readable: readonly string[];
  /** Stays out of sight even when it lies inside a readable folder, as `/usr/src/app/.env` would. */
  hidden: readonly string[];
}

function mount(from: string, to: string, hidden: readonly string[]): string[] {
  if (!existsSync(from)) return [];
  const real = realpathSync(from);
  const inside = hidden
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => isWithin(path, [real]))
    .sort((first, second) => second.length - first.length);
  const masks = inside.flatMap((path) => {
    const target = join(to, path.slice(real.length));
    return statSync(path).isDirectory() ? ["--tmpfs", target] : ["--ro-bind", "/dev/null", target];
  });
  return ["--ro-bind", real, to, ...masks];
}

/** Starts from an empty root, so that what is not named here does not exist: no home, no sockets, no `.git`. */
export const bubblewrap = (variables: Variables, { readable, hidden }: Walls): Sandbox => ({
  env: cleanEnvironment(variables),
  async enter(dir, loans) {
    const system = SYSTEM.filter((path) => existsSync(path)).flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : mount(path, path, hidden),
    );
    const extras = [...SYSTEM_SETTINGS.map((name) => `/etc/${name}`), ...readable];
    for (const { name } of loans) await mkdir(join(dir, name), { recursive: true });
    return [
      ...["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
      ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...system,
      ...extras.flatMap((path) => mount(path, path, hidden)),
      ...["--bind", dir, WORKDIR],
      ...loans.flatMap(({ from, name }) => mount(from, join(WORKDIR, name), hidden)),
      ...["--chdir", WORKDIR, "--"],
    ];
  },
});

/** Loans are copied, since nothing here can make them read-only. */
const behind = (prefix: readonly string[], env: Variables): Sandbox => ({
  env,
  async enter(dir, loans) {
    for (const { from, name } of loans) {
      await cp(realpathSync(from), join(dir, name), { recursive: true, verbatimSymlinks: true });
    }
    return prefix.map((word) => word.replaceAll("{dir}", () => dir));
  },
});

/** The config's own command, or none when the prefix is empty. Either way the bot's environment stays out. */
export const customSandbox = (prefix: readonly string[], variables: Variables): Sandbox =>
  behind(prefix, cleanEnvironment(variables));

/** A person's own code, in their own environment, less what would point git back at their checkout. */
export const noSandbox = (variables: Variables): Sandbox =>
  behind([], Object.fromEntries(Object.entries(variables).filter(([name]) => !name.startsWith("GIT_"))));
