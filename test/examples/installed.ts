// A project outside the checkout that has the packed package and the examples, as a user's would.
import { execFileSync } from "node:child_process"
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { inject } from "vitest"
import { projectRoot } from "../support/tools.js"

// Linked, so that no test needs the registry. scripts/check-package.mjs does a whole install.
const LINKED = ["effect", "@effect/platform", "@effect/platform-node", "undici"]

const install = (project) => {
  const dir = mkdtempSync(`${project}-`)
  const pack = ["pack", "--silent", "--offline", "--ignore-scripts", "--no-update-notifier", "--pack-destination", dir]
  const tarball = execFileSync("npm", pack, { cwd: projectRoot, encoding: "utf8" }).trim().split("\n").at(-1)
  const modules = join(dir, "node_modules")
  mkdirSync(join(modules, "vcs-toolkit"), { recursive: true })
  execFileSync("tar", ["-xzf", tarball, "--strip-components=1", "-C", "node_modules/vcs-toolkit"], { cwd: dir })
  for (const name of LINKED) {
    mkdirSync(dirname(join(modules, name)), { recursive: true })
    symlinkSync(join(projectRoot, "node_modules", name), join(modules, name))
  }
  cpSync(join(modules, "vcs-toolkit/examples"), dir, { recursive: true })
  try {
    renameSync(dir, project)
  } catch (error) {
    // Another worker was quicker.
    if (!existsSync(project)) throw error
  }
}

/** The path of a file of `examples/` in that project. It needs a build. */
export const installedExample = (name) => {
  const project = join(inject("scratch"), "installed")
  if (!existsSync(project)) install(project)
  return join(project, name)
}
