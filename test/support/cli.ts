import { execa } from "execa";
import { CLI, scratchDir } from "./basics.ts";

/** Runs the built command with no variables but those in `env`. */
export const sitrep = (args, env = {}, cwd = scratchDir()) =>
  execa(process.execPath, [CLI, ...args], { cwd, env, extendEnv: false, reject: false });
