import { spawnSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"

const succeeds = (program, ...args) => spawnSync(program, args, { stdio: "inherit" }).status === 0

/** Installs packages, in the directory that the script was given or else a temporary one, builds, and runs a command. */
export const withInstalled = (packages, command) => {
  const kept = process.argv[2]
  const prefix = kept === undefined ? mkdtempSync(join(tmpdir(), "vcs-hosts-")) : resolve(kept)
  const passed =
    succeeds("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--loglevel=error", ...packages) &&
    succeeds("npm", "run", "build") &&
    succeeds(...command(prefix))
  if (kept === undefined) rmSync(prefix, { recursive: true, force: true })
  process.exitCode = passed ? 0 : 1
}
