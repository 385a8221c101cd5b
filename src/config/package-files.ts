import { existsSync, readFileSync } from "node:fs";

/** A file at the top of the package, whether this runs from the source or from `dist/`. */
export function readPackageFile(name: string): string {
  const root = ["../../", "../../../"]
    .map((up) => new URL(up, import.meta.url))
    .find((url) => existsSync(new URL("package.json", url)));
  return readFileSync(new URL(name, root), "utf8");
}
