import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { InputError } from "../incident/errors.ts";
import { isWithin } from "../incident/fix/files.ts";

/** Quoted, or up to the shell's next mark. */
const ABSOLUTE_PATH = /(?<=["'])\/[^"'$*?[:]*|(?<=^|[\s=:<(])\/(?:\\.|[^\s"'$*?[:;&|<>)])*/g;

const real = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));

/** Such a command would test the same files on both sides. An untracked path, such as a toolchain's, is harmless. */
export function refusePathsInto(root: string, tracked: readonly string[], commands: readonly string[]): void {
  for (const path of commands.flatMap((command) => command.match(ABSOLUTE_PATH) ?? [])) {
    const inside = relative(root, real(path.replace(/\\(.)/g, "$1")));
    if (inside === "" || tracked.some((file) => isWithin(file, [inside]))) {
      throw new InputError(`${path} is in the checkout, and tests run on a copy of each commit. Use a relative path.`);
    }
  }
}
