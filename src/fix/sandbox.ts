import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Variables } from "../config/environment.ts";
import { isWithin } from "../incident/fix/files.ts";
import { runProcess } from "../lib/process.ts";
import { type Dependency, placeCopy } from "./dependencies.ts";

/** One run's copy of the files. */
export interface WorkingCopy {
  dir: string;
  dependencies: readonly Dependency[];
  /** A folder that outlives the run, and goes with the clone. */
  store: string;
  signal: AbortSignal;
}

export interface Sandbox {
  env: Variables;
  /** Readies the folder, and gives the words to put before a command so that it runs there. */
  enter(site: WorkingCopy): Promise<string[]>;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
const SYSTEM_SETTINGS = ["alternatives", "ld.so.cache", "passwd", "group", "hosts", "localtime", "ssl/certs"];
const WORKDIR = "/repo";

const cleanEnvironment = ({ PATH }: Variables): Variables => ({ PATH, HOME: "/tmp", LANG: "C.UTF-8", CI: "true" });

export interface Visibility {
  /** Toolchains that live outside `/usr`. */
  readable: readonly string[];
  /** Stays out of sight even when it lies inside a readable folder, as `/usr/src/app/.env` would. */
  hidden: readonly string[];
}

type Binding = (from: string, to: string) => string[];

const readOnly: Binding = (from, to) => ["--ro-bind", from, to];

/** Writes are discarded. Vite and others keep caches in `node_modules`, and fail where they cannot. */
const overlaid: Binding = (from, to) => ["--overlay-src", from, "--tmp-overlay", to];

function mount(from: string, to: string, hidden: readonly string[], bind = readOnly): string[] {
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
  return [...bind(real, to), ...masks];
}

/** Starts from an empty root, so that what is not named here does not exist: no home, no sockets, no `.git`. */
export const bubblewrap = (variables: Variables, { readable, hidden }: Visibility): Sandbox => ({
  env: cleanEnvironment(variables),
  async enter({ dir, dependencies }) {
    const system = SYSTEM.filter((path) => existsSync(path)).flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : mount(path, path, hidden),
    );
    const extras = [...SYSTEM_SETTINGS.map((name) => `/etc/${name}`), ...readable];
    for (const { name } of dependencies) await mkdir(join(dir, name), { recursive: true });
    const words = (bind: Binding): string[] => [
      ...["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
      ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...system,
      ...extras.flatMap((path) => mount(path, path, hidden)),
      ...["--bind", dir, WORKDIR],
      ...dependencies.flatMap(({ from, name }) => mount(from, join(WORKDIR, name), hidden, bind)),
      ...["--chdir", WORKDIR, "--"],
    ];
    if (dependencies.length === 0) return words(readOnly);
    // Overlays need bubblewrap 0.11, and a kernel that allows them.
    const options = { env: cleanEnvironment(variables), timeoutMs: 30_000 };
    const probe = await runProcess("bwrap", [...words(overlaid).slice(1), "true"], options);
    return words(probe.exitCode === 0 ? overlaid : readOnly);
  },
});

/** Dependencies are copied, since nothing here can make them read-only. */
const behind = (prefix: readonly string[], env: Variables): Sandbox => ({
  env,
  async enter(site) {
    for (const dependency of site.dependencies) await placeCopy(dependency, site);
    return prefix.map((word) => word.replaceAll("{dir}", () => site.dir));
  },
});

/** The config's own command, or none when the prefix is empty. Either way the bot's environment stays out. */
export const customSandbox = (prefix: readonly string[], variables: Variables): Sandbox =>
  behind(prefix, cleanEnvironment(variables));

/** These would point git back at the checkout, or have `node --test` pass without running anything. */
const MISLEADING = /^(?:GIT_|NODE_TEST_CONTEXT$)/;

/** A person's own code, in their own environment. */
export const noSandbox = (variables: Variables): Sandbox =>
  behind([], Object.fromEntries(Object.entries(variables).filter(([name]) => !MISLEADING.test(name))));
