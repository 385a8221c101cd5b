// Compiles the source, then copies beside it the files that it reads at run time (prompts, migrations).
import { chmodSync, cpSync, existsSync, rmSync } from "node:fs";
import { execaSync } from "execa";

rmSync("dist", { recursive: true, force: true });
const { exitCode } = execaSync("tsc", { preferLocal: true, stdio: "inherit", reject: false });
if (exitCode !== 0) process.exit(1);

for (const folder of ["src", "agents", "demo", "playbooks"].filter(existsSync)) {
  cpSync(folder, `dist/${folder}`, { recursive: true, filter: (path) => !/\.tsx?$/.test(path) });
}
chmodSync("dist/src/cli/main.js", 0o755);
