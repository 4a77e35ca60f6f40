import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { fileURLToPath } from "node:url"
import { matrix } from "./matrix.js"

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url))
export const toolsDir = join(projectRoot, ".tools")
const programsBin = join(toolsDir, "programs", "bin")

/** Whether `npm run tools` has run. Suites that need it use `describe.skipIf(!hasTools)`; CI fails without it. */
export const hasTools = existsSync(join(toolsDir, "programs", ".packages"))

export const node22 = join(toolsDir, "node22", "bin", "node")

const systemPath = (process.env.PATH ?? "")
  .split(delimiter)
  .filter((dir) => dir !== programsBin)
  .join(delimiter)

/** A PATH that finds the installed tools first. */
export const toolsPath = [programsBin, systemPath].join(delimiter)

const gitOn = (PATH: string, repeats = false) => {
  const version = /\d+\.\d+/.exec(spawnSync("git", ["--version"], { env: { PATH }, encoding: "utf8" }).stdout)?.[0]
  return { name: matrix(`git ${version}`, repeats), minor: Number(version?.split(".")[1]), env: { PATH } }
}

/** The system's git and the current one, for `describe.each`. The first one's name puts its suite in the matrix. */
export const gits = hasTools ? [gitOn(systemPath, true), gitOn(toolsPath)] : [gitOn(systemPath)]

/** Keeps gh, glab and tea from calling home. Even `glab --version` does without it. */
export const offline = {
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_TELEMETRY: "false",
  GH_PROMPT_DISABLED: "1",
  GLAB_CHECK_UPDATE: "false",
  GLAB_SEND_TELEMETRY: "false",
  GLAB_NO_PROMPT: "1",
  DO_NOT_TRACK: "1",
}
